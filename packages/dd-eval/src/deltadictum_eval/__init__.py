"""DD's evaluation: replay, agent trials and benchmarks."""

__version__ = "0.2.0"
