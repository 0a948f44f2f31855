"""Keeping the store healthy: counting sessions, pruning them, and retiring unused memories."""
