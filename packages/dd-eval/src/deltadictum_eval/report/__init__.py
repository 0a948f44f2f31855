"""Figures from the rows of trials, as Markdown, JSON and HTML."""
