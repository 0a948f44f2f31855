"""A fresh clone that holds the project, and nothing of its future, its memories or its checks."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from deltadictum_core.api.system import DDError
from deltadictum_eval.suite.model import Project
from deltadictum_eval.workspace.process import callers_environment, run_shell, scratch_folder
from deltadictum_eval.workspace.repository import commit_all, full_hash, git, source_of

# Installers compile a shipped project, and tools leave caches in any.
_LITTER = {"__pycache__", ".pytest_cache", ".ruff_cache", ".mypy_cache", ".DS_Store"}
_SETUP_SECONDS = 1800


@contextmanager
def fresh_clone(project: Project) -> Iterator[Path]:
    """A clone in a temporary folder, removed afterwards."""
    with scratch_folder() as folder:
        yield make_clone(project, Path(folder, project.name))


@contextmanager
def copy_of(clone: Path) -> Iterator[Path]:
    """Somewhere to run checks that leaves `clone` as it is."""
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
    for command in project.setup:
        env = callers_environment() | project.env
        done = run_shell(command, clone, env, max(project.timeout, _SETUP_SECONDS))
        if not done.passed:
            raise DDError(
                f"The setup command `{command}` of {project.name} failed: {done.last_words}"
            )
    return clone


def folder_files(project: Project) -> list[str]:
    """The files and links of a project's folder that its clones get."""
    root, hidden = Path(project.folder), _hidden(project)
    return sorted(
        name.as_posix()
        for name in (path.relative_to(root) for path in root.rglob("*"))
        if ((root / name).is_symlink() or (root / name).is_file())
        and not {".git", *_LITTER} & set(name.parts)
        and not any(name.is_relative_to(path) for path in hidden)
    )


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        # Git's objects are read-only, which stops their removal on Windows.
        for file in path.glob("objects/**/*") if path.name == ".git" else ():
            file.chmod(0o700)
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _hidden(project: Project) -> list[str]:
    return [".dd", *project.hide]


def _start(clone: Path) -> None:
    git(clone, "init", "-q", "-b", "main", "--template=")
    (clone / ".git/info").mkdir()
    (clone / ".git/info/exclude").write_text("\n".join(sorted(_LITTER)) + "\n", "utf-8")


def _copy_folder(project: Project, clone: Path) -> None:
    for name in folder_files(project):
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(project.folder, name), clone / name, follow_symlinks=False)
    _start(clone)
    commit_all(clone)


def _fetch_commit(project: Project, clone: Path) -> None:
    commit, hidden = full_hash(project, project.commit), _hidden(project)
    _start(clone)
    # Unlike `git clone`, this brings no object that the commit does not reach, and no remote.
    options = ("-q", "--no-tags", "--no-write-fetch-head", "--update-shallow")
    git(clone, "fetch", *options, source_of(project), commit)
    git(clone, "reset", "-q", "--hard", commit)
    if git(clone, "rev-list", "-1", "--full-history", "HEAD", "--", *hidden):
        # `git show` would give away what is hidden, so the history goes too.
        git(clone, "rm", "-rq", "--ignore-unmatch", "--", *hidden)
        remove(clone / ".git")
        _start(clone)
        git(clone, "add", "-A", "--force")
        commit_all(clone)
