from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import click
from attrs import asdict

from deltadictum_core.cli.options import examples, json_option, project_root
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
from deltadictum_core.importing.rules import EXPORTED
from deltadictum_core.importing.sources import FOLDERS
from deltadictum_core.store.store import Store
from deltadictum_core.wording import count

_HEAVY_TOKENS = 1000


@click.command(
    "import", epilog=examples("import --dry-run", "import --move", "import --from docs/rules")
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
@json_option
def import_command(folder: Path | None, dry_run: bool, move: bool, as_json: bool) -> None:
    """Turn the rule files of Claude Code, Cursor, Copilot, Windsurf, Kiro and Cline into memories.

    Run it again after a rule changes. What you have edited or archived stays as you left it.
    """
    root = project_root()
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
    if as_json:
        print_json([asdict(result) for result in results])
    # An export has a file for each memory, which would bury the rules.
    elif results := [each for each in results if each.effects or each.why_not != EXPORTED]:
        print_table([_row(result, dry_run) for result in results], ["file", "tokens", "result"])
    else:
        usual = f"{', '.join(FOLDERS)}, and no AGENTS.md or CLAUDE.md below the root"
        say(f"No rule files in {folder or usual}.")
    for result in results:
        _print_warnings(result)
    if results and not as_json:
        _print_summary(results, dry_run)


def refuse_unreadable_imports(store: Store) -> None:
    """A section whose memory cannot be read would be imported a second time."""
    for problem in store.load().problems:
        if problem.severity == "error" and Path(problem.file).name.startswith("rules-"):
            raise DDError(f"{problem}. Repair or delete that memory, then import again.")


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
    files = count(len(results), "file")
    summary = f"Read {files}. Memories: {', '.join(changes) or 'no change'}."
    say()
    if dry_run:
        say(f"{summary} This was a dry run: nothing was written.")
        return
    done(summary)
    if totals["to review"] or any(result.candidates for result in results):
        next_step("Some wait for you", "deltadictum review")
