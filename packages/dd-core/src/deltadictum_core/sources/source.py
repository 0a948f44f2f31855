"""One place that memories come from."""

from pathlib import Path
from typing import Literal

from attrs import frozen

from deltadictum_core.machine.places import MEMORIES, PACKS, personal_root

SourceKind = Literal["package", "project", "pack", "personal"]
SWITCHED_OFF = "switched off"
_KINDS = ("package", "project", "pack", "personal")


@frozen
class Source:
    """`name` is a package's folder, from the project's root, or a pack's name."""

    kind: SourceKind
    name: str = ""

    @property
    def label(self) -> str:
        """What people are shown: `package web`, `project`, `pack house-style` or `personal`."""
        return f"{self.kind} {self.name}".rstrip()

    @property
    def is_read_only(self) -> bool:
        """A pack is a copy, which `pack update` replaces."""
        return self.kind == "pack"

    @property
    def rank(self) -> tuple[int, int, str]:
        """Sorts sources so that the one which wins on a topic comes first."""
        return _KINDS.index(self.kind), -self.name.count("/"), self.name

    @property
    def folder(self) -> str:
        """Where its files are: from the project's root, or in full for a person's."""
        if self.kind == "personal":
            return f"{personal_root()}/memories"
        if self.kind == "pack":
            return f"{PACKS}/{self.name}/memories"
        return f"{self.name}/{MEMORIES}".lstrip("/")

    def store_root(self, root: Path) -> Path:
        """What a `Store` of its files takes, in the project at `root`."""
        if self.kind == "personal":
            return Path(personal_root())
        return root / (f"{PACKS}/{self.name}" if self.kind == "pack" else self.name)

    def holds(self, path: str) -> bool:
        """Whether this is a package, and `path` is its folder or lies in it."""
        return self.kind == "package" and f"{path}/".startswith(f"{self.name}/")


@frozen
class Standing:
    """`silenced` says why a memory applies nowhere. In `overridden_in`, a package's own does."""

    silenced: str = ""
    overridden_in: tuple[str, ...] = ()


PROJECT, PERSONAL = Source("project"), Source("personal")


def glob_within(folder: str, glob: str = "**") -> str:
    """`glob`, started at a package's folder. A glob cannot quote a brace, so `?` stands for one."""
    return f"{folder.replace('{', '?').replace('}', '?')}/{glob}"
