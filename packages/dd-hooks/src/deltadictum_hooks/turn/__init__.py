"""Judging the files that a turn changed, against the tree as it stood at its start."""
