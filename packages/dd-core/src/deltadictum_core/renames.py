"""Where files and folders moved, and the globs that follow them there."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from attrs import evolve

from deltadictum_core.machine import git, paths, system
from deltadictum_core.matching.globs import covers, expand
from deltadictum_core.model.memory import glob_keys

Part = TypeVar("Part")

_COMMITS_SEARCHED = 2000
_RENAMES = ("-z", "--name-status", "--find-renames", "--diff-filter=R", "--relative")
_MOST_UNTRACKED = 2000


class Renames:
    """The renames that git knows of. It is asked once, and only when a file is gone."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def moved_to(self, glob: str) -> str | None:
        """Where a path or a glob's files are now; None if they are still there, or were deleted."""
        parts = [glob] if self.exists(glob) and not glob.endswith("/") else expand(glob)
        moved = [self._part_moved_to(part) or part for part in parts]
        if moved == parts:
            return None
        return moved[0] if len(moved) == 1 else "{" + ",".join(moved) + "}"

    def _part_moved_to(self, glob: str) -> str | None:
        if self.exists(glob) or any(covers([glob], path) for path in self._files):
            return None
        return follow_glob(glob, self._destinations)

    def exists(self, path: str) -> bool:
        full = paths.inside(self._root.as_posix(), path)
        return bool(full and system.file_type(full))

    @cached_property
    def _files(self) -> list[str]:
        return git.project_files(self._root)

    @cached_property
    def _destinations(self) -> dict[str, str]:
        """Each renamed path and where its file is today, through any number of renames."""
        found: dict[str, str] = {}
        for old, new in reversed(self._history()):
            found[old] = found.get(new, new)
        return {old: new for old, new in found.items() if self.exists(new)}

    def _history(self) -> list[tuple[str, str]]:
        """Renames, oldest first: committed, staged, and those of which git has not been told."""
        log = ("log", f"-{_COMMITS_SEARCHED}", "--reverse", "--no-show-signature", "--format=")
        has_commits = git.commit_named(self._root, "HEAD")
        names = git.git_names(self._root, *log, *_RENAMES) if has_commits else []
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
            if content := paths.read_inside(self._root.as_posix(), name, longest):
                by_content[system.sha256(content)].append(name)
        for old, content in blobs.items():
            if len(copies := by_content[system.sha256(content)]) == 1:
                yield old, copies[0]


def follow_glob(glob: str, moves: Mapping[str, str]) -> str | None:
    """`glob` rewritten to cover where most of its files went. `moves` maps old paths to new ones.

    After `src/billing` became `src/payments`, `src/billing/*.py` becomes `src/payments/*.py`.
    """
    if glob in moves:
        return moves[glob]
    moved = {old: new for old, new in moves.items() if covers([glob], old)}
    votes = Counter(filter(None, (_rewritten(glob, old, new) for old, new in moved.items())))
    return next((best for best, count in votes.most_common(1) if count * 2 > len(moved)), None)


def _rewritten(glob: str, old: str, new: str) -> str | None:
    """`glob` with the folders that differ between `old` and `new` exchanged, if it then fits."""
    before, after = old.split("/")[:-1], new.split("/")[:-1]
    shared_end = _shared(before[::-1], after[::-1])
    for end in range(shared_end, -1, -1):
        was, now = before[: len(before) - end], after[: len(after) - end]
        for start in range(_shared(was, now) + 1):
            gone, come = ("/".join(["", *names[start:], ""]) for names in (was, now))
            if covers([guess := f"/{glob}".replace(gone, come, 1)[1:]], new):
                return guess
    return None


def _shared(first: list[str], second: list[str]) -> int:
    """How many names the two lists begin with alike."""
    differing = (n for n, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(first), len(second)))


def globs_of(part: Any) -> list[str]:
    """The globs in all fields of a trigger or a check."""
    return [glob for key in glob_keys(type(part)) for glob in getattr(part, key.attribute)]


def with_globs(part: Part, new: Mapping[str, tuple[str, ...]]) -> Part:
    """A trigger or a check in which each glob that `new` names is replaced by its entry there."""
    old: Any = part
    fields = {key.attribute: getattr(old, key.attribute) for key in glob_keys(type(old))}
    changed: Part = evolve(
        old,
        **{
            name: tuple(dict.fromkeys(each for glob in globs for each in new.get(glob, (glob,))))
            for name, globs in fields.items()
        },
    )
    return changed


def how_to_follow(old: str, new: str) -> str:
    return f"{old} moved to {new}; run `deltadictum maintain --follow-renames`"
