"""The hashes that tie a memory to the project's files, and what it means when they differ."""

from pathlib import Path

from attrs import evolve

from deltadictum_core.errors import DDError
from deltadictum_core.machine.paths import read_inside
from deltadictum_core.model.memory import Evidence, Memory
from deltadictum_core.model.problems import shown
from deltadictum_core.store import evidence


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
    return evolve(memory, evidence=tuple(items))


def has_changed(root: Path, item: Evidence) -> bool:
    if item.type != "file" or not item.path:
        return False
    return evidence.is_stale(
        Path(root).absolute().as_posix(), item.path, item.lines, item.sha256, item.size
    )


def stale_evidence(root: Path, memory: Memory) -> list[Evidence]:
    return [item for item in memory.evidence if has_changed(root, item)]
