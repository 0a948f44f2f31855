"""What checks cost: `python -m deltadictum_hooks.bench.checks`."""

import json
import os
import random
import subprocess
import time
import uuid
from collections.abc import Iterator
from statistics import median

import click
from attrs import asdict, frozen

from deltadictum_core.cli import output
from deltadictum_core.cli.options import json_option
from deltadictum_core.errors import DDError
from deltadictum_hooks.bench import checks_project as sample
from deltadictum_hooks.install import probe
from deltadictum_hooks.install.launcher import cli_command
from deltadictum_hooks.install.scratch import Scratch, scratch_project

_CHANGED = 10
_COUNT = click.IntRange(min=1)


@frozen
class Cost:
    """Of a whole process and its children. Processor time is the steadier on a busy machine."""

    wall_ms: float
    cpu_ms: float


Samples = Iterator[tuple[str, Cost]]


@click.command("checks", context_settings={"show_default": True})
@click.option("--files", type=click.IntRange(min=20), default=10_000, help="Files in the project.")
@click.option("--rounds", type=_COUNT, default=15, help="Timed turns.")
@json_option
def checks_command(files: int, rounds: int, as_json: bool) -> None:
    """Time `check --all`, a turn's hooks and a catastrophic pattern, under 100 checks."""
    sources = sample.source_files(files)
    try:
        with output.progress("Measuring"):
            costs = _measure(sources, rounds)
    except DDError as error:
        raise click.ClickException(str(error)) from error
    size = sum(map(len, sources.values()))
    if as_json:
        named = {name: asdict(cost) for name, cost in costs.items()}
        output.print_json({"files": files, "characters": size, "costs": named})
        return
    output.say(f"{files:,} files, {size / 1e6:.0f} MB, 100 checks. Hooks: medians of {rounds}.")
    turn = f"{2 * costs['git status'].wall_ms + 60:.0f}"
    targets = {"check --all": "10000", "prompt": turn, "Stop": turn, "catastrophic pattern": "200"}
    rows = [
        [name, f"{cost.wall_ms:.0f}", f"{cost.cpu_ms:.0f}", targets.get(name, "-")]
        for name, cost in costs.items()
    ]
    output.print_table(rows, ["case", "ms", "cpu ms", "target ms"])


def _measure(sources: dict[str, str], rounds: int) -> dict[str, Cost]:
    with scratch_project(sources | sample.check_files()) as project:
        _run(project, f"exec {cli_command()} compile")
        samples = [_check_all(project)]
        for number in range(rounds):
            samples += _turn(project, sources, random.Random(number))
    samples += _catastrophe(rounds)
    return {
        name: Cost(
            median(cost.wall_ms for each, cost in samples if each == name),
            median(cost.cpu_ms for each, cost in samples if each == name),
        )
        for name, _ in samples
    }


def _check_all(project: Scratch) -> tuple[str, Cost]:
    cost, printed = _run(project, f"exec {cli_command()} check --all")
    _expect("(100 checks)", printed.decode())
    return "check --all", cost


def _turn(project: Scratch, sources: dict[str, str], chance: random.Random) -> Samples:
    session = str(uuid.uuid4())
    changed = chance.sample([name for name in sources if name.endswith(".py")], _CHANGED)
    # Untimed: a git that has just written its index reads every file of that second again.
    time.sleep(1)
    _run(project, "exec git status")
    yield "git status", _run(project, "exec git status")[0]
    yield "prompt", _hook(project, session, "UserPromptSubmit", prompt="Tidy up.")[0]
    project.write({name: sources[name] + "tidy = True\n" for name in changed})
    project.write({changed[0]: sources[changed[0]] + sample.VIOLATION})
    cost, answer = _hook(project, session, "Stop", stop_hook_active=False)
    _expect(changed[0], answer.for_agent)
    yield "Stop", cost
    project.write({name: sources[name] for name in changed})


def _catastrophe(rounds: int) -> Samples:
    """A whole Stop, in which the pattern meets ten files that it would never finish."""
    memory = {".dd/memories/slow.toml": sample.memory_with("bench/slow", sample.SLOW_CHECK)}
    with scratch_project(memory | sample.check_files()) as project:
        _run(project, f"exec {cli_command()} compile")
        for number in range(rounds):
            session = str(uuid.uuid4())
            project.write({f"slow/{n}.py": "" for n in range(_CHANGED)})
            _hook(project, session, "UserPromptSubmit", prompt="Tidy up.")
            text = f"{sample.SLOW_TEXT}{sample.VIOLATION}# {number}\n"
            project.write({f"slow/{n}.py": text for n in range(_CHANGED)})
            cost, answer = _hook(project, session, "Stop", stop_hook_active=False)
            _expect("timed out", answer.for_person)
            _expect("slow/0.py:2", answer.for_agent)
            yield "catastrophic pattern", cost


def _hook(
    project: Scratch, session: str, event: str, **fields: object
) -> tuple[Cost, probe.Answer]:
    sent = json.dumps(probe.payload(project.root, session, event, **fields)).encode()
    cost, printed = _run(project, project.command(event), sent)
    return cost, probe.read_answer(printed)


def _expect(text: str, said: str) -> None:
    """A hook that fails is silent, and would pass for a quick one."""
    if text not in said:
        raise DDError(f"A timed command should have said {text!r}, and said {said[:200]!r}.")


def _run(project: Scratch, command: str, sent: bytes = b"") -> tuple[Cost, bytes]:
    argv, env = probe.in_shell(command), probe.hook_environment()
    cpu, start = _children_seconds(), time.perf_counter()
    done = subprocess.run(
        argv, input=sent, cwd=project.root, env=env, capture_output=True, check=False
    )
    cost = Cost((time.perf_counter() - start) * 1000, (_children_seconds() - cpu) * 1000)
    if done.returncode or done.stderr:
        raise DDError(f"`{command}` failed: {(done.stderr or done.stdout)[:300]!r}.")
    return cost, done.stdout


def _children_seconds() -> float:
    """Zero on Windows, which does not count them."""
    times = os.times()
    return times.children_user + times.children_system


if __name__ == "__main__":
    checks_command()
