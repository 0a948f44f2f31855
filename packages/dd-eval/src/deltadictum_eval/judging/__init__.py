"""Blind verdicts on what no check can decide: by a model, then by an auditor."""
