"""Keeping machine-specific files out of git, through a block of `.git/info/exclude`."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from deltadictum_core.api.extensions import replace_text
from deltadictum_core.api.git import git_text


def exclude_file(root: Path) -> Path | None:
    """The one file that all of a repository's worktrees share; None outside git."""
    found = git_text(root, "rev-parse", "--git-path", "info/exclude")
    return root / found if found else None


def set_excluded(file: Path, owner: str, names: Sequence[str], *, dry_run: bool) -> bool:
    """Make `names` the whole of `owner`'s block; say whether that changes the file."""
    text = _read(file)
    lines = [_opening(owner), *(f"/{name}" for name in names), f"# end of DD for {owner}"]
    block = "\n".join(lines) + "\n" if names else ""
    pattern = rf"^{re.escape(lines[0])}\r?\n(?:.*\n)*?{re.escape(lines[-1])}\r?\n?"
    wanted, found = re.subn(pattern, lambda _: block, text, flags=re.MULTILINE)
    if block and not found:
        wanted += block if text.endswith("\n") or not text else "\n" + block
    if wanted != text and not dry_run:
        replace_text(file, wanted)
    return wanted != text


def was_installed_here(root: Path, owner: str) -> bool:
    """Whether `owner` has a block, which unlike a settings file cannot come with a clone."""
    file = exclude_file(root)
    return file is not None and _opening(owner) in _read(file)


def is_tracked(root: Path, path: Path) -> bool:
    """Whether git tracks `path`, also through a link, in a submodule or in another case."""
    names = {os.path.relpath(path, root), os.path.relpath(path.resolve(), root.resolve())}
    wanted = [f":(icase,literal){Path(name).as_posix()}" for name in names]
    return bool(git_text(root, "ls-files", "--recurse-submodules", "--", *wanted))


def _opening(owner: str) -> str:
    return f"# DD for {owner}: these name paths of this machine"


def _read(file: Path) -> str:
    return file.read_bytes().decode("utf-8", "surrogateescape") if file.exists() else ""
