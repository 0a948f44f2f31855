"""`deltadictum eval judge` and `deltadictum eval audit`."""

import shlex
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import click
from attrs import asdict

from deltadictum_core.api import output
from deltadictum_core.api.output import examples, json_option
from deltadictum_core.api.system import count
from deltadictum_eval.judging import audit
from deltadictum_eval.judging.judge import Judge
from deltadictum_eval.trial.options import (
    EFFORTS,
    PATH,
    POSITIVE,
    Spending,
    results_argument,
    spending_options,
)
from deltadictum_eval.trial.pool import PaidJob, Pool, Progress, budget_after
from deltadictum_eval.trial.records import FailedAttempt, Judgment
from deltadictum_eval.trial.results import Results, find_results, load_runs


@click.command("judge", epilog=examples("eval judge dd-results --model MODEL --max-cost 10"))
@results_argument
@click.option("--model", required=True, metavar="NAME", help="The judge's model.")
@click.option("--effort", type=EFFORTS, default="medium", help="Default: medium.")
@spending_options
@json_option
def judge_command(
    folders: tuple[Path, ...], model: str, effort: str, as_json: bool, **options: Any
) -> None:
    """Have a model decide the open requirements, and tested, scoped and conventions.

    It has no tools and is never told the condition. Runs that are already judged are skipped.
    RESULTS defaults to dd-results.
    """
    found, spending = find_results(folders), Spending.take(options)
    judge = Judge(spending.claude(), model, effort)
    with ExitStack() as locks:
        for results in found:
            locks.enter_context(results.locked())
        progress = _judge_all(found, judge, spending)
    if as_json:
        output.print_json(asdict(progress))
    progress.require_all("run it again")
    if not as_json:
        output.done(f"{count(progress.done, 'run')} judged, for ${progress.spent:.2f}.")
        output.next_step("Next", shlex.join(["deltadictum", "eval", "report", *map(str, folders)]))


def _judge_all(found: list[Results], judge: Judge, spending: Spending) -> Progress:
    runs = sorted(load_runs(found), key=audit.packet_name)
    paid: list[Judgment | FailedAttempt] = [run.judgment for run in runs if run.judgment]
    paid += [
        each for results in found for each in results.read(FailedAttempt) if each.stage == "judge"
    ]
    jobs = [
        PaidJob(audit.packet_name(run), run.results, partial(judge.judge, run))
        for run in runs
        if run.judgment is None
    ]
    budget = budget_after(spending.max_cost, paid)
    return Pool("judge", spending.concurrency, budget, judge.claude.stop).work(jobs, len(runs))


@click.command(
    "audit",
    epilog=examples(
        "eval audit dd-results --sample 20", "eval audit dd-results --apply dd-audit/overrides.toml"
    ),
)
@results_argument
@click.option("--out", type=PATH, default="dd-audit", metavar="DIR", help="Default: dd-audit.")
@click.option("--sample", type=POSITIVE, metavar="N", help="Only the first N, in hashed order.")
@click.option("--apply", "file", type=PATH, metavar="FILE", help="Record this file's overrides.")
@json_option
def audit_command(
    folders: tuple[Path, ...], out: Path, sample: int | None, file: Path | None, as_json: bool
) -> None:
    """Write blind packets for someone to check the verdicts, or apply their overrides.

    RESULTS defaults to dd-results.
    """
    runs = load_runs(find_results(folders))
    if file:
        applied = audit.apply_overrides(runs, file)
        if as_json:
            output.print_json({"applied": applied})
        else:
            output.done(f"Recorded {count(applied, 'new override')} beside the originals.")
        return
    packets, overrides = audit.write_packets(runs, out, sample), out / audit.OVERRIDES
    if as_json:
        output.print_json({"packets": packets, "overrides": overrides})
        return
    output.done(f"Wrote {count(len(packets), 'packet')} to {out}.")
    command = ["deltadictum", "eval", "audit", *map(str, folders), "--apply", str(overrides)]
    output.next_step(f"Note what is wrong in {overrides}, then", shlex.join(command))
