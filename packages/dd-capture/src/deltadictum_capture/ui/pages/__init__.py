"""What each address shows. A handler takes a `PageRequest` and returns a response."""
