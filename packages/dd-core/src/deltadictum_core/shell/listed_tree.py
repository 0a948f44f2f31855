"""A tree made from a list of files, for reading commands that ran somewhere else."""

from collections.abc import Iterable

from deltadictum_core.machine.paths import absolute, ancestors
from deltadictum_core.shell.steps import Tree


class ListedTree(Tree):
    """Holds `files`, each absolute or relative to `root`, and the folders above them."""

    def __init__(self, root: str, files: Iterable[str] = ()) -> None:
        self._root = root
        self._files: set[str] = set()
        self._folders: dict[str, set[str]] = {absolute(root, root): set()}
        for file in files:
            self.add(file)

    def add(self, file: str) -> None:
        path = absolute(file, self._root)
        self._files.add(path)
        for entry in ancestors(path):
            folder, _, name = entry.rpartition("/")
            self._folders.setdefault(folder or "/", set()).add(name)

    def is_file(self, path: str) -> bool:
        return path in self._files

    def is_folder(self, path: str) -> bool:
        return path in self._folders

    def is_link(self, path: str) -> bool:
        return False

    def names(self, folder: str) -> list[str]:
        return sorted(self._folders.get(folder, ()))
