"""The dates and files that a memory asks to be looked at again for."""

import datetime
from pathlib import Path

from attrs import evolve

from deltadictum_core.machine import git
from deltadictum_core.model.memory import Memory, Revisit
from deltadictum_core.store import evidence
from deltadictum_core.store.citations import read_cited
from deltadictum_core.store.marks import detail
from deltadictum_core.store.store import Entry


def watching(root: Path, memory: Memory, *, afresh: bool = False) -> Memory:
    """Record how each `file_changed` file is now, where that is unknown or `afresh` is set."""
    revisits = tuple(
        evolve(revisit, sha256=_file_hash(root, revisit.path))
        if revisit.kind == "file_changed" and (afresh or revisit.sha256 is None)
        else revisit
        for revisit in memory.revisit_when
    )
    return evolve(memory, revisit_when=revisits)


def due_revisits(root: Path, entry: Entry, today: datetime.date | None = None) -> list[Revisit]:
    """The `revisit_when` entries that have come due since a person last reviewed the memory.

    Where DD never recorded a hash, a change counts from the last commit of the memory's file.
    """
    memory = entry.memory
    seen = detail(memory, "reviewed", "at")[:10]
    # In UTC like `reviewed.at`, or a review on the day itself might not count.
    day = (today or datetime.datetime.now(datetime.UTC).date()).isoformat()
    return [each for each in memory.revisit_when if _is_due(root, each, seen, day, entry.path)]


def _is_due(root: Path, revisit: Revisit, seen: str, today: str, file: str) -> bool:
    if revisit.kind == "date" and revisit.date:
        return seen < datetime.datetime.fromisoformat(revisit.date).date().isoformat() <= today
    if revisit.kind == "file_changed" and revisit.sha256 is not None:
        return _file_hash(root, revisit.path) != revisit.sha256
    if revisit.kind == "file_changed" and revisit.path:
        return _changed_since_commit_of(root, revisit.path, file)
    return False


def _changed_since_commit_of(root: Path, path: str, file: str) -> bool:
    commit = git.git_text(root, "--literal-pathspecs", "rev-list", "-1", "HEAD", "--", file)
    if not commit:
        return False
    then = git.read_blobs(root, commit, [path]).get(path)
    return then is not None and evidence.citation(then, None)[0] != _file_hash(root, path)


def _file_hash(root: Path, path: str | None) -> str:
    data = read_cited(root, path)
    return "" if data is None else evidence.citation(data, None)[0]
