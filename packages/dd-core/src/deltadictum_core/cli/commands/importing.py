from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import click
from attrs import asdict

from deltadictum_core.cli.options import examples, json_option, nearest_root
from deltadictum_core.cli.output import (
    Part,
    done,
    next_step,
    print_json,
    print_table,
    progress,
    say,
    warn,
)
from deltadictum_core.errors import DDError
from deltadictum_core.importing.importer import FileResult, import_rules, read_rules
from deltadictum_core.importing.records import record_of
from deltadictum_core.importing.rules import EXPORTED, SAMPLE
from deltadictum_core.store.store import Store
from deltadictum_core.wording import count

_HEAVY_TOKENS = 1000


@click.command(
    "import",
    epilog=examples(
        "import --dry-run", "import --move", "import --check", "import --from docs/rules"
    ),
)
@click.option(
    "--from",
    "folder",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Read only this folder, which may be outside the project.",
)
@click.option("--dry-run", is_flag=True, help="Report what would happen, and write nothing.")
@click.option("--move", is_flag=True, help="Remove each rule file whose whole text was stored.")
@click.option(
    "--check", is_flag=True, help="Write nothing; exit 1 if an import would change a file."
)
@json_option
def import_command(
    folder: Path | None, dry_run: bool, move: bool, check: bool, as_json: bool
) -> int:
    """Turn the rule files of Claude Code, Cursor, Copilot and other tools into memories.

    Run it again after a rule changes. What you have edited or archived stays as you left it.
    """
    if check and move:
        raise click.UsageError("--check writes and removes nothing: leave out --move.")
    root, dry_run = nearest_root(), dry_run or check
    if folder and not folder.is_dir():
        raise click.UsageError(f"There is no folder {folder}: correct --from.")
    if move and folder and not folder.resolve().is_relative_to(root.resolve()):
        raise click.UsageError("--move removes no file outside the project; leave it out.")
    store = Store(root.resolve())
    refuse_unreadable_imports(store)
    with ExitStack() as bars:
        rules = read_rules(root, folder, lambda n: bars.enter_context(progress("Reading rules", n)))
    with progress("Storing memories"):
        results = import_rules(store, rules, everything=not folder, move=move, dry_run=dry_run)
    outdated = _outdated(store, results) if check else []
    if as_json:
        print_json([asdict(result) for result in results])
    elif check:
        _print_check(outdated)
        return int(bool(outdated))
    else:
        # An export has a file for each memory, which would bury the rules.
        results = [each for each in results if each.effects or each.why_not != EXPORTED]
        _print_report(results, folder, dry_run)
    for result in results:
        _print_warnings(result)
    if results and not as_json:
        _print_summary(results, dry_run)
    return int(bool(outdated))


def _print_report(results: list[FileResult], folder: Path | None, dry_run: bool) -> None:
    samples = [each for each in results if each.why_not.startswith(SAMPLE) and not each.effects]
    if rows := [_row(result, dry_run) for result in results if result not in samples]:
        print_table(rows, ["file", "tokens", "result"])
    else:
        usual = "any tool's usual folder, and no AGENTS.md or CLAUDE.md below the root"
        say(f"No rule files in {folder or usual}.")
    if samples:
        left = f"Left out {count(len(samples), 'file')} in fixtures or vendored code"
        say((f"{left}, such as {samples[0].path}. `--from DIR` imports them.", "dim"))


def _outdated(store: Store, results: list[FileResult]) -> list[FileResult]:
    """A source of memories that can no longer be read counts too, since it may have changed."""
    sources = {record_of(entry.memory).source for entry in store.load().live}
    return [each for each in results if each.written or (each.broken and each.path in sources)]


def _print_check(outdated: list[FileResult]) -> None:
    for result in outdated:
        changes = [f"{n} {effect}" for effect, n in result.effects.items() if effect != "unchanged"]
        cause = "; ".join(filter(None, [result.why_not, ", ".join(changes)]))
        say(f"{result.path}: {cause or 'its sections have moved'}")
    if outdated:
        next_step("The memories are behind their rule files", "deltadictum import")
    else:
        done("The imported memories are up to date.")


def refuse_unreadable_imports(store: Store) -> None:
    """A section whose memory cannot be read would be imported a second time."""
    for problem in store.load().problems:
        if problem.severity == "error" and Path(problem.file).name.startswith("rules-"):
            raise DDError(f"{problem}. Repair or delete that memory, then try again.")


def _row(result: FileResult, dry_run: bool) -> list[Part]:
    remarks = [f"not imported: {result.why_not}"] if result.why_not else []
    if result.effects:
        effects = ", ".join(f"{number} {effect}" for effect, number in result.effects.items())
        noun = "candidate" if result.candidates >= len(result.topics) > 0 else "memory"
        remarks.append(f"{count(len(result.topics), noun)} ({effects})")
    if result.removed:
        remarks.append("file would be removed" if dry_run else "file removed")
    tokens = f"{result.tokens:,}" if result.tokens else "-"
    style = "red" if result.broken else "dim" if result.why_not else ""
    heavy = "yellow" if result.tokens > _HEAVY_TOKENS else ""
    return [result.path, (tokens, heavy), ("; ".join(remarks), style)]


def _print_warnings(result: FileResult) -> None:
    if result.broken:
        warn(f"{result.path}: {result.why_not}")
    if result.unmatched:
        warn(f"{result.path}: no file matches {', '.join(result.unmatched)}")
    for note in result.notes:
        warn(f"{result.path}: {note}")
    if result.tokens > _HEAVY_TOKENS:
        warn(
            f"{result.path} is heavy: {result.tokens:,} tokens when it fires. "
            "Narrow its globs, or archive the sections that an agent does not need."
        )
    if result.kept_because:
        warn(f"{result.path} was kept: {result.kept_because}")


def _print_summary(results: list[FileResult], dry_run: bool) -> None:
    totals = sum((Counter(result.effects) for result in results), Counter[str]())
    changes = [f"{n:,} {effect}" for effect, n in totals.items() if effect != "unchanged"]
    if not changes and (written := sum(result.written for result in results)):
        changes = [f"{written:,} with new line numbers"]
    files = count(len(results), "file")
    summary = f"Read {files}. Memories: {', '.join(changes) or 'no change'}."
    say()
    if dry_run:
        say(f"{summary} This was a dry run: nothing was written.")
        return
    done(summary)
    if totals["to review"] or any(result.candidates for result in results):
        next_step("Some wait for you", "deltadictum review")
