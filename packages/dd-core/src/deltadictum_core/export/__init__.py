"""Memories as a guide or as rule files, for tools that have no hooks."""
