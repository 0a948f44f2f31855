"""The inbox file that the ask offers, and telling where it was not filled in."""

from typing import Any

BLANK = "..."
TEMPLATE = {
    "topic": "area/subject",
    "kind": "trap|decision|failed_approach|procedure|fact",
    "title": BLANK,
    "body": "what to do, and why",
    "not_derivable": "why reading the code would not teach this",
}
_NO_ANSWERS = ("", "n/a", "na", "none", "todo", "tbd", "unknown")


def unfilled(data: dict[str, Any]) -> list[str]:
    """The keys whose text is still the template's, or says nothing."""
    texts = {key: text for key in TEMPLATE if isinstance(text := data.get(key), str)}
    return [
        key
        for key, text in texts.items()
        if key != "kind" and text.strip()  # The model has its own words for those.
        if text == TEMPLATE[key] or text.lower().strip(" .-…") in _NO_ANSWERS
    ]
