"""Which runs a trial has, in what order, and whether a folder's trial may be carried on."""

import hashlib
from collections.abc import Iterable, Sequence

from attrs import fields, frozen

from deltadictum_core.api.model import Memory
from deltadictum_core.api.system import DDError
from deltadictum_eval.suite.hashing import task_hash
from deltadictum_eval.suite.model import Task
from deltadictum_eval.suite.placebo import placebo_memories
from deltadictum_eval.trial.records import TaskCard, Trial, run_name


@frozen
class PlannedRun:
    task: str
    condition: str
    repetition: int

    @property
    def name(self) -> str:
        return run_name(self.task, self.condition, self.repetition)


def planned_runs(trial: Trial) -> list[PlannedRun]:
    """This shard's runs, in order.

    A task's conditions run together on one machine, so that they meet the same load and a trial
    that stops early still has whole pairs.
    """
    blocks = [
        (task, repetition)
        for repetition in range(1, trial.repetitions + 1)
        for task in _shuffled(trial.tasks, f"{trial.seed} {repetition}")
    ]
    index, shards = trial.shard
    return [
        PlannedRun(task, condition, repetition)
        for task, repetition in blocks[index - 1 :: shards]
        for condition in _shuffled(trial.conditions, f"{trial.seed} {repetition} {task}")
    ]


def _shuffled(names: Iterable[str], seed: str) -> list[str]:
    """The names ordered by hash, so that shards agree whatever their versions of Python."""
    return sorted(names, key=lambda name: hashlib.sha256(f"{seed} {name}".encode()).digest())


def card_of(task: Task) -> TaskCard:
    requirements = {str(number): str(it.text) for number, it in enumerate(task.requirements, 1)}
    return TaskCard(task_hash(task), task.prompt, task.situation, task.control, requirements)


def topics(tasks: Sequence[Task]) -> tuple[str, ...]:
    real = [memory for task in tasks for memory in task.project.memories]
    return tuple(sorted({memory.topic for memory in real + _placebos(tasks)}))


def placebo_texts(tasks: Sequence[Task]) -> tuple[str, ...]:
    texts = [text for each in _placebos(tasks) for text in (each.title, *each.body.split(". "))]
    return tuple(sorted({text.rstrip(".") for text in texts}))


def _placebos(tasks: Sequence[Task]) -> list[Memory]:
    return [each for task in tasks for each in placebo_memories(task.project.memories).values()]


def require_same(started: Trial, wanted: Trial) -> None:
    """The suite may have moved, since its tasks are compared by their hashes."""
    changes = [
        _change(name, getattr(started, name), getattr(wanted, name))
        for name in (field.name for field in fields(Trial))
        if name not in ("suite", "topics", "placebo_texts")
        and getattr(started, name) != getattr(wanted, name)
    ]
    if changes:
        raise DDError(
            f"This trial was started with other settings ({'; '.join(changes)}): "
            "resume it with its own, or name a new --out folder."
        )


def _change(name: str, old: object, new: object) -> str:
    if isinstance(old, dict) and isinstance(new, dict):
        differing = sorted(key for key in old | new if old.get(key) != new.get(key))
        more = " ..." if len(differing) > 5 else ""
        return f"{name} changed: {', '.join(differing[:5])}{more}"
    return f"{name} was {old}, not {new}"
