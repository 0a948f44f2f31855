"""Git for clones: the same commits on every machine, and an error that says what failed."""

import atexit
import os
import subprocess
from functools import cache
from pathlib import Path
from threading import Lock

from deltadictum_core.api.system import DDError
from deltadictum_eval.suite.model import Project
from deltadictum_eval.suite.rules import is_url
from deltadictum_eval.workspace.process import callers_environment, scratch_folder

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


def commit_all(clone: Path, message: str = "Initial commit", *, amend: bool = False) -> None:
    """Commit the whole tree. With `amend`, no new commit shows that anything was added."""
    git(clone, "add", "-A")
    wording = ("--amend", "--no-edit") if amend else ("-m", message)
    git(clone, "commit", "-q", "--allow-empty", "--no-verify", *wording)
