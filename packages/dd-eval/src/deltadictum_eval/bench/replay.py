"""How many events a second the whole `eval replay` process plays."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from deltadictum_core.api.extensions import Json
from deltadictum_core.api.system import DDError
from deltadictum_eval.bench.cases import EDIT, PROMPT, Case, project_files
from deltadictum_eval.bench.figures import Figure
from deltadictum_eval.bench.payloads import claude_code_call
from deltadictum_eval.bench.timing import Cost, run_timed
from deltadictum_hooks.install.launcher import cli_command
from deltadictum_hooks.install.scratch import scratch_project

_MEMORIES, _CALLS_A_SESSION, _EVENTS_A_SECOND = 1000, 100, 5000
_CODE = f"def total_of(lines, prices):\n    {EDIT[0]}\n\n" * 20
# A command, and the events that it makes.
_COMMANDS = (
    ("cat {file}", 1),
    ("sed -n '10,80p' {file}", 1),
    ("grep -rn 'load_token{number}' src/shop | head -20", 1),
    ("sed -i 's/total_{number}/sum_{number}/' {file}", 2),
    ("python -m pytest tests/test_{number}.py -q 2>&1 | tail -5", 1),
    ("git status --short && git diff --stat", 1),
    (f"cat > repro_{{number}}.py <<'EOF'\n{_CODE}EOF", 2),
)


def replay_figures(events: int, rounds: int) -> Iterator[Figure]:
    with scratch_project(project_files(_MEMORIES)) as project:
        for number, calls in enumerate(_sessions(events, with_tools=True)):
            project.write({f"transcripts/{number}.jsonl": _lines(_entries(project.root, calls))})
        runs = ([call.argument for call in calls] for calls in _sessions(events, with_tools=False))
        project.write({"commands/runs.jsonl": _lines({"commands": it} for it in runs)})
        for case, folder in (("transcripts", "transcripts"), ("command lists", "commands")):
            samples = [_replay(project.root, folder, events) for _ in range(rounds)]
            played, ms = samples[0][0], median(cost.wall_ms for _, cost in samples)
            yield Figure("replay", case, "events", played)
            yield Figure("replay", case, "ms", ms)
            yield Figure("replay", case, "cpu ms", median(cost.cpu_ms for _, cost in samples))
            rate = played / ms * 1000
            yield Figure("replay", case, "events a second", rate, at_least=_EVENTS_A_SECOND)


def _replay(root: Path, folder: str, events: int) -> tuple[int, Cost]:
    cost, done = run_timed(f"exec {cli_command()} eval replay --json {folder}", root)
    report = json.loads(done.stdout)
    # One that passed over its input, or matched nothing, would look quick.
    if report["events"] < events or not report["tokens"]["total"]:
        raise DDError(f"Replay played {report['events']} of {events} events, or delivered nothing.")
    return report["events"], cost


def _sessions(events: int, *, with_tools: bool) -> Iterator[list[Case]]:
    chance = random.Random(0)
    while events > 0:
        calls = [Case("", "run", "cat src/billing/invoice.py")]
        while events > 0 and len(calls) < _CALLS_A_SESSION:
            call, made = _call(chance, with_tools)
            calls.append(call)
            events -= made
        yield calls


def _call(chance: random.Random, with_tools: bool) -> tuple[Case, int]:
    number = chance.randrange(_MEMORIES)
    file = f"src/{chance.choice(['shop', 'billing', 'api'])}/token{number}.py"
    if with_tools and chance.random() < 0.6:
        return Case("", "read" if chance.random() < 0.6 else "edit", file), 1
    command, events = chance.choice(_COMMANDS)
    return Case("", "run", command.format(file=file, number=number)), events


def _entries(root: Path, calls: list[Case]) -> Iterator[Json]:
    """As Claude Code keeps them: a call, then its output twice over."""
    common = {"cwd": str(root), "isSidechain": False, "sessionId": "bench"}
    yield common | {"type": "user", "message": {"content": PROMPT}}
    for number, call in enumerate(calls):
        id, (tool, given) = f"toolu_{number}", claude_code_call(root, call)
        use = {"type": "tool_use", "id": id, "name": tool, "input": given}
        result = {"type": "tool_result", "tool_use_id": id, "content": _CODE}
        reply = {"type": "assistant", "message": {"id": f"msg_{number}", "content": [use]}}
        output = {"message": {"content": [result]}, "toolUseResult": {"stdout": _CODE}}
        yield common | reply | {"uuid": f"call-{number}"}
        yield common | output | {"type": "user", "uuid": f"result-{number}"}


def _lines(entries: Iterator[Json]) -> str:
    return "".join(f"{json.dumps(entry)}\n" for entry in entries)
