"""Reading a shell command line, without running it, for what it does to files."""
