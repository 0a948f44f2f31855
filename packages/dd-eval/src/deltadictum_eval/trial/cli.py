"""`deltadictum eval run` and `deltadictum eval calibrate`."""

import json
import shlex
from pathlib import Path
from typing import Any

import click
from attrs import asdict

from deltadictum_core.api import output
from deltadictum_core.api.extensions import replace_text
from deltadictum_core.api.output import examples, json_option
from deltadictum_core.api.system import DDError, count
from deltadictum_eval.suite.loading import load_suite
from deltadictum_eval.trial.options import (
    PATH,
    Spending,
    results_argument,
    shard_option,
    spending_options,
    trial_options,
)
from deltadictum_eval.trial.records import CONDITIONS
from deltadictum_eval.trial.results import DEFAULT_FOLDER, Results, find_results, load_runs
from deltadictum_eval.trial.runner import recheck_all, run_trial
from deltadictum_eval.trial.selection import Selection, read_selection, select


def _conditions(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    names = {name.strip() for each in given for name in each.split(",")}
    if unknown := sorted(names - set(CONDITIONS)):
        raise click.BadParameter(f"{unknown[0]!r} is not one of {', '.join(CONDITIONS)}.")
    return tuple(name for name in CONDITIONS if name in names)


@click.command(
    "run",
    epilog=examples(
        "eval run --model MODEL --selection selection.json --max-cost 50",
        "eval run --model MODEL --shard 2/4 --out shards/2",
        "eval run --resume",
    ),
)
@click.option(
    "--out", type=PATH, default=DEFAULT_FOLDER, metavar="DIR", help=f"Default: {DEFAULT_FOLDER}."
)
@click.option(
    "--condition",
    "conditions",
    multiple=True,
    callback=_conditions,
    metavar="NAMES",
    help=f"Some of {', '.join(CONDITIONS)}. Default: all but inline.",
)
@click.option("--selection", type=PATH, metavar="FILE", help="The tasks that `calibrate` kept.")
@trial_options
@click.option("--recheck", is_flag=True, help="Only decide the finished runs again, from diffs.")
@shard_option
@spending_options
@json_option
def run_command(
    out: Path, selection: Path | None, recheck: bool, as_json: bool, **options: Any
) -> None:
    """Have Claude Code work on each task under each condition, each time in a fresh clone.

    The agent gets a shell and is not confined to its clone: use a container or a spare machine.
    Exits 1 while runs are missing.
    """
    results, spending = Results(out), Spending.take(options)
    if recheck:
        _recheck(results, options["suite_path"], spending.concurrency, as_json)
        return
    kept = read_selection(selection).tasks if selection else None
    progress = run_trial(results, spending, selection=kept, **options)
    if as_json:
        output.print_json(asdict(progress))
    progress.require_all("run it again with --resume")
    if not as_json:
        output.done(f"{count(progress.done, 'run')} in {out}, for ${progress.spent:.2f}.")
        output.next_step("Next", f"deltadictum eval judge {shlex.quote(str(out))} --model MODEL")


def _recheck(results: Results, suite_path: Path | None, concurrency: int, as_json: bool) -> None:
    if not results.exists():
        raise DDError(f"{results.folder} holds no trial to recheck: name its folder with --out.")
    with results.locked():
        suite = load_suite(suite_path or results.trial().suite or None)
        checked = recheck_all(results, suite, concurrency)
    changed = [name for name, differs in checked.items() if differs]
    if as_json:
        output.print_json({"rechecked": len(checked), "changed": changed})
        return
    output.done(f"Rechecked {count(len(checked), 'run')}; {len(changed)} changed.")
    output.print_table([[name] for name in changed], indent=2)


@click.command(
    "calibrate",
    epilog=examples("eval calibrate --model MODEL --max-cost 20", "eval calibrate shard-1 shard-2"),
)
@results_argument
@click.option(
    "--selection",
    "file",
    type=PATH,
    default="selection.json",
    metavar="FILE",
    help="The file to write. Default: selection.json.",
)
@click.option(
    "--out", type=PATH, default="dd-calibration", metavar="DIR", help="Default: dd-calibration."
)
@trial_options
@spending_options
@json_option
def calibrate_command(
    folders: tuple[Path, ...], file: Path, out: Path, as_json: bool, **options: Any
) -> None:
    """Keep the controls, and the memory tasks that the agent alone fails at least once.

    At most four memory tasks are kept for a situation. This runs every task under the condition
    `none`, unless RESULTS folders that hold such runs are named.
    """
    spending = Spending.take(options)
    if folders and any(options.values()):
        raise click.UsageError("Name RESULTS folders or give the options of a trial, not both.")
    if not folders:
        progress = run_trial(Results(out), spending, conditions=("none",), **options)
        progress.require_all("run it again with --resume")
    selection = select(load_runs(find_results(folders or [out])))
    replace_text(file, json.dumps(asdict(selection), indent=2) + "\n")
    if as_json:
        output.print_json(asdict(selection))
    else:
        _print_selection(selection, file)


def _print_selection(selection: Selection, file: Path) -> None:
    rows = [[name, "kept"] for name in selection.tasks]
    rows += [[name, f"dropped: {reason}"] for name, reason in selection.dropped.items()]
    output.print_table(rows, ("task", "result"))
    marks = [f"({source})" for source in selection.sources if source != "anthropic"]
    by = " ".join([", ".join(selection.models), *marks])
    output.done(f"Kept {len(selection.tasks)} of {len(rows)} tasks in {file}, going by {by}.")
    output.next_step("Next", f"deltadictum eval run --selection {shlex.quote(str(file))} ...")
