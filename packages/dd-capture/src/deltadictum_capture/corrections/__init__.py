"""Telling a prompt that corrects the agent from any other."""
