"""DD's learning from failures and corrections, maintenance and review UI."""

__version__ = "0.2.0"
