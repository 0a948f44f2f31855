"""Timing a whole process, and a table of the figures beside their targets."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from attrs import frozen

from deltadictum_core.api import output
from deltadictum_core.api.system import DDError, count
from deltadictum_hooks.api import (
    cli_command,
    hook_environment,
    in_shell,
)


@frozen
class Figure:
    part: str
    case: str
    measure: str
    value: float
    at_most: float | None = None
    at_least: float | None = None

    @property
    def met(self) -> bool | None:
        """Whether the figure meets its target; None if it has none."""
        if self.at_most is not None:
            return self.value <= self.at_most
        return None if self.at_least is None else self.value >= self.at_least


def print_figures(figures: Sequence[Figure]) -> None:
    """A table for each part, with a row for each case and a column for each measure."""
    for part in dict.fromkeys(figure.part for figure in figures):
        cells = {(it.case, it.measure): _cell(it) for it in figures if it.part == part}
        cases, measures = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
        rows = [[case, *(cells.get((case, it), "-") for it in measures)] for case in cases]
        output.say()
        output.print_table(rows, [part, *measures])
    verdicts = [figure.met for figure in figures if figure.met is not None]
    missed = "" if all(verdicts) else " A miss is marked !"
    output.say(f"\n{sum(verdicts)} of {count(len(verdicts), 'target')} met.{missed}")


def _cell(figure: Figure) -> output.Part:
    places = 0 if figure.value >= 100 or isinstance(figure.value, int) else 2
    value = f"{figure.value:,.{places}f}"
    if figure.met is None:
        return value
    sign, target = (">=", figure.at_least) if figure.at_most is None else ("<=", figure.at_most)
    text = f"{value} ({sign} {target:,g})"
    return (text, "green") if figure.met else (f"{text} !", "bold red")


@frozen
class Cost:
    """The time of a process and its children. Processor time is steadier on a busy machine."""

    wall_ms: float
    cpu_ms: float


def run_timed(
    command: str | list[str], root: Path, sent: bytes = b"{}"
) -> tuple[Cost, subprocess.CompletedProcess[bytes]]:
    argv = in_shell(command) if isinstance(command, str) else command
    # NODE_EXTRA_CA_CERTS or NODE_OPTIONS would slow Node's start, and so flatter the hook.
    env = {k: v for k, v in hook_environment().items() if not k.startswith("NODE_")}
    cpu, start = _children_seconds(), time.perf_counter()
    done = subprocess.run(argv, input=sent, cwd=root, env=env, capture_output=True, check=False)
    cost = Cost((time.perf_counter() - start) * 1000, (_children_seconds() - cpu) * 1000)
    if done.returncode:
        said = (done.stderr or done.stdout)[:300]
        raise DDError(f"A timed command exited with status {done.returncode}: {said!r}.")
    return cost, done


def wall_ms(command: str, root: Path) -> float:
    return run_timed(command, root)[0].wall_ms


def compile_ms(root: Path) -> float:
    return wall_ms(f"exec {cli_command()} compile", root)


def _children_seconds() -> float:
    """The processor time of finished children, which Windows gives as zero."""
    times = os.times()
    return times.children_user + times.children_system
