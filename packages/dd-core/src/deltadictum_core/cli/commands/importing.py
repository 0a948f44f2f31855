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
from deltadictum_core.importing.importer import import_rules, read_rules
from deltadictum_core.importing.outcome import Outcome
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
    _refuse_unreadable_imports(store)
    with ExitStack() as bars:
        rules = read_rules(root, folder, lambda n: bars.enter_context(progress("Reading rules", n)))
    with progress("Storing memories"):
        outcomes = import_rules(store, rules, everything=not folder, move=move, dry_run=dry_run)
    if as_json:
        print_json([asdict(outcome) for outcome in outcomes])
    # An export has a file for each memory, which would bury the rules.
    elif outcomes := [each for each in outcomes if each.effects or each.why_not != EXPORTED]:
        print_table([_row(outcome, dry_run) for outcome in outcomes], ["file", "tokens", "result"])
    else:
        usual = f"{', '.join(FOLDERS)}, and no AGENTS.md or CLAUDE.md below the root"
        say(f"No rule files in {folder or usual}.")
    for outcome in outcomes:
        _print_warnings(outcome)
    if outcomes and not as_json:
        _print_summary(outcomes, dry_run)


def _refuse_unreadable_imports(store: Store) -> None:
    """A section whose memory cannot be read would be imported a second time."""
    for problem in store.load().problems:
        if problem.severity == "error" and Path(problem.file).name.startswith("rules-"):
            raise DDError(f"{problem}. Repair or delete that memory, then import again.")


def _row(outcome: Outcome, dry_run: bool) -> list[Part]:
    results = [f"not imported: {outcome.why_not}"] if outcome.why_not else []
    if outcome.effects:
        effects = ", ".join(f"{number} {effect}" for effect, number in outcome.effects.items())
        noun = "candidate" if outcome.candidates >= len(outcome.topics) > 0 else "memory"
        results.append(f"{count(len(outcome.topics), noun)} ({effects})")
    if outcome.removed:
        results.append("file would be removed" if dry_run else "file removed")
    tokens = f"{outcome.tokens:,}" if outcome.tokens else "-"
    style = "red" if outcome.broken else "dim" if outcome.why_not else ""
    heavy = "yellow" if outcome.tokens > _HEAVY_TOKENS else ""
    return [outcome.path, (tokens, heavy), ("; ".join(results), style)]


def _print_warnings(outcome: Outcome) -> None:
    if outcome.broken:
        warn(f"{outcome.path}: {outcome.why_not}")
    if outcome.unmatched:
        warn(f"{outcome.path}: no file matches {', '.join(outcome.unmatched)}")
    if outcome.tokens > _HEAVY_TOKENS:
        warn(
            f"{outcome.path} is heavy: {outcome.tokens:,} tokens when it fires. "
            "Narrow its globs, or archive the sections that an agent does not need."
        )
    if outcome.kept_because:
        warn(f"{outcome.path} was kept: {outcome.kept_because}")


def _print_summary(outcomes: list[Outcome], dry_run: bool) -> None:
    totals = sum((Counter(outcome.effects) for outcome in outcomes), Counter[str]())
    changes = [f"{n:,} {effect}" for effect, n in totals.items() if effect != "unchanged"]
    files = count(len(outcomes), "file")
    summary = f"Read {files}. Memories: {', '.join(changes) or 'no change'}."
    say()
    if dry_run:
        say(f"{summary} This was a dry run: nothing was written.")
        return
    done(summary)
    if totals["to review"] or any(outcome.candidates for outcome in outcomes):
        next_step("Some wait for you", "deltadictum review")
