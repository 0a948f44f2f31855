"""What is wrong with a file, said so that a person can put it right."""

from collections.abc import Iterable
from typing import Literal

from attrs import frozen

from deltadictum_core.errors import DDError
from deltadictum_core.unseen import printable


@frozen
class Problem:
    """`file` is a path from the root and `field` reads like `triggers[0].on`; each may be empty."""

    file: str
    line: int
    field: str
    message: str
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.file else ""
        return printable(": ".join(part for part in (place, self.field, self.message) if part))


class InvalidFile(DDError):
    """A file that cannot be used, with every reason."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        more = len(self.problems) - 10
        return "; ".join(map(str, self.problems[:10])) + (f"; and {more} more" if more > 0 else "")


class InvalidMemory(InvalidFile):
    """Data that is not a memory."""


def closest(word: str, choices: Iterable[str], cutoff: float = 0.65) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(word[:200].lower(), list(choices), 1, cutoff)), None)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """The end of a message that names the likeliest of `choices`, or nothing."""
    meant = closest(word, choices)
    return f"; did you mean `{meant}`?" if meant else ""


def shown(value: object) -> str:
    """A bad value, short enough for a one-line message."""
    text = str(value).lower() if isinstance(value, bool) else repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
