"""Fresh clones of a project, without its later commits, its memories or its hidden checks."""

import atexit
import os
import shutil
import stat
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from threading import Lock

from deltadictum_core.api.extensions import set_handlers
from deltadictum_core.api.system import DDError, inside
from deltadictum_core.api.team import TEAM_MARKER
from deltadictum_eval.suite.model import Project
from deltadictum_eval.suite.rules import is_url
from deltadictum_eval.workspace.process import callers_environment, run_shell, scratch_folder
from deltadictum_hooks.api import HOOK_MARKER

_IDENTITY = {"NAME": "dev", "EMAIL": "dev@example.invalid", "DATE": "2026-01-05T09:00:00Z"}
_ISOLATED = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in _IDENTITY.items()
} | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_mirroring = Lock()


def git(folder: Path | str, *args: str, input: bytes = b"", isolated: bool = True) -> bytes:
    """Git's output, else DDError. Unless `isolated`, the caller's settings apply."""
    env = callers_environment() | {"GIT_TERMINAL_PROMPT": "0"} | (_ISOLATED if isolated else {})
    argv = ["git", "-C", str(folder), "-c", "maintenance.auto=false", *args]
    try:
        done = subprocess.run(argv, input=input, env=env, capture_output=True, check=False)
    except FileNotFoundError:
        raise DDError("A suite needs git: install it and put it on PATH.") from None
    if done.returncode:
        said = " ".join(done.stderr.decode("utf-8", "replace").split())
        raise DDError(f"`git {args[0]}` failed: {said}")
    return done.stdout


def source_of(project: Project) -> str:
    """A local repository with all of the project's history. A URL is fetched once a process."""
    if not is_url(project.repository):
        return project.repository
    with _mirroring:
        return _mirror(project.repository)


@cache
def _mirror(url: str) -> str:
    folder = scratch_folder()
    atexit.register(folder.cleanup)
    git(folder.name, "clone", "-q", "--mirror", "--", url, ".", isolated=False)
    return folder.name


def full_hash(project: Project, commit: str) -> str:
    source = source_of(project)
    try:
        found = git(source, "rev-parse", "--verify", f"{commit}^{{commit}}", isolated=False)
    except DDError as error:
        message = f"{project.repository} has no commit {commit}: fetch it, or fix the hash."
        raise DDError(f"{message} {error}") from None
    return found.decode().strip()


def text_of(project: Project, name: str) -> str:
    """A file as the project has it; empty if there is none."""
    try:
        if project.folder:
            return Path(project.folder, name).read_text("utf-8", "replace")
        found = git(source_of(project), "show", f"{project.commit}:{name}", isolated=False)
    except (DDError, OSError):
        return ""
    return found.decode("utf-8", "replace")


def commit_all(clone: Path, message: str = "Initial commit", *, amend: bool = False) -> None:
    """Commit the whole tree. With `amend`, no new commit shows that anything was added."""
    git(clone, "add", "-A")
    wording = ("--amend", "--no-edit") if amend else ("-m", message)
    git(clone, "commit", "-q", "--allow-empty", "--no-verify", *wording)


# Installers compile a shipped project, and tools leave caches in any.
_CACHES = {"__pycache__", ".pytest_cache", ".ruff_cache", ".mypy_cache", ".DS_Store"}
_SETUP_SECONDS = 1800


@contextmanager
def fresh_clone(project: Project) -> Iterator[Path]:
    """A clone in a temporary folder, removed afterwards."""
    with scratch_folder() as folder:
        yield make_clone(project, Path(folder, project.name))


@contextmanager
def copy_of(clone: Path) -> Iterator[Path]:
    """A temporary copy of `clone`, in which checks can run without changing it."""
    with scratch_folder() as folder:
        copy = Path(folder, clone.name).resolve()
        yield shutil.copytree(clone, copy, symlinks=True, ignore=_not_copied)


def _not_copied(folder: str, names: list[str]) -> list[str]:
    # Bytecode can pass for current after a quick edit; a pipe or socket cannot be copied.
    modes = {name: os.lstat(os.path.join(folder, name)).st_mode for name in names}
    special = [name for name in names if stat.S_ISFIFO(modes[name]) or stat.S_ISSOCK(modes[name])]
    return ["__pycache__", *special]


def make_clone(project: Project, clone: Path) -> Path:
    """Clone `project` into the new folder `clone`, on branch main, and run its setup."""
    clone.mkdir(parents=True)
    clone = clone.resolve()
    if project.folder:
        _copy_folder(project, clone)
    else:
        _fetch_commit(project, clone)
    _remove_team_hooks(clone)
    for command in project.setup:
        env = callers_environment() | project.env
        done = run_shell(command, clone, env, max(project.timeout, _SETUP_SECONDS))
        if not done.passed:
            raise DDError(
                f"The setup command `{command}` of {project.name} failed: {done.short_ending}"
            )
    return clone


def folder_files(project: Project) -> list[str]:
    """The files and links of a project's folder that its clones get."""
    root = Path(project.folder)
    return sorted(
        name.as_posix()
        for name in (path.relative_to(root) for path in root.rglob("*"))
        if ((root / name).is_symlink() or (root / name).is_file())
        and not {".git", ".dd", *_CACHES} & set(name.parts)
        and not any(name.is_relative_to(path) for path in project.hide)
    )


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        # Git's objects are read-only, which stops their removal on Windows.
        for file in path.glob("objects/**/*") if path.name == ".git" else ():
            file.chmod(0o700)
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _remove_team_hooks(clone: Path) -> None:
    """They would run DD in every condition, and a second time in those that have it."""
    settings = inside(clone.as_posix(), ".claude/settings.json")
    with suppress(DDError):  # Claude Code runs no hook from a broken file either.
        markers = (HOOK_MARKER, TEAM_MARKER)
        if settings and [it for it in markers if set_handlers(Path(settings), it, {})]:
            commit_all(clone, amend=True)


def _start(clone: Path) -> None:
    git(clone, "init", "-q", "-b", "main", "--template=")
    (clone / ".git/info").mkdir()
    (clone / ".git/info/exclude").write_text("\n".join(sorted(_CACHES)) + "\n", "utf-8")


def _copy_folder(project: Project, clone: Path) -> None:
    for name in folder_files(project):
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(project.folder, name), clone / name, follow_symlinks=False)
    _start(clone)
    commit_all(clone)


def _fetch(source: str, commit: str, clone: Path) -> None:
    """Unlike `git clone`, this brings no object that the commit does not reach, and no remote."""
    fetch = ("fetch", "-q", "--no-tags", "--no-write-fetch-head", "--update-shallow")
    with suppress(DDError):
        git(clone, *fetch, source, commit)
        return
    try:  # A partial clone lacks the files of older commits.
        git(clone, *fetch, "--depth=1", source, commit)
    except DDError as error:
        raise DDError(f"{source} lacks files of {commit[:12]}: use a full clone. {error}") from None


def _fetch_commit(project: Project, clone: Path) -> None:
    commit, hidden = full_hash(project, project.commit), [":(glob)**/.dd/**", *project.hide]
    _start(clone)
    _fetch(source_of(project), commit, clone)
    git(clone, "reset", "-q", "--hard", commit)
    if git(clone, "rev-list", "-1", "--full-history", "HEAD", "--", *hidden):
        # `git show` would give away what is hidden, so the history goes too.
        git(clone, "rm", "-rq", "--ignore-unmatch", "--", *hidden)
        remove(clone / ".git")
        _start(clone)
        git(clone, "add", "-A", "--force")
        commit_all(clone)
