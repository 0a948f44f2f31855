"""DD's hooks for coding-agent harnesses."""

__version__ = "0.2.0"
