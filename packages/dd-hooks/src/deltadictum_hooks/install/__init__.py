"""Connecting DD to a harness, and taking it out again."""
