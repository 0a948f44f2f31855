"""Topics for imported memories. One is chosen once, and stays whatever becomes of its file."""

import re
from itertools import count
from unicodedata import normalize

from deltadictum_core.importing.records import short_hash


def new_topic(stem: str, heading: str, taken: set[str]) -> str:
    """`rules/<file>` or `rules/<file>/<heading>`, numbered if it is in `taken`, which gains it."""
    wish = "/".join(["rules", _slug(stem), *([_slug(heading)] if heading else [])])
    numbered = (f"{wish}-{number}" if number > 1 else wish for number in count(1))
    topic = next(topic for topic in numbered if topic not in taken)
    taken.add(topic)
    return topic


def _slug(text: str) -> str:
    words = re.sub(r"[\W_]+", "-", normalize("NFC", text).lower())
    return words.strip("-")[:40].rstrip("-") or short_hash(text)[:6]
