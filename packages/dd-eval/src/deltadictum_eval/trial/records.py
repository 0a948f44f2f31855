"""What a results folder holds. It describes itself: judging and reporting need no suite."""

from typing import Literal

from attrs import Factory, frozen

CONDITIONS = ("none", "doc", "docref", "inline", "rules", "placebo", "dd")
# `inline` runs only when named, so that a command line from before it came costs what it did.
DEFAULT_CONDITIONS = tuple(name for name in CONDITIONS if name != "inline")
QUALITIES = ("tested", "scoped", "conventions")

# Who answered: Anthropic's API; a script; or something else, which DD cannot vouch for.
Source = Literal["anthropic", "scripted", "unverified"]


@frozen
class TaskCard:
    """A task as it was when the trial ran. `requirements` maps each one's name to its text."""

    digest: str
    prompt: str
    situation: str
    control: bool
    requirements: dict[str, str]


@frozen
class Trial:
    """The settings of a trial. `selection` holds the digests that calibration saw.

    `suite` is empty for the shipped one. `topics` and `placebo_texts` are kept out of packets.
    `packages` holds the version of each of DD's packages, and `dd_version` that of core.
    """

    suite: str
    model: str
    effort: str
    conditions: tuple[str, ...]
    repetitions: int
    seed: int
    max_turns: int
    timeout: int
    allowed_tools: tuple[str, ...]
    scripted: bool
    shard: tuple[int, int]
    dd_version: str
    tasks: dict[str, TaskCard]
    selection: dict[str, str]
    topics: tuple[str, ...]
    placebo_texts: tuple[str, ...]
    packages: dict[str, str] = Factory(dict)


@frozen
class RunOutcome:
    """What the checks said. A requirement that only the judge can decide is None.

    `lint` is true as well where there is no lint command, or it fails on an untouched clone.
    `reasons` says why `check`, `memory_check` or `lint` failed.
    """

    resolved: bool
    check: bool
    suite: bool
    lint: bool
    failed_tests: tuple[str, ...]
    requirements: dict[str, bool | None]
    reasons: dict[str, str]


@frozen
class Arrival:
    """When a memory's text first reached the model: after `calls` tool calls."""

    via: Literal["hook", "tool", "rule"]
    calls: int
    before_first_edit: bool


@frozen
class Row:
    """A finished run. `cost` is unknown for one that had to be killed."""

    id: str
    task: str
    condition: str
    repetition: int
    model: str
    effort: str
    source: Source
    harness_version: str
    ended: Literal["completed", "max_turns", "timeout"]
    outcome: RunOutcome
    answer: str
    peak_context: int
    seconds: float
    cost: float | None
    tool_calls: int
    guide_reads: int
    held_calls: int
    refused: tuple[str, ...]
    arrivals: dict[str, Arrival | None]
    other_arrivals: tuple[str, ...]
    hook_tokens: int

    @property
    def name(self) -> str:
        return run_name(self.task, self.condition, self.repetition)


@frozen
class Recheck:
    row: str
    digest: str
    outcome: RunOutcome


@frozen
class Ruling:
    """`met` is None where the question does not apply."""

    met: bool | None
    reason: str


@frozen
class Judgment:
    row: str
    model: str
    source: Source
    cost: float | None
    rulings: dict[str, Ruling]


@frozen
class Override:
    row: str
    question: str
    original: bool | None
    met: bool
    reason: str


@frozen
class FailedAttempt:
    """An attempt that gave no row or judgment. What it cost still counts against the ceiling."""

    stage: Literal["run", "judge"]
    name: str
    error: str
    cost: float


def run_name(task: str, condition: str, repetition: int) -> str:
    return f"{task}--{condition}--{repetition}"
