"""`deltadictum eval judge`, and `eval audit` with its packets and the overrides that come back."""

import hashlib
import shlex
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import click
from attrs import asdict

from deltadictum_core.api import output
from deltadictum_core.api.extensions import replace_text
from deltadictum_core.api.model import decode_text, parse_document
from deltadictum_core.api.output import examples, json_option
from deltadictum_core.api.system import DDError, count
from deltadictum_eval.judging.judge import Judge, open_questions, packet
from deltadictum_eval.trial.options import (
    EFFORTS,
    PATH,
    POSITIVE,
    Spending,
    results_argument,
    spending_options,
)
from deltadictum_eval.trial.pool import PaidJob, Pool, Progress, budget_after
from deltadictum_eval.trial.records import FailedAttempt, Judgment, Override
from deltadictum_eval.trial.results import (
    REQUIREMENT,
    RESOLVED,
    VERDICT_WORDS,
    Results,
    TrialRun,
    find_results,
    load_runs,
)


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
    runs = sorted(load_runs(found), key=packet_name)
    paid: list[Judgment | FailedAttempt] = [run.judgment for run in runs if run.judgment]
    paid += [
        each for results in found for each in results.read(FailedAttempt) if each.stage == "judge"
    ]
    jobs = [
        PaidJob(packet_name(run), run.results, partial(judge.judge, run))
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
        applied = apply_overrides(runs, file)
        if as_json:
            output.print_json({"applied": applied})
        else:
            output.done(f"Recorded {count(applied, 'new override')} beside the originals.")
        return
    packets, overrides = write_packets(runs, out, sample), out / OVERRIDES
    if as_json:
        output.print_json({"packets": packets, "overrides": overrides})
        return
    output.done(f"Wrote {count(len(packets), 'packet')} to {out}.")
    command = ["deltadictum", "eval", "audit", *map(str, folders), "--apply", str(overrides)]
    output.next_step(f"Note what is wrong in {overrides}, then", shlex.join(command))


OVERRIDES = "overrides.toml"
_TEMPLATE = """\
# One table for each verdict that is wrong. The original stays on record beside it.
#
# [[override]]
# packet = "0123456789ab"   # the packet's file name
# question = "tested"       # a key under Verdicts in the packet
# met = false
# reason = "The new test never calls the function that changed."
"""
_FIELDS = {"packet": str, "question": str, "met": bool, "reason": str}


def packet_name(run: TrialRun) -> str:
    return hashlib.sha256(run.row.id.encode()).hexdigest()[:12]


def write_packets(runs: Sequence[TrialRun], folder: Path, sample: int | None) -> list[Path]:
    """Write packets in the order of their hashed names, so that file times give nothing away."""
    files = []
    for run in sorted(runs, key=packet_name)[:sample]:
        name = packet_name(run)
        files.append(folder / f"{name}.md")
        replace_text(files[-1], f"# Packet {name}\n\n{packet(run)}\n{_verdicts(run)}")
    if not (folder / OVERRIDES).exists():
        replace_text(folder / OVERRIDES, _TEMPLATE)
    return files


def _verdicts(run: TrialRun) -> str:
    # A check's output is left out: it could name what a condition put in the clone.
    notes = {REQUIREMENT + name: f"By a check of: {t}" for name, t in run.task.requirements.items()}
    notes |= dict.fromkeys(open_questions(run), "")
    notes[RESOLVED] = "By the hidden check, the tests and lint."
    if run.judgment:
        notes |= {key: ruling.reason for key, ruling in run.judgment.rulings.items()}
    lines = [
        f"- `{key}`: {VERDICT_WORDS[met]}. {' '.join(notes.get(key, '').split())}".rstrip()
        for key, met in _questions(run).items()
    ]
    return "## Verdicts\n\n" + "\n".join(lines) + "\n"


def _questions(run: TrialRun) -> dict[str, bool | None]:
    return run.original_verdicts() | {
        key: None for key in open_questions(run) if key not in run.original_verdicts()
    }


def apply_overrides(runs: Sequence[TrialRun], file: Path) -> int:
    """Record the file's overrides, all or none, and say how many are new."""
    document = parse_document(decode_text(file.read_bytes(), file.name), file.name)
    entries = document.get("override", []) if isinstance(document, dict) else None
    if not isinstance(entries, list) or set(document) - {"override"}:
        raise DDError(f"{file} must hold [[override]] tables and nothing else.")
    by_name = {packet_name(run): run for run in runs}
    wanted = {}
    for number, entry in enumerate(entries, 1):
        run, override = _read_override(entry, by_name, f"{file}, override {number}")
        wanted[override.row, override.question] = run, override
    new = [(run, o) for run, o in wanted.values() if run.overrides.get(o.question) != o]
    for run, override in new:
        run.results.append(override)
    return len(new)


def _read_override(
    entry: object, runs: dict[str, TrialRun], where: str
) -> tuple[TrialRun, Override]:
    given = entry if isinstance(entry, dict) else {}
    for key, kind in _FIELDS.items():
        if not isinstance(given.get(key), kind) or not str(given[key]).strip():
            needed = "true or false" if kind is bool else "some text"
            raise DDError(f"{where}: set `{key}` to {needed}. Nothing was applied.")
    run = runs.get(given["packet"].removesuffix(".md"))
    if run is None:
        raise DDError(f"{where}: there is no packet {given['packet']}. Nothing was applied.")
    question, originals = given["question"], _questions(run)
    if question not in originals:
        raise DDError(f"{where}: `question` is one of {', '.join(originals)}. Nothing was applied.")
    return run, Override(run.row.id, question, originals[question], given["met"], given["reason"])
