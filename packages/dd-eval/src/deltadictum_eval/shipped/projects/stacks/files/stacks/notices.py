"""Letters and emails to readers."""

from pathlib import Path

TEMPLATES = Path(__file__).parents[1] / "notices"


def render(template, **fields):
    return (TEMPLATES / f"{template}.txt").read_text("utf-8").format(**fields)
