"""Answering what agents propose in `.dd/inbox/`."""
