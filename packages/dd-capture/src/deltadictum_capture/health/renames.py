"""Where a file that is gone went, and pointing memories there."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from deltadictum_core.api import git, system
from deltadictum_core.api.model import Memory, glob_keys
from deltadictum_core.api.store import Store, transaction

_COMMITS_SEARCHED = 2000
_RENAMES = ("-z", "--name-status", "--find-renames", "--diff-filter=R", "--relative")
_MOST_UNTRACKED = 2000


@frozen
class Move:
    topic: str
    old: str
    new: str


class Renames:
    """The renames that git knows of. It is asked once, and only when a file is gone."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def moved_to(self, path: str) -> str | None:
        """Where `path` is now; None if it is still there, or was deleted."""
        if "*" in path or self.exists(path):
            return None
        for old, new in self._history if path in self._ever_renamed else ():
            path = new if path == old else path
        return path if self.exists(path) else None

    def exists(self, path: str) -> bool:
        full = system.inside(self._root.as_posix(), path)
        return bool(full and system.file_type(full))

    @cached_property
    def _ever_renamed(self) -> set[str]:
        return {old for old, _ in self._history}

    @cached_property
    def _history(self) -> list[tuple[str, str]]:
        """Renames, oldest first: committed, staged, and those of which git has not been told."""
        log = ("log", f"-{_COMMITS_SEARCHED}", "--reverse", "--no-show-signature", "--format=")
        names = git.git_names(self._root, *log, *_RENAMES)
        names += git.git_names(self._root, "diff", "--cached", *_RENAMES)
        return [*zip(names[1::3], names[2::3], strict=False), *self._unstaged()]

    def _unstaged(self) -> Iterator[tuple[str, str]]:
        deleted = git.git_names(self._root, "ls-files", "-z", "--deleted")
        if not deleted:
            return
        blobs, by_content = git.read_blobs(self._root, "", deleted), defaultdict(list)
        longest = max(map(len, blobs.values()), default=0)
        added = git.git_names(self._root, "ls-files", "-z", "--others", "--exclude-standard")
        for name in added[:_MOST_UNTRACKED]:
            if content := system.read_inside(self._root.as_posix(), name, longest):
                by_content[system.sha256(content)].append(name)
        for old, content in blobs.items():
            if len(copies := by_content[system.sha256(content)]) == 1:
                yield old, copies[0]


def how_to_follow(old: str, new: str) -> str:
    return f"{old} moved to {new}; run `deltadictum maintain --follow-renames`"


def _moves_of(memory: Memory, renames: Renames) -> dict[str, str]:
    """The files that the memory names one by one and that moved, with where each went."""
    named = [item.path for item in memory.evidence] + [each.path for each in memory.revisit_when]
    for part in filter(None, (*memory.triggers, memory.check)):
        named += [path for globs in _globs(part).values() for path in globs]
    return {path: new for path in named if path and (new := renames.moved_to(path))}


def _globs(part: object) -> dict[str, tuple[str, ...]]:
    return {key.attribute: getattr(part, key.attribute) for key in glob_keys(type(part))}


def _pointed(memory: Memory, moves: dict[str, str]) -> Memory:
    def moved(part: Any) -> Any:
        new = {
            attribute: tuple(dict.fromkeys(moves.get(glob, glob) for glob in globs))
            for attribute, globs in _globs(part).items()
        }
        return evolve(part, **new)

    return evolve(
        memory,
        check=memory.check and moved(memory.check),
        triggers=tuple(map(moved, memory.triggers)),
        evidence=tuple(evolve(e, path=moves.get(e.path or "", e.path)) for e in memory.evidence),
        revisit_when=tuple(
            evolve(each, path=moves.get(each.path or "", each.path)) for each in memory.revisit_when
        ),
    )


def follow_renames(store: Store, *, dry_run: bool = False) -> list[Move]:
    """Point live memories at where their files went. Changed text still shows as stale."""
    renames = Renames(store.root)
    found = [(e, moves) for e in store.load().live if (moves := _moves_of(e.memory, renames))]
    if found and not dry_run:
        with transaction(store) as change:
            for entry in change.each([entry for entry, _ in found]):
                change.put(entry, _pointed(entry.memory, _moves_of(entry.memory, renames)))
    return [Move(e.memory.topic, old, new) for e, moves in found for old, new in moves.items()]
