"""`deltadictum eval prove`."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
from attrs import asdict

from deltadictum_core.api import output
from deltadictum_core.api.output import examples, json_option, require_git
from deltadictum_core.api.system import count
from deltadictum_eval.prove.proof import Proof, prove
from deltadictum_eval.suite.loading import load_suite
from deltadictum_eval.suite.model import Task
from deltadictum_eval.suite.options import suite_option, task_option


@click.command(
    "prove", epilog=examples("eval prove", "eval prove --suite dd-suite --task example --json")
)
@click.argument("folder", required=False, type=click.Path(path_type=Path), metavar="[SUITE]")
@suite_option
@task_option
@click.option(
    "--concurrency",
    type=click.IntRange(min=1),
    metavar="N",
    help="Tasks to prove at once. Default: one a processor, up to 8.",
)
@json_option
def prove_command(
    folder: Path | None,
    suite_path: Path | None,
    task_ids: tuple[str, ...],
    concurrency: int | None,
    as_json: bool,
) -> None:
    """Show that each task's check tells right from wrong.

    It must fail on an untouched clone, pass the correct overlay and catch the naive one. Exits 1
    if any task is not proved. This runs the suite's own commands: read a suite before you use it.
    """
    if folder and suite_path:
        raise click.UsageError("Name the suite once: as an argument or with --suite.")
    tasks = load_suite(folder or suite_path).select(task_ids)
    require_git()
    proofs = _prove_all(tasks, concurrency or min(os.cpu_count() or 1, 8))
    if as_json:
        output.print_json([asdict(proof) for proof in proofs])
    else:
        _print(proofs)
    if not all(proof.proved for proof in proofs):
        raise click.exceptions.Exit(1)


def _prove_all(tasks: Sequence[Task], concurrency: int) -> list[Proof]:
    proofs = []
    with output.progress("Proving", len(tasks)) as advance, ThreadPoolExecutor(concurrency) as pool:
        for proof in pool.map(prove, tasks):
            proofs.append(proof)
            advance()
    return proofs


def _print(proofs: list[Proof]) -> None:
    output.print_table(list(map(_row, proofs)), ("task", "kind", "result", "situation"))
    for proof in proofs:
        for problem in proof.problems:
            first, *rest = problem.splitlines()
            output.say("\n", (f"{proof.task}: ", "bold red"), first)
            for line in rest:
                output.say(f"    {line}")
        for warning in proof.warnings:
            output.warn(f"{proof.task}: {warning}")
    proved = sum(proof.proved for proof in proofs)
    output.say(f"\n{proved} of {count(len(proofs), 'task')} proved.")


def _row(proof: Proof) -> list[output.Part]:
    result = ("proved", "green") if proof.proved else ("NOT PROVED", "bold red")
    return [proof.task, "control" if proof.control else "memory", result, proof.situation]
