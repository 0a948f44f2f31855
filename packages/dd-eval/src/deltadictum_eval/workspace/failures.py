"""Which of a project's own tests fail."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

from deltadictum_eval.suite.model import Project
from deltadictum_eval.workspace.process import Finished, run_clean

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
