"""Turning guides and rule files into memories that each have triggers of their own."""
