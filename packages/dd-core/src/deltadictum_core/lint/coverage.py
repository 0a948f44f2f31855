"""Which files a glob covers, and how much of a project a trigger reaches."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path

from attrs import frozen

from deltadictum_core.index.build import folds_case
from deltadictum_core.machine import git
from deltadictum_core.matching.globs import comparable, compile_globs, covers
from deltadictum_core.matching.matcher import KINDS_WITH
from deltadictum_core.model.memory import Trigger

BROAD_FILES, BROAD_SHARE = 20, 0.25
# In a shorter history, the first commit alone would be over a quarter of it.
_FEWEST_COMMITS = 4
_FEW_ENOUGH = 32
# The slashes beside `**` are not literal: `**/a` covers `a`, and `a/**` covers `a` too.
_WILDCARD = re.compile(r"/?\*\*+/?|[*?]")


@frozen
class Reach:
    """How many of a project's files a trigger covers, and of its recent commits.

    For a trigger that fires `on_creation` alone, only the commits that added a file count.
    """

    files: int
    all_files: int
    commits: int
    all_commits: int
    on_creation: bool = False

    @property
    def broad(self) -> bool:
        has_history = self.all_commits >= _FEWEST_COMMITS
        busy = has_history and self.commits > self.all_commits * BROAD_SHARE
        # The files that exist say less than history does of how often one is added.
        wide = self.files > self.all_files * BROAD_SHARE and not (self.on_creation and has_history)
        return self.files >= BROAD_FILES and (busy or wide)

    def __str__(self) -> str:
        files = f"{self.files:,} of {self.all_files:,} files"
        commits = f" and {self.commits} of {self.all_commits} recent commits"
        if self.on_creation:
            commits = f", and {self.commits} of {self.all_commits} recent commits added one"
        return files + commits if self.all_commits else files


class PathFinder:
    """Paths arranged so that a glob is tried only on those that hold its literal text."""

    def __init__(self, paths: Iterable[str], fold_case: bool = False) -> None:
        self._fold_case = fold_case
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            self._spellings[comparable(path, fold_case)].append(path)
        self._forwards = sorted(self._spellings)
        self._backwards = sorted(path[::-1] for path in self._spellings)
        self._known: dict[str, frozenset[str]] = {}

    def covered(self, patterns: Sequence[str]) -> frozenset[str]:
        found = [self._covered(glob) for glob in compile_globs(tuple(patterns), self._fold_case)]
        return found[0] if len(found) == 1 else frozenset().union(*found)

    def _covered(self, glob: str) -> frozenset[str]:
        if glob not in self._known:
            fitting = [path for path in self._candidates(glob) if covers([glob], path)]
            self._known[glob] = frozenset(p for path in fitting for p in self._spellings[path])
        return self._known[glob]

    def _candidates(self, glob: str) -> list[str]:
        pieces = _WILDCARD.split(glob)
        starts = _starting(self._forwards, pieces[0])
        ends = _starting(self._backwards, pieces[-1][::-1])
        options = [starts, ends]
        if min(len(starts), len(ends)) > _FEW_ENOUGH:
            triples = [piece[at : at + 3] for piece in pieces for at in range(len(piece) - 2)]
            options += [self._by_triple.get(triple, []) for triple in triples]
        fewest = min(options, key=len)
        found = [path[::-1] for path in ends] if fewest is ends else fewest
        for piece in filter(None, pieces):
            found = [path for path in found if piece in path]
        return found

    @cached_property
    def _by_triple(self) -> dict[str, list[str]]:
        holders = defaultdict(list)
        for path in self._forwards:
            for triple in {path[at : at + 3] for at in range(len(path) - 2)}:
                holders[triple].append(path)
        return holders


def _starting(ordered: list[str], prefix: str) -> list[str]:
    if not prefix:
        return ordered
    return ordered[bisect_left(ordered, prefix) : bisect_left(ordered, prefix + "\U0010ffff")]


class Coverage:
    """A project's files and history as of one moment. Answers are cached: make a new one later.

    `additions` gives the files that each recent commit added. Few triggers need it asked.
    """

    def __init__(
        self,
        files: Iterable[str],
        commits: Iterable[Iterable[str]] = (),
        fold_case: bool = False,
        additions: Callable[[], list[list[str]]] = list,
    ) -> None:
        self.files = frozenset(files)
        changes = list(commits)
        self._commit_count = len(changes)
        # Bit n is set if commit n changed the file.
        self._changed_in: dict[str, int] = {}
        for number, names in enumerate(changes):
            for name in names:
                self._changed_in[name] = self._changed_in.get(name, 0) | 1 << number
        self._finder = PathFinder(self.files, fold_case)
        self._additions = cache(additions)
        self._reaches: dict[tuple[tuple[str, ...], tuple[str, ...]], Reach] = {}

    @classmethod
    def of(cls, root: Path) -> "Coverage":
        return cls(
            git.project_files(root), git.recent_commits(root), folds_case(root), cls.added_in(root)
        )

    @staticmethod
    def added_in(root: Path) -> Callable[[], list[list[str]]]:
        return lambda: [added for added, _ in git.recent_additions(root)]

    def covered(self, paths: Sequence[str], not_paths: Sequence[str] = ()) -> frozenset[str]:
        """The files that any of the globs `paths` covers and none of `not_paths` does."""
        found = self._finder.covered(paths)
        return found - self._finder.covered(not_paths) if not_paths else found

    def reach(self, trigger: Trigger) -> Reach | None:
        """None for a trigger that paths alone do not decide, since files say little of it."""
        narrowed = trigger.conditions.keys() - {"paths"}
        if narrowed or not set(trigger.on) & set(KINDS_WITH["paths"]):
            return None
        key = (trigger.paths or ("**",), trigger.not_paths)
        if set(trigger.on) & set(KINDS_WITH["paths"]) == {"write"}:
            files, added = self.covered(*key), self._additions()
            adding = sum(not files.isdisjoint(names) for names in added)
            return Reach(len(files), len(self.files), adding, len(added), on_creation=True)
        if key not in self._reaches:
            files, commits = self.covered(*key), 0
            for name in self._changed_in.keys() & files:
                commits |= self._changed_in[name]
            self._reaches[key] = Reach(
                len(files), len(self.files), commits.bit_count(), self._commit_count
            )
        return self._reaches[key]
