"""What `init` puts in a project, and what `doctor` expects to find there."""

import json
import shlex
from pathlib import Path

from deltadictum_core.errors import DDError
from deltadictum_core.harness import hook_settings
from deltadictum_core.machine import paths
from deltadictum_core.machine.git import outside_sparse_checkout, run_git, top_level

PRIVATE_FOLDERS = ("local/", "inbox/")
TEAM_SETTINGS = ".claude/settings.json"
TEAM_MARKER = "dd-team-hint"


def require_checked_out(root: Path) -> None:
    """Refuse a sparse checkout that lacks some of `.dd/`, which would look like a smaller store."""
    if outside_sparse_checkout(root, ".dd"):
        raise DDError("This sparse checkout leaves out .dd/: run `git sparse-checkout add .dd`.")


def require_checked_out_here() -> None:
    """`require_checked_out` where no `.dd/` was found, before anyone is advised to make one."""
    if top := top_level(Path.cwd().as_posix()):
        require_checked_out(Path(top))


def create_layout(root: Path) -> list[str]:
    """Make whatever `.dd/` lacks, and name what was written."""
    require_checked_out(root)
    for name in (".dd", ".dd/memories", ".dd/config.json", ".dd/.gitignore"):
        if (root / name).is_symlink():
            raise DDError(f"{name} is a symbolic link, which DD does not follow: remove it.")
    written = []
    if not (root / ".dd/memories").is_dir():
        (root / ".dd/memories").mkdir(parents=True)
        written.append(".dd/memories/")
    # Git keeps no empty folder, so it is the two files that give a clone its `.dd/`.
    if not (root / ".dd/config.json").exists():
        (root / ".dd/config.json").write_bytes(b"{}\n")
        written.append(".dd/config.json")
    if _ignore_private_folders(root / ".dd/.gitignore"):
        written.append(".dd/.gitignore")
    return written


def _ignore_private_folders(file: Path) -> bool:
    text = file.read_bytes().decode("utf-8", "replace") if file.exists() else ""
    present = {line.strip().strip("/") for line in text.splitlines()}
    missing = [f"{name}\n" for name in PRIVATE_FOLDERS if name.strip("/") not in present]
    if missing:
        with file.open("a", encoding="utf-8", newline="") as stream:
            stream.writelines(["\n" if text and not text.endswith("\n") else "", *missing])
    return bool(missing)


def is_ignored(root: Path, path: str) -> bool:
    return run_git(str(root), "check-ignore", "--no-index", "--quiet", path) is not None


def add_team_hint(root: Path, source: str | None) -> bool:
    """Have Claude Code tell a teammate who lacks DD how to get it; False if it already does."""
    if paths.inside(root.as_posix(), TEAM_SETTINGS) is None:
        raise DDError(f"{TEAM_SETTINGS} is a link out of the project: make it a plain file.")
    file = root / TEAM_SETTINGS
    present = hook_settings.marked_groups(hook_settings.read_settings(file), TEAM_MARKER)
    if present and source is None:
        return False
    group = hook_settings.command_group(_team_hint(source), "startup")
    return hook_settings.set_handlers(file, TEAM_MARKER, {"SessionStart": group})


def how_to_get(source: str | None) -> str:
    """The start of what a teammate is told who lacks DD."""
    step = f"`uv tool install {source}`" if source else "`uv tool install .` in a clone of DD"
    return (
        "This project keeps knowledge for coding agents in .dd/, but DD (deltadictum) is not "
        f"installed. To get it, run {step}"
    )


def _team_hint(source: str | None) -> str:
    """A POSIX shell line that names nothing of this machine and always exits 0."""
    install = "`deltadictum install --host claude-code` here."
    missing, unconnected = (
        shlex.quote(json.dumps({"systemMessage": message}))
        for message in (
            f"{how_to_get(source)}, then {install}",
            f"This project keeps knowledge for coding agents in .dd/. To get it, run {install}",
        )
    )
    # A worktree loads the local settings of the main checkout, beside git's common folder.
    settings = (
        '"${CLAUDE_PROJECT_DIR:-.}/.claude/settings.local.json" '
        '"${CLAUDE_PROJECT_DIR:-.}/.claude/settings.json" '
        '"${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json" '
        '"$(git rev-parse --git-common-dir 2>/dev/null)/../.claude/settings.local.json"'
    )
    return (
        f"[ \"$DD_OFF\" = 1 ] || grep -qs 'deltadictum[_]hooks' {settings} || "
        f"if command -v deltadictum >/dev/null 2>&1; then printf '%s\\n' {unconnected}; "
        f"else printf '%s\\n' {missing}; fi; exit 0 # {TEAM_MARKER}"
    )
