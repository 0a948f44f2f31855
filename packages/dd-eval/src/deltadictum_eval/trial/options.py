"""The options of the commands that start Claude Code."""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click
from attrs import frozen

from deltadictum_eval.suite.options import suite_option, task_option
from deltadictum_eval.trial.claude import Claude, find_claude

Command = TypeVar("Command", bound=Callable[..., Any])

EFFORTS = click.Choice(["low", "medium", "high", "xhigh", "max"])
POSITIVE = click.IntRange(min=1)
PATH = click.Path(path_type=Path)


@frozen
class Spending:
    """The values of `spending_options`. None of them changes what a run measures."""

    program: str
    allow_api_key: bool
    scripted: bool
    concurrency: int
    max_cost: float | None

    @classmethod
    def take(cls, options: dict[str, Any]) -> "Spending":
        names = ("program", "allow_api_key", "scripted", "concurrency", "max_cost")
        return cls(*(options.pop(name) for name in names))

    def claude(self) -> Claude:
        return find_claude(self.program, allow_api_key=self.allow_api_key, scripted=self.scripted)


def _dollars(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise click.BadParameter("give a number of dollars above 0.")
    return value


def _shard(_: click.Context, __: click.Parameter, value: str | None) -> tuple[int, int] | None:
    if value is None:
        return None
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", value)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter("write I/N with I from 1 to N, as in 2/4.")
    return int(found[1]), int(found[2])


def _all_of(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _number(name: str, help: str) -> Callable[[Any], Any]:
    return click.option(name, type=POSITIVE, metavar="N", help=help)


results_argument = click.argument("folders", nargs=-1, type=PATH, metavar="[RESULTS]...")
shard_option = click.option(
    "--shard", callback=_shard, metavar="I/N", help="Do only the Ith of N parts of the trial."
)
spending_options = _all_of(
    click.option("--concurrency", type=POSITIVE, default=1, metavar="N", help="Sessions at once."),
    click.option(
        "--max-cost",
        type=float,
        callback=_dollars,
        metavar="DOLLARS",
        help="A ceiling, at list prices, that includes earlier sittings.",
    ),
    click.option("--allow-api-key", is_flag=True, help="Go on though tokens will be billed."),
    click.option("--scripted", is_flag=True, help="Record that a script plays the model."),
    click.option(
        "--claude", "program", type=click.Path(), default="claude", help="Claude Code's program."
    ),
)
# None has a default here: what is left out comes from the trial being resumed, if there is one.
trial_options = _all_of(
    suite_option,
    task_option,
    click.option("--model", metavar="NAME", help="The agent's model. A new trial needs one."),
    click.option("--effort", type=EFFORTS, help="Default: medium."),
    _number("--repetitions", "Runs of each task under each condition. Default: 3."),
    click.option("--seed", type=int, metavar="N", help="Sets the order of runs. Default: 0."),
    _number("--max-turns", "The agent's limit of turns. Default: 100."),
    _number("--timeout", "The agent's limit of seconds. Default: 1800."),
    click.option(
        "--allow",
        "allowed_tools",
        multiple=True,
        metavar="RULE",
        help="A permission rule, in place of the default ones. May be repeated.",
    ),
    click.option("--resume", is_flag=True, help="Carry on the trial in the --out folder."),
)
