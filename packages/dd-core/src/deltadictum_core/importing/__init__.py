"""Turning the rule files that a team already has into memories."""
