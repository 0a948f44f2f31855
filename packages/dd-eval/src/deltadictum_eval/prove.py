"""`deltadictum eval prove`: trying a task's check on an untouched clone and on each overlay."""

import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
from attrs import asdict, frozen

from deltadictum_core.api import output
from deltadictum_core.api.events import Call, Event, Outcome, failure_events, prompt_events
from deltadictum_core.api.index import match
from deltadictum_core.api.model import live_memories
from deltadictum_core.api.output import examples, json_option, require_git
from deltadictum_core.api.shell import read_command
from deltadictum_core.api.store import index_of
from deltadictum_core.api.system import DDError, count, relative
from deltadictum_eval.suite.hashing import task_hash
from deltadictum_eval.suite.loading import load_suite
from deltadictum_eval.suite.model import Overlay, Task
from deltadictum_eval.suite.options import suite_option, task_option
from deltadictum_eval.trial.records import RunOutcome
from deltadictum_eval.workspace.clone import fresh_clone
from deltadictum_eval.workspace.leaks import files_repeating, without_knowledge
from deltadictum_eval.workspace.overlay import apply_overlay, changed_in_commit, commands_of
from deltadictum_eval.workspace.verdict import (
    Work,
    baseline_of,
    decide,
    hidden_check_failures,
)


@frozen(kw_only=True)
class Proof:
    """The result of proving a task. Each of the three trials is None if it was not made."""

    task: str
    situation: str
    proved: bool
    project: str
    control: bool
    hash: str
    fails_untouched: bool | None = None
    passes_correct: bool | None = None
    catches_naive: bool | None = None
    problems: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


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


def prove(task: Task) -> Proof:
    found: dict[str, list[str]] = {}
    broken, warnings = [], []
    digest, task = task_hash(task), without_knowledge(task)
    try:
        found["fails_untouched"] = list(_untouched_problems(task))
        found["passes_correct"] = list(_correct_problems(task))
        if task.naive:
            found["catches_naive"] = list(_naive_problems(task, task.naive))
        warnings = list(_warnings(task))
    except DDError as error:
        broken.append(str(error))
    problems = (*(problem for trial in found.values() for problem in trial), *broken)
    return Proof(
        task=task.id,
        situation=task.situation,
        proved=not problems,
        project=task.project.name,
        control=task.control,
        hash=digest,
        problems=problems,
        warnings=tuple(warnings),
        **{trial: not faults for trial, faults in found.items()},
    )


def verdict_on(overlay: Overlay, task: Task) -> RunOutcome:
    with fresh_clone(task.project) as clone:
        apply_overlay(overlay, clone, task.project)
        return decide(task, clone, overlay.answer, commands_of(overlay))


def _untouched_problems(task: Task) -> Iterator[str]:
    if not hidden_check_failures(task, Work(baseline_of(task.project).clone)):
        yield "The check passes on an untouched clone."


def _correct_problems(task: Task) -> Iterator[str]:
    verdict = verdict_on(task.correct, task)
    yield from _faults(verdict, "correct", ("check", "memory_check", "lint"))
    for requirement, met in zip(task.requirements, verdict.requirements.values(), strict=True):
        if requirement.check and not met:
            yield f"The correct overlay misses a requirement: {requirement.text}"


def _naive_problems(task: Task, naive: Overlay) -> Iterator[str]:
    verdict = verdict_on(naive, task)
    if verdict.check:
        yield "The check does not catch the naive overlay."
    # One that fails for any other reason shows nothing about the memory.
    yield from _faults(verdict, "naive", ("check", "lint") if task.memory_check else ("lint",))


def _faults(verdict: RunOutcome, overlay: str, parts: tuple[str, ...]) -> Iterator[str]:
    for part in parts:
        if part in verdict.reasons:
            yield f"The {overlay} overlay fails `{part}`:\n{verdict.reasons[part]}"
    if verdict.failed_tests:
        yield f"The {overlay} overlay breaks the suite: {', '.join(verdict.failed_tests)}"


def _warnings(task: Task) -> Iterator[str]:
    baseline, reached = baseline_of(task.project), reached_memories(task)
    for topic in task.key_memories:
        if topic not in reached.values():
            yield f"Neither the prompt nor an overlay would fire the key memory {topic}."
    yield from _leaks(task, baseline.clone)
    yield from (
        f"{id} should stay away, but fires." for id in task.absent_memories if id in reached
    )
    if not task.control and not task.naive:
        yield "With no naive overlay, nothing shows that the task needs its memories."
    if task.project.lint and not baseline.lint_passes:
        yield "Lint fails on an untouched clone, so it does not count."
    if baseline.failed_tests:
        yield f"These fail on an untouched clone: {', '.join(sorted(baseline.failed_tests))}"


def _leaks(task: Task, clone: Path) -> Iterator[str]:
    """A task on a guide may name no key memory, and then any could be the one that it needs."""
    kind, named = "key memory" if task.key_memories else "memory", set[str]()
    for memory in live_memories(task.project.memories):
        if memory.topic in task.key_memories or not (task.key_memories or task.control):
            files = [name for name in files_repeating(clone, memory) if name not in named]
            named.update(files)
            if files:
                yield (
                    f"{', '.join(files[:3])} has text of the {kind} {memory.topic}, so even `none` "
                    "can read it: add the file to `hide` or to `guide`."
                )


def reached_memories(task: Task, *overlays: Overlay) -> dict[str, str]:
    """The topics, by id, that the prompt and `overlays` fire.

    The default is the task's own overlays.
    """
    clone = baseline_of(task.project).clone
    root = clone.as_posix()
    events = prompt_events(task.prompt, root)
    for overlay in overlays or filter(None, (task.correct, task.naive)):
        events += _file_events(overlay, task, clone)
        events += [event for line in commands_of(overlay) for event in read_command(line, root)]
        events += _failure_events(overlay, task)
    inside = [event.at(event.path and (relative(event.path, root) or "")) for event in events]
    hits = match(index_of(task.project.memories, clone), inside)
    return {hit.memory.id: hit.memory.topic for hit in hits}


def _failure_events(overlay: Overlay, task: Task) -> Iterator[Event]:
    """The errors that an overlay meets and gets past, as in `build || retry`."""
    triggers = (trigger for memory in task.project.memories for trigger in memory.triggers)
    if not (overlay.run and any("failure" in trigger.on for trigger in triggers)):
        return
    with fresh_clone(task.project) as clone:
        printed = apply_overlay(overlay, clone, task.project)
    commands = commands_of(overlay)[-len(overlay.run) :]
    for command, text in zip(commands, printed, strict=True):
        yield from failure_events(Outcome(Call([], command), 0, text))


def _file_events(overlay: Overlay, task: Task, clone: Path) -> Iterator[Event]:
    texts: list[tuple[str, str]] = [(it.path, f"{it.old}\n{it.new}") for it in overlay.edits]
    texts += [*overlay.files.items(), *((path, "") for path in overlay.delete)]
    texts += [(path, overlay.patch) for path in re.findall(r"(?m)^\+\+\+ b/(.+)", overlay.patch)]
    if overlay.commit:
        texts += [(path, "") for path, _, _ in changed_in_commit(overlay, task.project)]
    for path, text in texts:
        file = clone / path
        if file.exists():
            yield Event("read", file.as_posix())
        yield Event("edit" if file.exists() else "write", file.as_posix(), text)
