"""The back office of a town library."""
