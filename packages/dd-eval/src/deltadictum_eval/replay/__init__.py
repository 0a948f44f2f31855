"""Recorded sessions, played through the matcher without a model."""
