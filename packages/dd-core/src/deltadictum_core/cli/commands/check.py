import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import click
from attrs import evolve

from deltadictum_core import __version__
from deltadictum_core.checks import syntax
from deltadictum_core.checks.changes import checks_by_path, judge_changes, judge_files
from deltadictum_core.checks.comparisons import (
    WorkTreeChanges,
    committed_changes,
    staged_changes,
    work_tree_changes,
)
from deltadictum_core.checks.memory_changes import MemoryChange, memory_changes
from deltadictum_core.checks.moved_files import LostGlob, MovedFiles
from deltadictum_core.checks.runner import PATIENT_SECONDS, CheckRunner, Finding
from deltadictum_core.cli.choosing import memories_here, personal_option
from deltadictum_core.cli.memories import unreadable_files, warn_of_skipped
from deltadictum_core.cli.options import examples, json_option, working_folder
from deltadictum_core.cli.output import done, print_json, progress, say, warn
from deltadictum_core.cli.reports import formats, text
from deltadictum_core.errors import DDError
from deltadictum_core.explanation import from_root
from deltadictum_core.index.build import folds_case, index_of_entries
from deltadictum_core.index.reader import FILE_CHECKS, Index
from deltadictum_core.layout import require_checked_out
from deltadictum_core.limits import JUDGED_FILE_BYTES
from deltadictum_core.machine import git, paths
from deltadictum_core.machine.branch import current_branch
from deltadictum_core.machine.places import MEMORIES
from deltadictum_core.machine.system import file_type
from deltadictum_core.matching.globs import comparable
from deltadictum_core.settings import CONFIG, load_settings
from deltadictum_core.store.store import Entry
from deltadictum_core.wording import count

# The key `check` in TOML or JSON, or a key that only a check has, in case `check` is misspelt.
# A NUL means an encoding in which neither could be seen.
_SIGN_OF_A_CHECK = re.compile(
    rb"""^[ \t\['"]*checks?[ \t'"]*[\]=.]|"checks?"\s*:|if_content|if_syntax|also_change|\0""",
    re.IGNORECASE | re.MULTILINE,
)


@click.command(
    "check",
    epilog=examples(
        "check", "check --staged", "check --base origin/main --format github", "check --all src"
    ),
)
@click.argument("names", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))
@click.option("--staged", is_flag=True, help="Judge what the next commit would hold.")
@click.option("--base", metavar="REF", help="Judge what changed since this branch left REF.")
@click.option("--all", "everything", is_flag=True, help="Judge every file, old findings too.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "sarif", "github"]),
    help="How to print the findings; text by default.",
)
@click.option(
    "--fail-on",
    type=click.Choice(["warning", "error"]),
    default="warning",
    help="The least severity that exits 1; warning by default.",
)
@personal_option
@json_option
@git.failures_raise()
def check_command(
    names: tuple[str, ...],
    staged: bool,
    base: str | None,
    everything: bool,
    form: str | None,
    fail_on: str,
    personal: bool,
    as_json: bool,
) -> int:
    """Run the memories' checks, and report the findings that a change introduced.

    By default the change is the work tree, untracked files included, against HEAD. PATHs narrow
    the report to those files and folders.
    """
    if everything and (staged or base is not None):
        raise click.UsageError("--all compares with nothing: leave out --staged and --base.")
    if as_json and form not in (None, "json"):
        raise click.UsageError(f"Give --json or --format {form}, not both.")
    memories = memories_here(personal=personal)
    root, form = memories.root, "json" if as_json else form or "text"
    for folder in ("", *memories.packages):
        _require_every_check(root / folder)
    changes = None if everything else _changes(root.as_posix(), staged, base)
    files = changes.paths if changes else git.project_files(root)
    wanted = _selection(root, names, files)
    files = list(filter(wanted, files))
    _require_packages_of(root, files, compared=changes is not None)
    snapshot = memories.load()
    checked = [entry for entry in snapshot.live if entry.memory.check]
    _require_syntax_library(checked)
    followed, lost, altered = checked, [], []
    if changes:
        moved = MovedFiles(changes)
        lost = [glob for entry in checked for glob in moved.lost_globs(entry)]
        followed = [evolve(entry, memory=moved.followed(entry)) for entry in checked]
    if changes and changes.whole_branch:
        altered = memory_changes(changes, snapshot)
    index = index_of_entries(followed, root)
    runner = CheckRunner(PATIENT_SECONDS, per_text=True)
    if changes:  # Judged whole, since a rename or a companion may lie outside the paths.
        findings = [f for f in judge_changes(index, changes, runner, _tracked) if wanted(f.path)]
    else:
        findings = judge_files(index, files, runner, _tracked)
        runner.skipped |= dict.fromkeys(_sparse_files(index), "outside the sparse checkout")
    if findings or form != "text":
        _print_findings(findings, _remarks(lost, altered), form, root.as_posix())
    warn_of_skipped(snapshot)
    _warn_of_no_branch(root, index)
    unfinished = sum(_may_hold_check(root, path) for path in unreadable_files(snapshot))
    unfinished += text.warn_of_left_out(checked, index) + text.warn_of_unjudged(runner, wanted)
    incomplete = unfinished or any(glob.moved_to for glob in lost)
    if form == "text":
        if not (findings or incomplete):
            _print_clean(index, len(files), compared=changes is not None)
        text.print_lost_globs(lost)
        text.print_memory_changes(altered)
    if unfinished:
        warn(f"This run fails, since {count(unfinished, 'check')} could not be read or finished.")
    failed = any(fail_on in ("warning", finding.check.severity) for finding in findings)
    return int(bool(failed or incomplete))


