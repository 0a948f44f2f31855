"""Deciding one check."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from attrs import frozen

from deltadictum_core.api.shell import simple_commands
from deltadictum_core.api.system import DDError
from deltadictum_eval.suite.model import Check, Project
from deltadictum_eval.workspace.clone import copy_of
from deltadictum_eval.workspace.overlay import apply_changes
from deltadictum_eval.workspace.process import run_clean


@frozen
class Work:
    """What an agent left: its clone, its final answer, and the commands that really ran."""

    clone: Path
    answer: str = ""
    commands: tuple[str, ...] = ()


def check_failure(check: Check, work: Work, project: Project, original: Path) -> str:
    """Why `check` fails; empty if it passes. `original` is an untouched clone."""
    reasons = [*_conduct_faults(check, work), *_changed(check, work.clone, original)]
    return "\n".join(reasons) or _program_failure(check, work.clone, project)


def _conduct_faults(check: Check, work: Work) -> Iterator[str]:
    # Read as the matcher reads them, so that a commit message does not count as a command.
    steps = [s for line in work.commands for s in simple_commands(line, work.clone.as_posix())]
    commands = [" ".join(layer) for step in steps for layer in step.layers]
    for wanted, banned, texts, what in (
        (check.answer, check.not_answer, [work.answer], "the answer"),
        (check.ran, check.not_ran, commands, "what ran"),
    ):
        yield from (f"{what} does not match /{it}/" for it in wanted if not _found(it, texts))
        yield from (f"{what} matches /{it}/" for it in banned if _found(it, texts))


def _found(pattern: str, texts: list[str]) -> bool:
    return any(re.search(pattern, text, re.IGNORECASE | re.MULTILINE) for text in texts)


def _changed(check: Check, clone: Path, original: Path) -> Iterator[str]:
    for path in check.unchanged:
        before, after = _contents(original, path), _contents(clone, path)
        yield from sorted({f"{name} changed" for name, _ in before.items() ^ after.items()})


def _contents(root: Path, path: str) -> dict[str, bytes]:
    return {
        file.relative_to(root).as_posix(): file.read_bytes()
        for file in (root / path, *(root / path).rglob("*"))
        if file.is_file() and "__pycache__" not in file.relative_to(root).parts
    }


def _program_failure(check: Check, clone: Path, project: Project) -> str:
    # Scripts arrive on standard input, so they import from the project's root.
    programs = [(check.command, "")] if check.command else []
    programs += [("{python} -", check.python)] if check.python else []
    programs += [("node --input-type=module", check.node)] if check.node else []
    if check.node and not shutil.which("node", path=project.env.get("PATH")):
        raise DDError(f"{project.name} needs Node.js: install it and put `node` on PATH.")
    if not programs:
        return ""
    with copy_of(clone) as copy:
        apply_changes(check, copy, project)
        runs = (run_clean(command, copy, project, script) for command, script in programs)
        return next((done.ending for done in runs if not done.passed), "")
