"""DD's language server."""

__version__ = "0.2.0"
