"""Rows joined with what was later said of them, merged over results folders."""

from collections import defaultdict
from collections.abc import Sequence

from attrs import frozen

from deltadictum_core.api.system import DDError
from deltadictum_eval.trial.records import (
    Judgment,
    Outcome,
    Override,
    Recheck,
    Row,
    TaskCard,
    Trial,
)
from deltadictum_eval.trial.results import Results

RESOLVED, REQUIREMENT = "resolved", "requirement:"
VERDICT_WORDS = {True: "met", False: "not met", None: "undecided"}


@frozen
class Run:
    results: Results
    trial: Trial
    row: Row
    recheck: Recheck | None
    judgment: Judgment | None
    overrides: dict[str, Override]

    @property
    def task(self) -> TaskCard:
        return self.trial.tasks[self.row.task]

    @property
    def outcome(self) -> Outcome:
        return self.recheck.outcome if self.recheck else self.row.outcome

    def original_verdicts(self) -> dict[str, bool | None]:
        """By question: what the checks said, and the judge where they said nothing."""
        checked = {REQUIREMENT + name: met for name, met in self.outcome.requirements.items()}
        verdicts = {RESOLVED: self.outcome.resolved, **checked}
        rulings = self.judgment.rulings if self.judgment else {}
        return verdicts | {key: r.met for key, r in rulings.items() if verdicts.get(key) is None}

    def verdicts(self) -> dict[str, bool | None]:
        return self.original_verdicts() | {key: new.met for key, new in self.overrides.items()}


def load_runs(folders: Sequence[Results]) -> list[Run]:
    """Every run once, though its folder was copied, in an order that the folders' does not set."""
    runs: dict[str, Run] = {}
    digests: dict[str, str] = {}
    for results in folders:
        for run in _runs_of(results):
            if digests.setdefault(run.row.task, run.task.digest) != run.task.digest:
                raise DDError(
                    f"The task {run.row.task} is not the same in {results.folder} as in the "
                    "other folders, so their rows cannot be merged: name them one at a time."
                )
            runs.setdefault(run.row.id, run)
    return sorted(runs.values(), key=lambda run: (run.row.name, run.row.id))


def _runs_of(results: Results) -> list[Run]:
    trial = results.trial()
    rechecks = {recheck.row: recheck for recheck in results.read(Recheck)}
    judgments = {judgment.row: judgment for judgment in results.read(Judgment)}
    overrides: dict[str, dict[str, Override]] = defaultdict(dict)
    for override in results.read(Override):
        overrides[override.row][override.question] = override
    rows = results.read(Row)
    if strays := sorted({row.task for row in rows} - set(trial.tasks)):
        raise DDError(
            f"{results.folder} has rows of another trial ({strays[0]}): keep each trial's rows "
            "in its own folder, and name all the folders."
        )
    return [
        Run(results, trial, row, rechecks.get(row.id), judgments.get(row.id), overrides[row.id])
        for row in rows
    ]
