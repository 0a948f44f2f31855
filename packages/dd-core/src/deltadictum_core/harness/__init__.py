"""Changing a harness's settings as a guest."""
