"""Triggers for the lessons whose source showed no action to hang them on."""

import re
from itertools import pairwise
from pathlib import Path

from attrs import evolve

from deltadictum_capture.asking.known import subject_words
from deltadictum_capture.learning.calls import on_edits
from deltadictum_capture.learning.lesson import Lesson, TriggerData
from deltadictum_core.api.adopting import triggers_for_texts
from deltadictum_core.api.model import InvalidFile, from_data


def with_triggers(root: Path, lessons: list[Lesson]) -> list[Lesson]:
    """The lessons, each with a draft that is a valid memory."""
    lacking = [lesson for lesson in lessons if not lesson.draft["triggers"]]
    texts = [f"{it.draft['title']}\n\n{it.draft['body']}" for it in lacking]
    guessed = triggers_for_texts(root, texts) if texts else []
    completed = {}
    for lesson, triggers in zip(lacking, guessed, strict=True):
        data: list[TriggerData] = [
            {"on": list(each.on)} | {key: list(entries) for key, entries in each.entries.items()}
            for each in triggers
        ]
        draft = lesson.draft | {"triggers": data or [_last_resort(lesson)]}
        completed[lesson.id] = evolve(lesson, draft=draft)
    return [it for lesson in lessons if _is_valid(it := completed.get(lesson.id, lesson))]


def _last_resort(lesson: Lesson) -> TriggerData:
    return on_edits(list(lesson.edited)) if lesson.edited else _on_its_words(lesson)


def _on_its_words(lesson: Lesson) -> TriggerData:
    """A prompt with two neighbouring words of the title that are about the lesson's subject."""
    subject, title = subject_words(lesson.subject), lesson.draft["title"].lower()
    # Punctuation parts two words, since no prompt would have them side by side.
    pieces = re.findall(r"[\w-]+|\S", title)
    words = [piece if subject_words(piece) & subject else "" for piece in pieces]
    pairs = (f"{first} {second}" for first, second in pairwise(words) if first and second)
    return {"on": ["prompt"], "keywords": [next(pairs, max(words, key=len, default="") or title)]}


def _is_valid(lesson: Lesson) -> bool:
    """Whether the draft is a memory. A file's name or an error may hold what no key can."""
    try:
        from_data(lesson.draft, "draft")
    except InvalidFile:
        return False
    return True
