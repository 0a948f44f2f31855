"""The agent's diff, taken in a private copy of `.git` so that its own commits hide nothing."""

import shutil
from contextlib import suppress
from pathlib import Path

from deltadictum_core.api.system import DDError
from deltadictum_eval.workspace.repository import git


class Snapshot:
    def __init__(self, clone: Path, private: Path) -> None:
        self._clone = clone
        self._options = (f"--git-dir={private}", f"--work-tree={clone}")
        shutil.copytree(clone / ".git", private)
        self._before = self._tree()

    def diff(self) -> bytes:
        """Of the files that git does not ignore."""
        trees = (self._before, self._tree())
        return git(self._clone, *self._options, "diff-tree", "--binary", "-M", "-U8", *trees)

    def _tree(self) -> str:
        with suppress(DDError):  # One file that cannot be added must not cost the others.
            git(self._clone, *self._options, "add", "-A", "--ignore-errors")
        return git(self._clone, *self._options, "write-tree").decode().strip()
