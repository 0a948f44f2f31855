"""Timing the commands `compile`, `import` and `eval replay`."""

import json
import random
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from deltadictum_core.api.extensions import Json
from deltadictum_core.api.system import DDError, stamp
from deltadictum_eval.bench.cases import EDIT, PROMPT, Case, project_files
from deltadictum_eval.bench.checks import source_files
from deltadictum_eval.bench.figures import Cost, Figure, compile_ms, run_timed
from deltadictum_eval.bench.harness import claude_code_call
from deltadictum_hooks.api import cli_command, scratch_project

_ROUNDS = 3


def compile_figures(memories: int) -> Iterator[Figure]:
    fresh, unchanged, written = [], [], 0
    with scratch_project(project_files(memories)) as project:
        local = project.root / ".dd/local"
        for _ in range(_ROUNDS):
            shutil.rmtree(local, ignore_errors=True)
            fresh.append(compile_ms(project.root))
            before = _stamps(local)
            unchanged.append(compile_ms(project.root))
            written = max(written, len(_stamps(local) - before))
    # A second for each thousand memories.
    yield Figure("compile", f"fresh, {memories:,}", "ms", median(fresh), max(memories, 1000))
    yield Figure("compile", f"unchanged, {memories:,}", "ms", median(unchanged))
    yield Figure("compile", f"unchanged, {memories:,}", "files written", written, 0)


def _stamps(folder: Path) -> set[str]:
    return {stamp(str(f)) for f in folder.rglob("*") if f.is_file() and f.stat().st_size}


_GLOBS = ("src/api/**", "*.py, *.ts", "src/**/order_{n}.*", "src/web/**/*.{{ts,tsx}}")
_SENTENCE = "Rule {n} keeps each `ledger_{n}` amount in whole cents, and never rounds it twice. "
_MS_FOR_EACH = 10


def import_figures(rules: int) -> Iterator[Figure]:
    files = {".dd/config.json": "{}"} | source_files(rules) | _rule_files(rules)
    with scratch_project(files) as project:
        for case, expected in (("first", "new."), ("again", "no change.")):
            cost, done = run_timed(f"exec {cli_command()} import", project.root)
            if expected.encode() not in done.stdout:
                raise DDError(f"A timed import ended with {done.stdout[-200:]!r}.")
            name = f"{case}, {rules:,} rule files"
            yield Figure("import", name, "ms", cost.wall_ms, max(rules, 1000) * _MS_FOR_EACH)
            yield Figure("import", name, "cpu ms", cost.cpu_ms)


def _rule_files(rules: int) -> dict[str, str]:
    """Rule files of one to eight sections, about 3 KB each on average."""
    chance, files = random.Random(0), {}
    for n in range(rules):
        body = "".join(
            f"## Part {part}\n\n{_SENTENCE.format(n=n) * chance.randint(3, 14)}\n\n"
            for part in range(chance.randint(1, 8))
        )
        front = f"description: Rule {n}\nglobs: {chance.choice(_GLOBS).format(n=n)}"
        files[f".cursor/rules/rule-{n}.mdc"] = f"---\n{front}\n---\n{body}"
    return files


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
    """Transcript lines as Claude Code writes them: a call, then its output twice over."""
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
