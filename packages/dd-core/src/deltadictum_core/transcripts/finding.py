"""Finding recordings: those in the places that were named, or the user's own for a project."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from deltadictum_core.errors import DDError
from deltadictum_core.machine.git import git_text
from deltadictum_core.machine.paths import absolute, relative
from deltadictum_core.state import footprint
from deltadictum_core.state.session import ACTIVITY, sessions_in
from deltadictum_core.transcripts.reading import TranscriptReader
from deltadictum_core.transcripts.records import text_in

# Claude Code cuts a longer folder name, and adds a hash.
_LONGEST_NAME = 200
_READ_WITH_ANOTHER = (footprint.KEPT, footprint.OLDER, ACTIVITY)


def named_recordings(named: Iterable[Path]) -> list[Path]:
    """Each of these files, and the recordings in each of these folders, once."""
    return list({file.resolve(): file for path in named for file in _files_in(path)}.values())


def _files_in(path: Path) -> list[Path]:
    if not path.exists():
        raise DDError(f"There is no {path}: name a recording, or a folder of them.")
    if not path.is_dir():
        return [path]
    return sorted(
        file
        for file in path.rglob("*.jsonl")
        if file.is_file() and file.name not in _READ_WITH_ANOTHER
        if ".dd" not in file.absolute().parts or _is_plain(file)
        if "subagents" not in file.relative_to(path).parts
    )


def own_recordings(root: str) -> list[Path]:
    """The user's transcripts of this project or, if there are none, its footprints."""
    return own_transcripts(root) or own_footprints(root)


def own_transcripts(root: str) -> list[Path]:
    """Claude Code's and Codex's transcripts of sessions begun in this project, oldest first."""
    checkouts, projects = _checkouts(root), claude_code_projects()
    # A folder's name also fits the project's neighbours, so each file is asked where it began.
    files = {file for place in checkouts for file in projects.glob(f"{_dashed(place)}*/*.jsonl")}
    files.update(_folder("CODEX_HOME", ".codex").glob("*sessions/**/rollout-*.jsonl"))
    return _oldest_first(file for file in files if file.is_file() and _began_in(file, checkouts))


def own_footprints(root: str) -> list[Path]:
    folders = filter(None, (session.existing_folder() for session in sessions_in(root)))
    return _oldest_first(filter(_is_plain, (Path(it, footprint.FOOTPRINT) for it in folders)))


def auto_memory_files(root: str) -> Iterator[Path]:
    """The notes that Claude Code keeps by itself on this repository, and their index."""
    for top in _worktrees(root) or [root]:
        name = _dashed(absolute(top, "/"))
        pattern = f"{name}*" if len(name) == _LONGEST_NAME else name
        files = sorted(claude_code_projects().glob(f"{pattern}/memory/*.md"))
        yield from (file for file in files if file.is_file())


def claude_code_projects() -> Path:
    return _folder("CLAUDE_CONFIG_DIR", ".claude") / "projects"


def _folder(variable: str, usual: str) -> Path:
    moved = os.environ.get(variable)
    return Path(moved).expanduser() if moved else Path.home() / usual


def _dashed(folder: str) -> str:
    """Claude Code's name for a folder, with a dash for each other UTF-16 unit."""
    name = re.sub(r"[^A-Za-z0-9]", lambda it: "--" if it[0] > "\uffff" else "-", folder)
    return name[:_LONGEST_NAME]


def _oldest_first(files: Iterable[Path]) -> list[Path]:
    return sorted(files, key=lambda file: (file.stat().st_mtime, file))


def _is_plain(file: Path) -> bool:
    """Whether it is no link. A clone may have committed links among the sessions."""
    return file.is_file() and not file.is_symlink() and not file.parent.is_symlink()


def _worktrees(root: str) -> list[str]:
    return re.findall(r"(?m)^worktree (.+)$", git_text(root, "worktree", "list", "--porcelain"))


def _checkouts(root: str) -> set[str]:
    """The project's root in each of git's worktrees."""
    prefix = git_text(root, "rev-parse", "--show-prefix")
    return {root, *(absolute(prefix, top) for top in _worktrees(root))}


def _began_in(file: Path, folders: set[str]) -> bool:
    for entry in TranscriptReader().entries(file):
        details = entry["payload"] if isinstance(entry.get("payload"), dict) else entry
        if start := text_in(details, "cwd"):
            return any(relative(absolute(start, "/"), folder) is not None for folder in folders)
    return False