def _may_hold_check(root: Path, path: str) -> bool:
    """Whether a memory file that could not be loaded may have had a check to run."""
    content = paths.read_inside(root.as_posix(), path, JUDGED_FILE_BYTES)
    return content is None or _SIGN_OF_A_CHECK.search(content) is not None


def _require_every_check(root: Path) -> None:
    """An older DD would skip the memories of a newer format, and pass without their checks."""
    require_checked_out(root)
    if (settings := load_settings(root)).outdated:
        wanted = settings.min_version
        raise DDError(f"`min_version` asks for DD {wanted} and this is {__version__}: upgrade DD.")
    for problem in settings.problems:  # The file, or the key, may have asked for a newer DD.
        if problem.file == CONFIG and problem.field in ("", "min_version"):
            raise DDError(f"Nothing was judged, since the settings cannot be read. {problem}")


def _require_packages_of(root: Path, files: list[str], compared: bool) -> None:
    """A sparse checkout may leave out a package, but not the checks of a file to be judged."""
    absent = git.outside_sparse_checkout(root)
    packages = {name.rpartition(f"/{MEMORIES}/")[0] for name in absent} - {""}
    judged = files if compared else set(files).difference(absent)
    for package in sorted(packages):
        if any(file.startswith(f"{package}/") for file in judged):
            add = f"git sparse-checkout add {package}/.dd"
            raise DDError(f"This sparse checkout leaves out {package}/.dd/: run `{add}`.")
        if not compared:
            warn(f"Skipped the package {package} (outside the sparse checkout).")


def _require_syntax_library(checked: list[Entry]) -> None:
    checks = [(entry.memory.topic, entry.memory.check) for entry in checked]
    topics = [topic for topic, check in checks if check and check.form == "syntax"]
    if topics and not syntax.is_installed():
        raise DDError(f"The check of {topics[0]} cannot run. {syntax.MISSING}.")


def _warn_of_no_branch(root: Path, index: Index) -> None:
    """CI often checks out a bare commit, where a check with `branches` is silent."""
    limited = [each for each in index.checks(FILE_CHECKS) if each.check and each.check.branches]
    if limited and not current_branch(root.as_posix()):
        checks = count(len(limited), "check")
        warn(f"No branch is checked out, so {checks} with `branches` did not run.")


def _sparse_files(index: Index) -> list[str]:
    return list(checks_by_path(index, git.outside_sparse_checkout(index.root)))


def _remarks(lost: list[LostGlob], altered: list[MemoryChange]) -> list[formats.Remark]:
    moves = [
        formats.Remark(
            glob.entry.memory.topic,
            glob.entry.path,
            str(glob),
            "error" if glob.moved_to else "warning",
        )
        for glob in lost
    ]
    return moves + [
        formats.Remark(each.topic, each.path, f"On this branch, {each.topic}: {each.what}.")
        for each in altered
        if each.weakens
    ]


def _changes(root: str, staged: bool, base: str | None) -> WorkTreeChanges | None:
    # Under `--from-ref` and `--to-ref`, or before a push, pre-commit stages nothing.
    start, tip = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if staged and start and tip:
        return committed_changes(root, base or start, tip)
    if staged:
        return staged_changes(root, base)
    if base is None and not (git.top_level(root) and shutil.which("git")):
        warn("Without git there is nothing to compare with, so every file is judged.")
        return None
    return work_tree_changes(root, base)


def _selection(root: Path, names: Sequence[str], files: list[str]) -> Callable[[str], bool]:
    """Whether a path is one of `names` or lies below one."""
    fold_case, chosen = folds_case(root), set()
    for name in names:
        path = from_root(paths.absolute(name, working_folder()), root)
        if path is None:
            raise DDError(f"{name} is outside the project {root}: name a path inside it.")
        exists = not path or file_type(f"{root.as_posix()}/{path}")
        if not exists and not any(f"{file}/".startswith(f"{path}/") for file in files):
            raise DDError(f"There is no file or folder {name}: correct the path.")
        chosen.add(f"/{comparable(path, fold_case)}")
    if not chosen or "/" in chosen:
        return lambda path: True
    return lambda path: not chosen.isdisjoint(paths.ancestors(f"/{comparable(path, fold_case)}"))


def _tracked(files: list[str]) -> Iterator[str]:
    with progress("Checking", len(files)) as step:
        for path in files:
            yield path
            step()


def _print_findings(
    findings: list[Finding], remarks: list[formats.Remark], form: str, root: str
) -> None:
    below_top = paths.relative(root, git.top_level(root) or root)
    prefix = f"{below_top}/" if below_top else ""
    if form == "text":
        text.print_findings(findings)
    elif form == "github":
        for line in formats.as_annotations(findings, remarks, prefix):
            print(line)
    elif form == "sarif":
        print_json(formats.as_sarif(findings, remarks, prefix))
        if (over := len(findings) + len(remarks) - formats.MOST_SARIF_RESULTS) > 0:
            most = f"{formats.MOST_SARIF_RESULTS:,}"
            warn(f"GitHub takes {most} results, so {over:,} are left out: `--json` has them all.")
    else:
        print_json(formats.as_json(findings))
        for remark in remarks:  # Programs count the array's entries as findings.
            warn(remark.message)


def _print_clean(index: Index, files: int, compared: bool) -> None:
    checks = count(len(index.checks(FILE_CHECKS)), "check")
    if not index.checks(FILE_CHECKS):
        say("No live memory has a working check on files, so there is nothing to judge.")
    elif not compared:
        done(f"No findings in {count(files, 'file')} ({checks}).")
    elif files:
        done(f"No new findings in {count(files, 'changed file')} ({checks}).")
    else:
        done("No file has changed. ", ("`--all` judges the files as they stand.", "dim"))
