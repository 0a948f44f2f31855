"""Turning what an agent does into the rows of its footprint."""
