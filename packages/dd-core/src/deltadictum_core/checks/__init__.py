"""The one check engine, for hooks, the command line and editors."""
