import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import click

from deltadictum_core.checks.changes import judge_changes, judge_files
from deltadictum_core.checks.comparisons import WorkTreeChanges, staged_changes, work_tree_changes
from deltadictum_core.checks.memory_changes import memory_changes
from deltadictum_core.checks.runner import PATIENT_SECONDS, CheckRunner, Finding
from deltadictum_core.cli.memories import warn_of_skipped
from deltadictum_core.cli.options import examples, json_option, project_root, working_folder
from deltadictum_core.cli.output import done, print_json, progress, say, warn
from deltadictum_core.cli.reports import formats, text
from deltadictum_core.errors import DDError
from deltadictum_core.explanation import from_root
from deltadictum_core.index.build import folds_case, index_of
from deltadictum_core.index.reader import FILE_CHECKS, Index
from deltadictum_core.machine import git, paths
from deltadictum_core.machine.system import file_type
from deltadictum_core.matching.globs import comparable
from deltadictum_core.store.store import Store
from deltadictum_core.wording import count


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
@json_option
def check_command(
    names: tuple[str, ...],
    staged: bool,
    base: str | None,
    everything: bool,
    form: str | None,
    fail_on: str,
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
    root, form = project_root(), "json" if as_json else form or "text"
    changes = None if everything else _changes(root.as_posix(), staged, base)
    files = changes.paths if changes else git.project_files(root)
    wanted = _selection(root, names, files)
    snapshot = Store(root).load()
    checked = [entry for entry in snapshot.live if entry.memory.check]
    index = index_of([entry.memory for entry in checked], root)
    runner, files = CheckRunner(PATIENT_SECONDS, per_text=True), list(filter(wanted, files))
    if changes:  # Judged whole, since a rename or a companion may lie outside the paths.
        findings = [f for f in judge_changes(index, changes, runner, _tracked) if wanted(f.path)]
    else:
        findings = judge_files(index, files, runner, _tracked)
    if findings or form != "text":
        _print_findings(findings, form, root.as_posix())
    else:
        _print_clean(index, len(files), compared=changes is not None)
    if changes and base is not None and form == "text":
        altered = memory_changes(changes.root, changes.commits[0], changes.paths, snapshot)
        text.print_memory_changes(altered)
    warn_of_skipped(snapshot)
    text.warn_of_left_out(checked, index)
    text.warn_of_unjudged(runner, wanted)
    return int(any(fail_on in ("warning", finding.check.severity) for finding in findings))


def _changes(root: str, staged: bool, base: str | None) -> WorkTreeChanges | None:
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


def _print_findings(findings: list[Finding], form: str, root: str) -> None:
    below_top = paths.relative(root, git.top_level(root) or root)
    prefix = f"{below_top}/" if below_top else ""
    if form == "text":
        text.print_findings(findings)
    elif form == "github":
        for line in formats.as_annotations(findings, prefix):
            print(line)
    else:
        print_json(
            formats.as_sarif(findings, prefix) if form == "sarif" else formats.as_json(findings)
        )


def _print_clean(index: Index, files: int, compared: bool) -> None:
    checks = count(len(index.checks(FILE_CHECKS)), "check")
    if not index.header["file_checks"]:
        say("No live memory has a working check on files, so there is nothing to judge.")
    elif not compared:
        done(f"No findings in {count(files, 'file')} ({checks}).")
    elif files:
        done(f"No new findings in {count(files, 'changed file')} ({checks}).")
    else:
        done("No file has changed. ", ("`--all` judges the files as they stand.", "dim"))
