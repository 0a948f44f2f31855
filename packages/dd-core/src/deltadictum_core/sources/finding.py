"""Listing a project's sources."""

import os
from collections.abc import Iterable
from pathlib import Path

from deltadictum_core.machine import git, paths
from deltadictum_core.machine.places import (
    MEMORIES,
    PACKS,
    has_personal_memories,
    packages_above,
)
from deltadictum_core.machine.system import FOLDER, file_type
from deltadictum_core.sources.source import PERSONAL, PROJECT, Source

# Someone may keep a package's memories out of git. Other ignored folders are not searched.
_EVEN_IF_IGNORED = [f"--exclude=!**/{name}" for name in (".dd", MEMORIES, f"{MEMORIES}/*")]


def sources_of(root: Path, packages: Iterable[str], *, personal: bool = True) -> list[Source]:
    """The project's sources, the one that wins on a topic first. See `find_packages`."""
    found = [PROJECT, *(Source("package", folder) for folder in packages)]
    found += [Source("pack", name) for name in pack_names(root)]
    if personal and has_personal_memories() and root != PERSONAL.store_root(root):
        found.append(PERSONAL)
    return sorted(found, key=lambda source: source.rank)


def find_packages(root: Path, near: Iterable[str] = ()) -> list[str]:
    """The folders below `root` that have memories, but for those of another repository.

    Those above the absolute paths in `near` are found even where git ignores them.
    """
    place = root.as_posix()
    if file_type(f"{place}/.dd") != FOLDER or not paths.top_level(place):
        return []
    options = ("-z", "--cached", "--others", "--exclude-standard", *_EVEN_IF_IGNORED)
    files = git.git_names(root, "ls-files", *options, "--", f":(glob)*/**/{MEMORIES}/*")
    folders = {name.rpartition(f"/{MEMORIES}/")[0] for name in files}
    folders.update(folder for path in near for folder in packages_above(path, place))
    return sorted(folder for folder in folders if _is_package(place, folder))


def _is_package(root: str, folder: str) -> bool:
    memories = f"{folder}/{MEMORIES}"
    return (
        ".dd" not in folder.split("/")
        and paths.inside(root, memories) == f"{root}/{memories}"
        and file_type(f"{root}/{memories}") == FOLDER
        and paths.find_root(f"{root}/{folder}") == root
    )


def pack_names(root: Path) -> list[str]:
    """The folders in `.dd/packs/`. A link is no pack, since it could lead out of the project."""
    if any(file_type(f"{root}/{step}") != FOLDER for step in (".dd", PACKS)):
        return []
    names = sorted(os.listdir(root / PACKS))
    return [n for n in names if n[0] != "." and file_type(f"{root}/{PACKS}/{n}") == FOLDER]
