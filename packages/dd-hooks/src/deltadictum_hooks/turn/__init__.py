"""Judging what a session changed during a turn, and nothing that anyone else did."""
