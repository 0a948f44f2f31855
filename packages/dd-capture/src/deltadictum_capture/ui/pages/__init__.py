"""What each address shows. A handler takes a `Visit` and returns a response."""
