"""The keys under which the index files a clause or a check.

A clause fires only if each of its fields matches, so it need be filed under one field alone, and
each entry of that field under one of the keys that it implies. Choosing the least crowded keys
is what keeps a lookup as quick at 10,000 memories as at 100.
"""

from collections import Counter
from typing import Any

from deltadictum_core.index.reader import ANY_PATH, path_words
from deltadictum_core.matching.words import identifiers

# The keys that go together: the forms of one word, or a single key.
Choice = tuple[str, ...]
# For each entry of a field, the choices of which any one would find it.
FieldChoices = list[list[Choice]]


def _is_literal(text: str) -> bool:
    return "*" not in text and "?" not in text


def glob_choices(glob: str) -> list[Choice]:
    names = glob.split("/")
    literal = next((at for at, name in enumerate(names) if not _is_literal(name)), len(names))
    folder: list[Choice] = [(f"p{'/'.join(names[:literal])}",)] if literal else []
    words = [] if literal == len(names) else filter(_is_literal, reversed(path_words(glob)))
    return folder + [(f"n{word}",) for word in words]


def clause_choices(clause: dict[str, Any]) -> list[FieldChoices]:
    ways: dict[str, Any] = {
        "paths": glob_choices,
        "commands": lambda words: [(f"c{word.partition('=')[0]}",) for word in reversed(words)],
        "symbols": lambda symbol: [(f"s{name}",) for name in sorted(identifiers(symbol))],
        "keywords": lambda phrase: [tuple(f"w{form}" for form in forms) for forms in phrase],
    }
    fields = [
        [way(entry) for entry in clause[name]] for name, way in ways.items() if name in clause
    ]
    return [field for field in fields if all(field)]


def count_choices(clauses: list[list[FieldChoices]]) -> Counter[Choice]:
    return Counter(
        choice for fields in clauses for field in fields for entry in field for choice in entry
    )


def least_crowded(fields: list[FieldChoices], crowds: Counter[Choice]) -> set[str] | None:
    """The keys to file a clause under; None if nothing in it can serve as a key."""
    picks = [[min(entry, key=crowds.__getitem__) for entry in field] for field in fields]
    if not picks:
        return None
    best = min(picks, key=lambda choices: sum(crowds[choice] for choice in choices))
    return {key for choice in best for key in choice}


def check_keys(globs: list[str]) -> set[str]:
    return {f"k{next(iter(glob_choices(glob)), (ANY_PATH,))[0]}" for glob in globs}
