"""Is DD working here? Core's own checks, followed by those of each installed package."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from deltadictum_core import extensions, layout
from deltadictum_core.errors import DDError, cause_and_fix
from deltadictum_core.extensions import Diagnosis, DoctorCheck
from deltadictum_core.index.compile import compile_store
from deltadictum_core.machine import git
from deltadictum_core.machine.places import PACKS, lint_command
from deltadictum_core.settings import load_settings
from deltadictum_core.sources.combined import CombinedStore
from deltadictum_core.sources.finding import pack_names
from deltadictum_core.state import local


def diagnose(root: Path | None) -> Iterator[Diagnosis]:
    yield from _installation()
    if root is None:
        yield _no_project()
        return
    for check in (_repository, _settings, _memories, _index):
        yield from _guarded(check, root)
    for package in extensions.PACKAGES:
        yield from _package(package, root)


def _no_project() -> Diagnosis:
    try:
        layout.require_checked_out_here()
    except DDError:
        fix = "Run `git sparse-checkout add .dd`."
        return Diagnosis("problem", "This sparse checkout leaves out .dd/.", fix)
    return Diagnosis("problem", "There is no .dd/ here or above.", "Run `deltadictum init`.")


def _guarded(check: DoctorCheck, root: Path) -> Iterator[Diagnosis]:
    """A check that fails is a finding, and does not hide the others."""
    try:
        yield from check(root)
    except DDError as error:
        yield Diagnosis("problem", str(error), "Put that right and run `deltadictum doctor` again.")
    except OSError as error:
        yield Diagnosis("problem", *cause_and_fix(error))


def _package(package: extensions.Package, root: Path) -> Iterator[Diagnosis]:
    try:
        checks = extensions.doctor_checks(package)
    except ImportError as error:
        message = f"{package.distribution} cannot be loaded: {error}."
        yield Diagnosis("problem", message, f"Install it again: {package.install_hint}.")
        return
    for check in checks:
        yield from _guarded(check, root)


def _installation() -> Iterator[Diagnosis]:
    if overlap := extensions.overlap_diagnosis():
        yield overlap
    if not extensions.HOOKS.installed:
        message = "The hooks package is not installed, so no agent receives memories."
        yield Diagnosis("warning", message, f"To get it: {extensions.HOOKS.install_hint}.")


def git_trouble(root: Path) -> Diagnosis | None:
    """Why git cannot be asked about the project, if it cannot."""
    if git.run_git(root, "rev-parse", "--git-dir") is not None:
        return None
    if not shutil.which("git"):
        cause, fix = "There is no git on PATH", "Install git."
    elif git.top_level(root.as_posix()):
        cause, fix = "Git cannot read this repository", "`git status` says why."
    else:
        cause, fix = "This is not a git repository", "Run `git init`."
    effect = "DD works, but git is how memories are shared and changes are found"
    return Diagnosis("warning", f"{cause}. {effect}.", fix)


def _repository(root: Path) -> Iterator[Diagnosis]:
    if trouble := git_trouble(root):
        yield trouble
        return
    layout.require_checked_out(root)
    yield Diagnosis("ok", f"The project is {root}.")
    if layout.is_ignored(root, ".dd/memories/a.toml"):
        fix = "Remove the rule that `git check-ignore -v .dd/memories/a.toml` names."
        yield Diagnosis("warning", "Git ignores .dd/memories, so they are not shared.", fix)
    for folder in (f".dd/{name}" for name in layout.PRIVATE_FOLDERS):
        if git.git_names(root, "ls-files", "-z", "--", folder.rstrip("/")):
            fix = f"Run `git rm -r --cached {folder}` and `deltadictum init`, then commit."
            yield Diagnosis("warning", f"{folder} is in git, but belongs to one machine.", fix)


def _settings(root: Path) -> Iterator[Diagnosis]:
    for problem in load_settings(root).problems:
        fix = f"Edit {problem.file}."
        yield Diagnosis("problem" if problem.severity == "error" else "warning", str(problem), fix)


def _memories(root: Path) -> Iterator[Diagnosis]:
    memories = CombinedStore(root, near=[Path.cwd().as_posix()])
    snapshot = memories.load()
    errors = [problem for problem in snapshot.problems if problem.severity == "error"]
    if errors:
        more = f" (and {len(errors) - 1} more)" if errors[1:] else ""
        yield Diagnosis(
            "problem",
            f"{errors[0]}{more}",
            f"Run `{lint_command([it.file for it in errors])}` and edit what it lists.",
        )
    for package in memories.packages:
        if names := ", ".join(pack_names(root / package)):
            message = f"Only the project's packs apply, so those in {package} do not: {names}."
            yield Diagnosis("warning", message, f"Move them to {root / PACKS}.")
    live_on = Counter((entry.source, entry.memory.topic) for entry in snapshot.live)
    if shared := [topic for (_, topic), number in live_on.items() if number > 1]:
        message = f"More than one memory is live on {', '.join(shared[:5])}."
        yield Diagnosis("problem", message, "Archive all but one; `deltadictum lint` names them.")
    if snapshot.live:
        live, sources = Counter(entry.source for entry in snapshot.live), memories.sources
        each = ", ".join(f"{source.label}: {live[source]:,}" for source in sources)
        detail = f" ({each})" if sources[1:] else ""
        yield Diagnosis("ok", f"Live memories: {len(snapshot.live):,}{detail}.")
    else:
        yield Diagnosis("warning", "There is no live memory to deliver.", "Run `deltadictum add`.")


def _index(root: Path) -> Iterator[Diagnosis]:
    # Without it nothing is captured or counted.
    tempfile.TemporaryFile(dir=local.ensure_folder(root.as_posix())).close()
    compile_store(root)
    yield Diagnosis("ok", "The index is up to date, and .dd/local/ is writable.")
