"""A results folder: `trial.json`, files of JSON lines that only grow, streams and diffs."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import cattrs
from attrs import frozen
from filelock import FileLock, Timeout

from deltadictum_core.api import local
from deltadictum_core.api.extensions import replace_text
from deltadictum_core.api.system import DDError
from deltadictum_eval.trial.records import (
    FailedAttempt,
    Judgment,
    Override,
    Recheck,
    Row,
    RunOutcome,
    TaskCard,
    Trial,
)

Record = TypeVar("Record", Row, Recheck, Judgment, Override, FailedAttempt)

DEFAULT_FOLDER, SETTINGS = "dd-results", "trial.json"
_FILES: dict[type, str] = {
    Row: "rows.jsonl",
    Recheck: "rechecks.jsonl",
    Judgment: "judgments.jsonl",
    Override: "overrides.jsonl",
    FailedAttempt: "errors.jsonl",
}


@frozen
class Results:
    folder: Path

    def exists(self) -> bool:
        return (self.folder / SETTINGS).is_file()

    def trial(self) -> Trial:
        file = self.folder / SETTINGS
        try:
            return cattrs.structure(json.loads(file.read_bytes()), Trial)
        except (ValueError, TypeError, cattrs.BaseValidationError) as error:
            raise _damaged(file) from error

    def start(self, trial: Trial) -> None:
        replace_text(self.folder / SETTINGS, json.dumps(cattrs.unstructure(trial), indent=2) + "\n")

    def read(self, kind: type[Record]) -> list[Record]:
        """Every whole line. One that a killed process left unfinished was never a record."""
        file = self.folder / _FILES[kind]
        size = file.stat().st_size if file.exists() else 0
        try:
            return [cattrs.structure(line, kind) for line in local.read_rows(str(file), size)]
        except cattrs.BaseValidationError as error:
            raise _damaged(file) from error

    def append(self, record: Row | Recheck | Judgment | Override | FailedAttempt) -> None:
        file = self.folder / _FILES[type(record)]
        local.append_rows(str(file), [cattrs.unstructure(record)], sys.maxsize)

    def stream_file(self, name: str) -> Path:
        return self.folder / "streams" / f"{name}.jsonl"

    def diff_file(self, name: str) -> Path:
        return self.folder / "diffs" / f"{name}.diff"

    def error_file(self, name: str) -> Path:
        return self.folder / "errors" / f"{name}.log"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep a second command from doing the same work. The lock dies with its process."""
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / ".lock").acquire(timeout=0)
        except Timeout:
            raise DDError(f"Another command is writing to {self.folder}: wait for it.") from None
        with lock:
            yield


def find_results(folders: Sequence[Path]) -> list[Results]:
    """Each of `folders`, or the results folders below it, as CI leaves a matrix's artifacts."""
    found: dict[Path, Results] = {}
    for folder in folders or [Path(DEFAULT_FOLDER)]:
        files = sorted(file for depth in range(3) for file in folder.glob("*/" * depth + SETTINGS))
        if not files:
            raise DDError(f"{folder} holds no trial: name the --out folder of `eval run`.")
        found |= {file.resolve(): Results(file.parent) for file in files}
    return list(found.values())


def _damaged(file: Path) -> DDError:
    return DDError(f"{file} is not as `eval` wrote it: restore it, or run the trial again.")


RESOLVED, REQUIREMENT = "resolved", "requirement:"
VERDICT_WORDS = {True: "met", False: "not met", None: "undecided"}


@frozen
class TrialRun:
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
    def outcome(self) -> RunOutcome:
        return self.recheck.outcome if self.recheck else self.row.outcome

    def original_verdicts(self) -> dict[str, bool | None]:
        """The verdict on each question: the checks', or the judge's where no check decided."""
        checked = {REQUIREMENT + name: met for name, met in self.outcome.requirements.items()}
        verdicts = {RESOLVED: self.outcome.resolved, **checked}
        rulings = self.judgment.rulings if self.judgment else {}
        return verdicts | {key: r.met for key, r in rulings.items() if verdicts.get(key) is None}

    def verdicts(self) -> dict[str, bool | None]:
        return self.original_verdicts() | {key: new.met for key, new in self.overrides.items()}


def load_runs(folders: Sequence[Results]) -> list[TrialRun]:
    """Every run once, even if its folder was copied, sorted by name."""
    runs: dict[str, TrialRun] = {}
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


def _runs_of(results: Results) -> list[TrialRun]:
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
        TrialRun(
            results, trial, row, rechecks.get(row.id), judgments.get(row.id), overrides[row.id]
        )
        for row in rows
    ]
