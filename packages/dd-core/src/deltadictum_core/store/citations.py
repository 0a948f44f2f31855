"""The hashes that tie a memory to files: its evidence, and the `revisit_when` that come due."""

import datetime
from pathlib import Path

from attrs import evolve

from deltadictum_core.errors import DDError
from deltadictum_core.machine import git
from deltadictum_core.machine.paths import read_inside
from deltadictum_core.model.memory import Evidence, Memory, Revisit
from deltadictum_core.model.problems import shown
from deltadictum_core.store import evidence
from deltadictum_core.store.changed_lines import cited_version, lines_in
from deltadictum_core.store.marks import detail
from deltadictum_core.store.store import Entry

GIVE_LINES = "give its lines"


def read_cited(root: Path, path: str | None) -> bytes | None:
    """None unless `path` is a file of the project that is small enough to hash."""
    data = read_inside(Path(root).absolute().as_posix(), path or "", evidence.FILE_BYTES)
    return data if data is not None and len(data) <= evidence.FILE_BYTES else None


def cited(root: Path, item: Evidence) -> Evidence:
    """File evidence hashed as it is now, following its lines if they moved; else DDError."""
    data = read_cited(root, item.path)
    if data is None:
        raise DDError(
            f"evidence {shown(item.path)} is not a file of this project of at most 32 MB; "
            "correct its path or remove it"
        )
    lines = item.lines
    if lines and item.sha256:
        lines = evidence.locate(data, lines, item.sha256, item.size) or lines
    if lines and lines[1] > (count := len(data.splitlines())):
        raise DDError(
            f"evidence {shown(item.path)} ends at line {count}, before line {lines[1]}; "
            "correct its lines"
        )
    sha256, size = evidence.citation(data, lines)
    return evolve(item, lines=lines, sha256=sha256, size=size if lines else None)


def reverified(root: Path, item: Evidence, moved_to: str | None = None) -> Evidence:
    """`cited`, also following lines that changed, and into the file that `item`'s `moved_to`."""
    now = evolve(item, path=moved_to or item.path)
    data = read_cited(root, now.path)
    if data is not None and item.lines and item.sha256 and has_changed(root, now):
        then = cited_version(root, item)
        if not (lines := then and lines_in(data, then)):
            place = f"{item.path}:{item.lines[0]}-{item.lines[1]}"
            raise DDError(f"cannot tell where the text of {place} is now; {GIVE_LINES}")
        now = evolve(now, lines=lines, sha256=None)
    return cited(root, now)


def with_hashes(root: Path, memory: Memory, old: Memory | None, *, strict: bool) -> Memory:
    """Hash what `memory` newly cites. Unless `strict`, what cannot be read stays unhashed."""
    known = {(item.path, item.lines, item.sha256) for item in old.evidence} if old else set()
    hashes = {sha256 for _, _, sha256 in known} | {None}
    items = []
    for item in memory.evidence:
        # An old hash beside a new path or new lines describes the wrong text.
        is_new = (item.path, item.lines, item.sha256) not in known and item.sha256 in hashes
        if item.type == "file" and is_new:
            item = evolve(item, sha256=None, size=None)
            try:
                item = cited(root, item)
            except DDError:
                if strict:
                    raise
        items.append(item)
    revisits = tuple(_without_old_hash(each, old) for each in memory.revisit_when)
    return evolve(memory, evidence=tuple(items), revisit_when=revisits)


def _without_old_hash(revisit: Revisit, old: Memory | None) -> Revisit:
    """A hash that another file had would make the revisit due at once. `watching` takes a new."""
    owners = (
        [each.path for each in old.revisit_when if each.sha256 == revisit.sha256] if old else []
    )
    return evolve(revisit, sha256=None) if owners and revisit.path not in owners else revisit


def has_changed(root: Path, item: Evidence) -> bool:
    if item.type != "file" or not item.path:
        return False
    return evidence.is_stale(
        Path(root).absolute().as_posix(), item.path, item.lines, item.sha256, item.size
    )


def command_that_follows(memory: Memory, item: Evidence) -> str:
    """The command that brings the memory up to date, if `item` cites the text that it was made of.

    Hashing such evidence anew would vouch for words that the source no longer says.
    """
    record = memory.review.imported
    if record is None or record.source != item.path or record.moved or record.gone:
        return ""
    return "deltadictum adopt" if record.adopted else "deltadictum import"


def is_left_out(root: Path, path: str | None) -> bool:
    return bool(path and evidence.is_left_out(Path(root).absolute().as_posix(), path))


def stale_evidence(root: Path, memory: Memory) -> list[Evidence]:
    return [item for item in memory.evidence if has_changed(root, item)]


def watching(root: Path, memory: Memory, *, afresh: bool = False) -> Memory:
    """Record how each `file_changed` file is now, where that is unknown or `afresh` is set."""
    revisits = tuple(
        evolve(revisit, sha256=_file_hash(root, revisit.path))
        if revisit.kind == "file_changed"
        and (afresh or revisit.sha256 is None)
        and not is_left_out(root, revisit.path)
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
    if is_left_out(root, revisit.path):
        return False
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
