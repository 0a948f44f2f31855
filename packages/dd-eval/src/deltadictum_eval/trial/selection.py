"""Calibration: the tasks worth paying for, given how the agent does alone."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import cattrs
from attrs import frozen

from deltadictum_core.api.system import DDError
from deltadictum_eval.trial.records import Source
from deltadictum_eval.trial.results import RESOLVED, TrialRun

_MOST_A_SITUATION = 4


@frozen
class Selection:
    """`tasks` maps each task kept to its hash, and `dropped` each of the others to the reason."""

    models: list[str]
    sources: list[Source]
    tasks: dict[str, str]
    dropped: dict[str, str]


def select(runs: Sequence[TrialRun]) -> Selection:
    """Keep every control and, in each situation, the memory tasks that were failed most often."""
    alone = [run for run in runs if run.row.condition == "none"]
    cards = {name: card for run in runs for name, card in run.trial.tasks.items()}
    failures = defaultdict(list)
    for run in alone:
        failures[run.row.task].append(not run.verdicts()[RESOLVED])
    untried = sorted(n for n, card in cards.items() if not card.control and n not in failures)
    if untried or not runs:
        raise DDError(
            f"There is no run of {', '.join(untried[:5]) or 'any task'} under the condition "
            "`none`: finish that trial, or name all its shards."
        )
    kept = {name for name, card in cards.items() if card.control}
    taken: Counter[str] = Counter()
    dropped = {}
    for name in sorted(cards.keys() - kept, key=lambda name: (-fmean(failures[name]), name)):
        if not any(failures[name]):
            dropped[name] = "the agent alone resolved it every time"
        elif taken[cards[name].situation] >= _MOST_A_SITUATION:
            dropped[name] = (
                f"its situation has {_MOST_A_SITUATION} tasks that are as hard or harder"
            )
        else:
            taken[cards[name].situation] += 1
            kept.add(name)
    rechecked = {run.row.task: run.recheck.digest for run in runs if run.recheck}
    return Selection(
        models=sorted({run.row.model for run in alone}),
        sources=sorted({run.row.source for run in alone}),
        tasks={name: rechecked.get(name, cards[name].digest) for name in sorted(kept)},
        dropped=dropped,
    )


def read_selection(file: Path) -> Selection:
    try:
        selection = cattrs.structure(json.loads(file.read_bytes()), Selection)
    except (ValueError, TypeError, cattrs.BaseValidationError):
        raise DDError(f"{file} is not a selection: `eval calibrate` writes one.") from None
    if not selection.tasks:
        raise DDError(f"{file} keeps no task: add harder tasks, and calibrate again.")
    return selection
