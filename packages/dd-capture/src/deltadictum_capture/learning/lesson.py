"""A lesson that `learn` found, with the draft of a memory for it."""

import re
from collections.abc import Iterable
from typing import Any, Literal

from attrs import frozen

from deltadictum_capture.asking.known import subject_words
from deltadictum_capture.redaction import scrub
from deltadictum_core.api.delivery import shortened
from deltadictum_core.api.model import BODY_LIMIT
from deltadictum_core.api.system import encode, sha256

LessonSource = Literal["failure", "instruction", "note", "revert", "companion"]
TriggerData = dict[str, Any]

LESSON_ID = re.compile(r"(?:failure|instruction|note|revert|companion)-[0-9a-f]{8}")
MOST_EVIDENCE = 5
# A lesson that scores less is seldom worth keeping.
STRONG = 1.5
_TITLE_LENGTH, _TOPIC_WORDS = 120, 4
_HOME = re.compile(r"(?:/Users|/home|[A-Za-z]:[/\\]Users)[/\\][^/\\\s'\"`]+")
_EMAIL = re.compile(r"(?<![\w.+-])(?!git@)[\w.+-]{1,64}@[A-Za-z][\w-]*(?:\.[A-Za-z][\w-]*)+")


@frozen
class Lesson:
    """`sessions` counts those that show it, and is 0 for a lesson from git. All text is redacted.

    `ids` has one id for each thing that the lesson rests on, its own first, so that it is still
    known once old sessions are deleted. `subject` is the text that a memory must hold to cover it.
    `score` ranks lessons of all sources. `edited` has globs for the files that the agent changed
    on being told, which serve as a trigger if the text names nothing.
    """

    ids: tuple[str, ...]
    source: LessonSource
    sessions: int
    summary: str
    evidence: tuple[str, ...]
    draft: dict[str, Any]
    subject: str
    score: float
    edited: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return self.ids[0]


def lesson_id(source: LessonSource, name: str) -> str:
    return f"{source}-{sha256(encode(name))[:8]}"


def redacted(text: str, root: str = "") -> str:
    """`text` without secrets, mail addresses, a person's home or the project's `root`."""
    if len(root) > 1:
        text = text.replace(f"{root}/", "").replace(root, ".")
    return _EMAIL.sub("[address]", _HOME.sub("~", scrub(text)))


def as_line(text: str, length: int = 200) -> str:
    return shortened(" ".join(text.split()), length)


def new_topic(area: str, title: str) -> str:
    """`area`, then the first words of the title's subject."""
    words = [it for it in re.findall(r"[a-z][a-z0-9]{1,19}\b", title.lower()) if subject_words(it)]
    name = "-".join(list(dict.fromkeys(words))[:_TOPIC_WORDS]) or sha256(encode(title))[:8]
    return f"{area}/{name}"


def new_draft(
    area: str, kind: str, title: str, body: str, why: str, triggers: Iterable[TriggerData]
) -> dict[str, Any]:
    """The keys of a memory."""
    return {
        "topic": new_topic(area, title),
        "kind": kind,
        "title": as_line(title, _TITLE_LENGTH),
        "body": shortened(body.strip(), BODY_LIMIT),
        "not_derivable": why,
        "triggers": list(triggers),
    }
