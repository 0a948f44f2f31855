"""Figures for the council."""

from collections import Counter


def loans_by_branch(rows):
    return Counter(row["branch"] for row in rows)
