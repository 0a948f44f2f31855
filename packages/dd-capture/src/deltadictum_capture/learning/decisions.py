"""Saving and dismissing lessons, and leaving out those that are decided or covered already."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import cattrs
from attrs import evolve

from deltadictum_capture.asking.known import subject_words, waits_for
from deltadictum_capture.learning.lesson import LESSON_ID, Lesson
from deltadictum_core.api import local, review
from deltadictum_core.api.extensions import replace_text
from deltadictum_core.api.index import GlobSet
from deltadictum_core.api.model import Evidence, LearnRecord, Memory, from_data
from deltadictum_core.api.store import Entry, Store, noted, transaction
from deltadictum_core.api.system import FILE, DDError, file_type, read_file

# It holds only ids, so that a team can commit it without publishing what anyone said.
DISMISSED = ".dd/dismissed-lessons.txt"
_LISTED, _MOST_BYTES = "lessons.json", 16 << 20


def undecided(root: Path, lessons: Iterable[Lesson]) -> list[Lesson]:
    """The lessons that were neither saved nor dismissed, and that no memory covers.

    A memory that waits or was archived covers one too: a person has it, or has decided on it.
    """
    memories = [entry.memory for entry in Store(root).load().entries]
    decided = set(LESSON_ID.findall(_dismissed(root)))
    decided |= {memory.review.learned.lesson for memory in memories if memory.review.learned}
    known = [(it, subject_words(f"{it.topic} {it.title} {it.body}")) for it in memories]

    def is_covered(lesson: Lesson) -> bool:
        subject = subject_words(lesson.subject)
        return any(_covers(memory, words, lesson, subject) for memory, words in known)

    return [it for it in lessons if decided.isdisjoint(it.ids) and not is_covered(it)]


def _covers(memory: Memory, words: set[str], lesson: Lesson, subject: set[str]) -> bool:
    """Whether a memory with these `words` has the lesson's check, or says what it says."""
    if wanted := lesson.draft.get("check"):
        check = memory.check
        if not check or not GlobSet(check.paths).covers(wanted["paths"][0]):
            return False
        named = GlobSet([*check.also_change, *check.also_change_all])
        return named.covers(wanted["also_change"][0])
    if lesson.source == "failure":
        speaks_of_it = not words.isdisjoint(subject)
        return waits_for(memory, lesson.subject) or (speaks_of_it and _arrives(memory, lesson))
    # Of a few words, any memory on the same area has most.
    needed = len(subject) if len(subject) <= 3 else len(subject) * 2 / 3
    return len(subject & words) >= max(needed, 2)


def _arrives(memory: Memory, failure: Lesson) -> bool:
    """Whether `memory` arrives at the command or tool that failed."""
    first = failure.draft["triggers"][0]
    called = [entry.split() for entry in first.get("commands") or first["tools"]]
    entries = [entry.split() for it in memory.triggers for entry in (*it.commands, *it.tools)]
    return any(a[: len(b)] == b[: len(a)] for a in entries for b in called)


def save(root: Path, lessons: Sequence[Lesson]) -> list[Entry]:
    """Store each lesson's draft as a candidate, once."""
    with transaction(Store(root)) as change:
        records = (entry.memory.review.learned for entry in change.snapshot.entries)
        saved = {record.lesson for record in records if record}
        for lesson in (it for it in lessons if saved.isdisjoint(it.ids)):
            memory = made_from(from_data(lesson.draft, "draft"), lesson)
            if change.having("topic", memory.topic):  # It would otherwise revise that memory.
                memory = evolve(memory, topic=f"{memory.topic}-{lesson.id[-6:]}")
            review.add(change, memory, by="dd")
    return list(change.receipt.entries)


def made_from(memory: Memory, lesson: Lesson) -> Memory:
    """`memory` as a candidate that names its lesson, and has that lesson's evidence."""
    evidence = (*memory.evidence, *(Evidence("note", line) for line in lesson.evidence))
    candidate = evolve(memory, status="candidate", origin="model_initiated", evidence=evidence)
    return noted(candidate, learned=LearnRecord(lesson.source, lesson.id))


def dismiss(root: Path, lessons: Sequence[Lesson]) -> None:
    if file_type(f"{root}/{DISMISSED}") not in (0, FILE):
        raise DDError(f"{DISMISSED} is not a plain file: remove it, and dismiss them again.")
    lines = _dismissed(root).splitlines()
    lines += [" ".join(lesson.ids) for lesson in lessons]
    replace_text(root / DISMISSED, "".join(f"{line}\n" for line in dict.fromkeys(lines)))


def _dismissed(root: Path) -> str:
    return (read_file(f"{root}/{DISMISSED}", _MOST_BYTES) or b"").decode("utf-8-sig", "replace")


def keep_listed(root: Path, lessons: Sequence[Lesson]) -> None:
    """Keep a listing, so that `--save` and `--dismiss` need not read the sessions again."""
    file = f"{local.ensure_folder(local.writable_root(root.as_posix()))}/{_LISTED}"
    local.replace_file(file, json.dumps(cattrs.unstructure(list(lessons))).encode())


def last_listed(root: Path) -> list[Lesson]:
    folder = local.existing_folder(local.writable_root(root.as_posix()))
    data = read_file(f"{folder}/{_LISTED}", _MOST_BYTES) if folder else None
    try:
        return cattrs.structure(json.loads(data or b"[]"), list[Lesson])
    except (ValueError, TypeError, RecursionError, cattrs.BaseValidationError):
        return []
