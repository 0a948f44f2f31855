"""What a hundred checks cost: `check --all`, a turn's hooks, and a catastrophic pattern."""

import random
import time
import uuid
from collections.abc import Iterator
from statistics import median

from deltadictum_core.api.system import DDError
from deltadictum_eval.bench import checks_project as sample
from deltadictum_eval.bench.cases import Moment
from deltadictum_eval.bench.figures import Cost, Figure, compile_ms, run_timed
from deltadictum_eval.bench.harness import Harness
from deltadictum_hooks.api import HookOutput, Scratch, cli_command, scratch_project

_CHANGED = 10
_STATUS, _PROMPT, _END, _SLOW = "git status", "prompt", "turn end", "catastrophic pattern"

Samples = Iterator[tuple[str, Cost]]


def check_figures(harness: Harness, files: int, rounds: int) -> Iterator[Figure]:
    sources = sample.source_files(files)
    whole = f"check --all, {files:,} files, {sum(map(len, sources.values())) / 1e6:.0f} MB"
    with scratch_project(sources | sample.check_files(), harness.host) as project:
        compile_ms(project.root)
        samples = [(whole, _check_all(project))]
        for number in range(rounds):
            samples += _turn(harness, project, sources, random.Random(number))
    samples += _catastrophe(harness, rounds)
    costs = {name: [cost for each, cost in samples if each == name] for name, _ in samples}
    turn = round(2 * median(cost.wall_ms for cost in costs[_STATUS]) + 60)
    targets = {whole: max(files, 10_000), _PROMPT: turn, _END: turn, _SLOW: 200}
    for name, own in costs.items():
        yield Figure("checks", name, "ms", median(it.wall_ms for it in own), targets.get(name))
        yield Figure("checks", name, "cpu ms", median(it.cpu_ms for it in own))


def _check_all(project: Scratch) -> Cost:
    cost, printed = _run(project, f"exec {cli_command()} check --all")
    _expect("(100 checks)", printed.decode())
    return cost


def _turn(
    harness: Harness, project: Scratch, sources: dict[str, str], chance: random.Random
) -> Samples:
    session = str(uuid.uuid4())
    changed = chance.sample([name for name in sources if name.endswith(".py")], _CHANGED)
    # Untimed: a git that has just written its index reads every file of that second again.
    time.sleep(1)
    _run(project, "exec git status")
    yield _STATUS, _run(project, "exec git status")[0]
    yield _PROMPT, _hook(harness, project, session, "prompt")[0]
    project.write({name: sources[name] + "tidy = True\n" for name in changed})
    project.write({changed[0]: sources[changed[0]] + sample.VIOLATION})
    cost, answer = _hook(harness, project, session, "turn end")
    _expect(changed[0], answer.for_agent)
    yield _END, cost
    project.write({name: sources[name] for name in changed})


def _catastrophe(harness: Harness, rounds: int) -> Samples:
    """A whole turn's end, in which the pattern meets ten files that it would never finish."""
    memory = {".dd/memories/slow.toml": sample.memory_with("bench/slow", sample.SLOW_CHECK)}
    with scratch_project(memory | sample.check_files(), harness.host) as project:
        compile_ms(project.root)
        for number in range(rounds):
            session = str(uuid.uuid4())
            project.write({f"slow/{n}.py": "" for n in range(_CHANGED)})
            _hook(harness, project, session, "prompt")
            text = f"{sample.SLOW_TEXT}{sample.VIOLATION}# {number}\n"
            project.write({f"slow/{n}.py": text for n in range(_CHANGED)})
            cost, answer = _hook(harness, project, session, "turn end")
            _expect("timed out", answer.for_person)
            _expect("slow/0.py:2", answer.for_agent)
            yield _SLOW, cost


def _hook(
    harness: Harness, project: Scratch, session: str, moment: Moment
) -> tuple[Cost, HookOutput]:
    cost, printed = _run(project, *harness.hook(project, session, moment))
    return cost, harness.read_answer(printed)


def _expect(text: str, said: str) -> None:
    """Raise unless `text` was said: a hook that fails is silent, and would pass for a quick one."""
    if text not in said:
        raise DDError(f"A timed command should have said {text!r}, and said {said[:200]!r}.")


def _run(project: Scratch, command: str, sent: bytes = b"") -> tuple[Cost, bytes]:
    cost, done = run_timed(command, project.root, sent)
    if done.stderr:
        raise DDError(f"`{command}` complained: {done.stderr[:300]!r}.")
    return cost, done.stdout
