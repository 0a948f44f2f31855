"""Putting a solution, or a check's files, into a clone."""

import os
from pathlib import Path

from deltadictum_core.api.model import shown
from deltadictum_core.api.system import DDError
from deltadictum_eval.suite.model import Changes, Edit, Overlay, Project
from deltadictum_eval.workspace.clone import full_hash, git, remove, source_of
from deltadictum_eval.workspace.process import run_clean


def apply_overlay(overlay: Overlay, clone: Path, project: Project) -> list[str]:
    """Returns what each command of `run` printed."""
    apply_changes(overlay, clone, project)
    printed = []
    for command in overlay.run:
        done = run_clean(command, clone, project)
        if not done.passed:
            raise DDError(f"`{command}` failed: {done.short_ending}")
        printed.append(done.output)
    return printed


def apply_changes(changes: Changes, clone: Path, project: Project) -> None:
    if changes.commit:
        _take_from_commit(changes, clone, project)
    if changes.patch:
        git(clone, "apply", "--recount", "-", input=changes.patch.encode())
    for path in changes.delete:
        remove(_place(clone, path))
    for path, text in changes.files.items():
        _write(clone, path, text.encode())
    for edit in changes.edits:
        _edit(edit, clone)


def changed_in_commit(changes: Changes, project: Project) -> list[tuple[str, str, str]]:
    """The path, mode and blob of each file that differs between the project and `commit`."""
    commits = [full_hash(project, commit) for commit in (project.commit, changes.commit)]
    paths = [*changes.paths, *(f":(exclude){path}" for path in (".dd", *project.hide))]
    listing = ("diff-tree", "-r", "-z", "--no-renames", *commits, "--", *paths)
    fields = os.fsdecode(git(source_of(project), *listing, isolated=False)).split("\0")
    if len(fields) < 2:
        raise DDError(f"Commit {changes.commit} changes none of these paths: fix `paths`.")
    entries = zip(map(str.split, fields[::2]), fields[1::2], strict=False)
    return [(path, entry[1], entry[3]) for entry, path in entries]


def _take_from_commit(changes: Changes, clone: Path, project: Project) -> None:
    # Written whole, since a patch would not apply over an agent's own changes.
    for path, mode, blob in changed_in_commit(changes, project):
        if mode.startswith("100"):
            _write(clone, path, git(source_of(project), "cat-file", "blob", blob, isolated=False))
            (clone / path).chmod(int(mode[3:], 8))
        elif mode == "000000":
            remove(_place(clone, path))


def _place(clone: Path, path: str) -> Path:
    file = clone / path
    if not file.parent.resolve().is_relative_to(clone.resolve()):
        raise DDError(f"{path} leads out of the clone through a link: name a path inside it.")
    return file


def _write(clone: Path, path: str, content: bytes) -> None:
    file = _place(clone, path)
    try:
        if file.is_symlink():
            file.unlink()
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    except OSError as error:
        raise DDError(f"{path} cannot be written: {error.strerror}.") from None


def _edit(edit: Edit, clone: Path) -> None:
    file = _place(clone, edit.path)
    if not file.is_file():
        raise DDError(f"There is no {edit.path} to edit: fix the path, or use `files`.")
    content = file.read_bytes()
    line_end = b"\r\n" if b"\r\n" in content else b"\n"
    old, new = (text.encode().replace(b"\n", line_end) for text in (edit.old, edit.new))
    if old and (times := content.count(old)) != 1:
        raise DDError(f"{edit.path} has {shown(edit.old)} {times} times: `old` must occur once.")
    _write(clone, edit.path, content.replace(old, new) if old else content + new)


def commands_of(overlay: Overlay) -> list[str]:
    """The overlay's commands as an agent would have typed them."""
    return [line.replace("{python}", "python") for line in (*overlay.commands, *overlay.run)]
