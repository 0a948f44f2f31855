"""Which jobs a command line ran, and whether each passed."""
