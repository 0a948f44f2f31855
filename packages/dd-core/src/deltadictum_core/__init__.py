"""DD's memory store, matcher, checks and command line."""

__version__ = "0.2.0"
