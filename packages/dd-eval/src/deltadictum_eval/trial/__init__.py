"""Trials: a real agent works on each task under each condition."""
