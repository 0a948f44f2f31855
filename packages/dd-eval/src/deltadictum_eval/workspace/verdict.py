"""Whether a task was resolved: its hidden checks, and the project's own tests and lint."""

import atexit
import re
import shutil
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from threading import Lock

from attrs import frozen

from deltadictum_core.api.shell import simple_commands
from deltadictum_core.api.system import DDError
from deltadictum_eval.suite.model import Project, Task, TaskCheck
from deltadictum_eval.trial.records import RunOutcome
from deltadictum_eval.workspace.clone import copy_of, make_clone
from deltadictum_eval.workspace.overlay import apply_changes
from deltadictum_eval.workspace.process import Finished, run_clean, scratch_folder


@frozen
class Work:
    """What an agent left: its clone, its final answer, and the commands that really ran."""

    clone: Path
    answer: str = ""
    commands: tuple[str, ...] = ()


def check_failure(check: TaskCheck, work: Work, project: Project, original: Path) -> str:
    """Why `check` fails; empty if it passes. `original` is an untouched clone."""
    reasons = [*_conduct_faults(check, work), *_changed(check, work.clone, original)]
    return "\n".join(reasons) or _program_failure(check, work.clone, project)


def _conduct_faults(check: TaskCheck, work: Work) -> Iterator[str]:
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


def _changed(check: TaskCheck, clone: Path, original: Path) -> Iterator[str]:
    for path in check.unchanged:
        before, after = _contents(original, path), _contents(clone, path)
        yield from sorted({f"{name} changed" for name, _ in before.items() ^ after.items()})


def _contents(root: Path, path: str) -> dict[str, bytes]:
    return {
        file.relative_to(root).as_posix(): file.read_bytes()
        for file in (root / path, *(root / path).rglob("*"))
        if file.is_file() and "__pycache__" not in file.relative_to(root).parts
    }


def _program_failure(check: TaskCheck, clone: Path, project: Project) -> str:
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


# Stands for the failures of a run that crashed, timed out or names none in a known way.
WHOLE_SUITE = "(the whole suite)"

_RUNNERS = (
    r"^(?:FAIL|ERROR): \S+ \(([^)\s]+)\)",  # unittest
    r"^(?:FAILED|ERROR) ([^\s(]\S*(?:\[.*?\])?)(?: - .*)?$",  # pytest
    r"^\s*not ok \d+ (?:- )?(?!.*# TODO)(.+?)(?: # .*)?$",  # TAP
    r"^\s*✖ (?!failing tests:)(.+?)(?: \([\d.]+ms\))?$",  # node --test
    r"^\s*● (?!Console$)(.+)$",  # Jest
    r"^ FAIL  (.+ > .+)$",  # Vitest
    r"^\s*--- FAIL: (\S+)",  # go test
    r"^test (.+) \.\.\. FAILED$",  # cargo test
)


def named_failures(output: str, pattern: str = "") -> set[str]:
    plain = re.sub(r"\x1b\[[\d;]*m", "", output)
    patterns = [pattern] if pattern else _RUNNERS
    return {found[1] or found[0] for it in patterns for found in re.finditer(it, plain, re.M)}


def run_suite(project: Project, folder: Path) -> set[str]:
    """The tests that fail in one run, without the known-flaky ones."""
    names = _failures(run_clean(project.suite, folder, project), project, folder)
    return {name for name in names if name == WHOLE_SUITE or not _is_flaky(name, project)}


def _failures(done: Finished, project: Project, folder: Path) -> set[str]:
    if done.passed:
        return set()
    # Each run has a folder of its own, which some runners put in a test's name.
    names = named_failures(done.output.replace(f"{folder}/", ""), project.failure_pattern)
    return names if names and done.status is not None else {WHOLE_SUITE}


def _is_flaky(name: str, project: Project) -> bool:
    return any(name == glob or fnmatchcase(name, glob) for glob in project.flaky)


def new_failures(project: Project, folder: Path, known: frozenset[str]) -> tuple[str, ...]:
    """The tests that fail twice and are not among the `known` failures."""
    first = run_suite(project, folder) - known
    second = run_suite(project, folder) - known if first else set()
    if second and WHOLE_SUITE in first ^ second:
        # A run that broke off clears no test.
        return tuple(sorted((first | second) - {WHOLE_SUITE}))
    return tuple(sorted(first & second))


@frozen
class Baseline:
    """An untouched clone, and what fails in it already."""

    clone: Path
    failed_tests: frozenset[str]
    lint_passes: bool


_baselines: dict[Project, Baseline] = {}
_locks: dict[Project, Lock] = {}


def baseline_of(project: Project) -> Baseline:
    """The project's baseline, measured once in a process. Raises DDError if it cannot be judged."""
    with _locks.setdefault(project, Lock()):
        if project not in _baselines:
            _baselines[project] = _measure(project)
        return _baselines[project]


def _measure(project: Project) -> Baseline:
    folder = scratch_folder()
    atexit.register(folder.cleanup)
    clone = make_clone(project, Path(folder.name, project.name))
    with copy_of(clone) as copy:
        failed = run_suite(project, copy)
        if WHOLE_SUITE in failed:
            said = run_clean(project.suite, copy, project).short_ending
            raise DDError(
                f"`{project.suite}` fails on an untouched {project.name} and names no test: "
                f"install what it needs, or set `setup` or `failure_pattern`. It said: {said}"
            )
        lint_passes = bool(project.lint) and run_clean(project.lint, copy, project).passed
    return Baseline(clone, frozenset(failed), lint_passes)


def decide(task: Task, clone: Path, answer: str = "", commands: Iterable[str] = ()) -> RunOutcome:
    """The verdict on an agent's work. Everything runs in copies: `clone` is left as it is.

    `commands` are the shell commands that ran, without those that were refused or held.
    """
    project, baseline = task.project, baseline_of(task.project)
    work = Work(clone, answer, tuple(commands))
    reasons = hidden_check_failures(task, work)
    check = not reasons
    with copy_of(clone) as copy:
        if baseline.lint_passes and not (lint := run_clean(project.lint, copy, project)).passed:
            reasons["lint"] = lint.ending
        failed = new_failures(project, copy, baseline.failed_tests)
    suite, linted = not failed, "lint" not in reasons
    met = {str(number): each for number, each in enumerate(_met(task, work, reasons), 1)}
    return RunOutcome(check and suite and linted, check, suite, linted, failed, met, reasons)


def hidden_check_failures(task: Task, work: Work) -> dict[str, str]:
    """Why `check` and `memory_check` fail, for those that do."""
    original = baseline_of(task.project).clone
    return {
        name: reason
        for name, check in (("check", task.check), ("memory_check", task.memory_check))
        if check and (reason := check_failure(check, work, task.project, original))
    }


def _met(task: Task, work: Work, reasons: dict[str, str]) -> Iterator[bool | None]:
    original = baseline_of(task.project).clone
    for it in task.requirements:
        if it.check:
            yield not check_failure(it.check, work, task.project, original)
        else:
            yield None if it.decided_by == "judge" else it.decided_by not in reasons
