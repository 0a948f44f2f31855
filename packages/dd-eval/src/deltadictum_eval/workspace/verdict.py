"""Whether a task was resolved."""

import atexit
from collections.abc import Iterable
from pathlib import Path
from threading import Lock

from attrs import field, frozen

from deltadictum_core.api.system import DDError
from deltadictum_eval.suite.model import Project, Task
from deltadictum_eval.workspace.checks import Work, check_failure
from deltadictum_eval.workspace.clone import copy_of, make_clone
from deltadictum_eval.workspace.failures import WHOLE_SUITE, new_failures, run_suite
from deltadictum_eval.workspace.process import run_clean, scratch_folder


@frozen
class Baseline:
    """An untouched clone, and what fails in it already."""

    clone: Path
    failed_tests: frozenset[str]
    lint_passes: bool


@frozen
class Verdict:
    """`requirements` follows the task's order, with None for those left to the judge.

    `lint` is true as well where there is no lint command, or it fails on the baseline.
    `reasons` says why `check`, `memory_check` or `lint` failed.
    """

    check: bool
    lint: bool
    failed_tests: tuple[str, ...] = ()
    requirements: tuple[bool | None, ...] = ()
    reasons: dict[str, str] = field(factory=dict)

    @property
    def suite(self) -> bool:
        return not self.failed_tests

    @property
    def resolved(self) -> bool:
        return self.check and self.suite and self.lint


_baselines: dict[Project, Baseline] = {}
_locks: dict[Project, Lock] = {}


def baseline_of(project: Project) -> Baseline:
    """Measured once a process, also under threads. DDError if the project cannot be judged."""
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
            said = run_clean(project.suite, copy, project).last_words
            raise DDError(
                f"`{project.suite}` fails on an untouched {project.name} and names no test: "
                f"install what it needs, or set `setup` or `failure_pattern`. It said: {said}"
            )
        lint_passes = bool(project.lint) and run_clean(project.lint, copy, project).passed
    return Baseline(clone, frozenset(failed), lint_passes)


def decide(task: Task, clone: Path, answer: str = "", commands: Iterable[str] = ()) -> Verdict:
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
    return Verdict(check, "lint" not in reasons, failed, _met(task, work, reasons), reasons)


def hidden_check_failures(task: Task, work: Work) -> dict[str, str]:
    """Why `check` and `memory_check` fail, for those that do."""
    original = baseline_of(task.project).clone
    return {
        name: reason
        for name, check in (("check", task.check), ("memory_check", task.memory_check))
        if check and (reason := check_failure(check, work, task.project, original))
    }


def _met(task: Task, work: Work, reasons: dict[str, str]) -> tuple[bool | None, ...]:
    original = baseline_of(task.project).clone
    met: list[bool | None] = []
    for it in task.requirements:
        if it.check:
            met.append(not check_failure(it.check, work, task.project, original))
        else:
            met.append(None if it.decided_by == "judge" else it.decided_by not in reasons)
    return tuple(met)
