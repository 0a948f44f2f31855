"""Timing whole processes, interleaved so that a busy machine slows all of them alike."""

import json
import random
import shlex
import shutil
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

from attrs import frozen

from deltadictum_core.errors import DDError
from deltadictum_core.system import WINDOWS, stamp
from deltadictum_hooks.bench.cases import CASES, FIRING_TITLE, Case, project_files
from deltadictum_hooks.install import probe
from deltadictum_hooks.install.launcher import cli_command
from deltadictum_hooks.install.scratch import Scratch, scratch_project

_WARM_UP_ROUNDS = 2
_COMPILE_ROUNDS = 3
# A child's peak starts at its parent's size, so the parent must be no more than a bare Python.
_PEAK_MEMORY = (
    "import posix,sys;pid=posix.posix_spawn(sys.argv[1],sys.argv[1:],posix.environ);"
    "print(posix.wait4(pid,0)[2].ru_maxrss,file=sys.stderr)"
)


@frozen
class HookTime:
    case: str
    memories: int
    median_ms: float
    to_python: float
    to_node: float | None
    to_smallest_store: float
    peak_mb: float | None


@frozen
class HookTimes:
    rounds: int
    python_ms: float
    node_ms: float | None
    cases: list[HookTime]


@frozen
class CompileTimes:
    """Of the whole `deltadictum compile` process."""

    memories: int
    fresh_ms: float
    unchanged_ms: float
    unchanged_wrote_files: bool


def time_hooks(sizes: Sequence[int], rounds: int) -> HookTimes:
    with ExitStack() as stack:
        projects = {n: stack.enter_context(scratch_project(project_files(n))) for n in sizes}
        for project in projects.values():
            _compile(project.root)
        calls = {(case, n): partial(_call, projects[n], case) for case in CASES for n in sizes}
        jobs: dict[object, Callable[[], float]] = {**_baselines(projects[sizes[0]].root)}
        jobs.update(calls.items())
        medians = _interleave(jobs, rounds)
        python, node = medians["python"], medians.get("node")
        cases = [
            HookTime(
                case=case.name,
                memories=size,
                median_ms=(ms := medians[case, size]),
                to_python=ms / python,
                to_node=ms / node if node else None,
                to_smallest_store=ms / medians[case, min(sizes)],
                peak_mb=_peak_mb(projects[size], case),
            )
            for case, size in calls
        ]
    return HookTimes(rounds, python, node, cases)


def time_compiling(memories: int) -> CompileTimes:
    fresh, unchanged, wrote = [], [], False
    with scratch_project(project_files(memories)) as project:
        local = project.root / ".dd/local"
        for _ in range(_COMPILE_ROUNDS):
            shutil.rmtree(local, ignore_errors=True)
            fresh.append(_compile(project.root))
            before = _stamps(local)
            unchanged.append(_compile(project.root))
            wrote |= _stamps(local) != before
    return CompileTimes(memories, median(fresh), median(unchanged), wrote)


def _baselines(root: Path) -> dict[object, Callable[[], float]]:
    """Started through the shell and given their input, as the hook is."""
    programs = {"python": [Path(sys.executable).as_posix(), "-I", "-S", "-c", "pass"]}
    if node := shutil.which("node"):
        programs["node"] = [Path(node).as_posix(), "-e", "0"]
    return {
        name: partial(_time_command, f"exec {shlex.join(argv)}", root)
        for name, argv in programs.items()
    }


def _interleave(jobs: dict[object, Callable[[], float]], rounds: int) -> dict[object, float]:
    samples: dict[object, list[float]] = {key: [] for key in jobs}
    chance = random.Random(0)
    for _ in range(_WARM_UP_ROUNDS + rounds):
        for key in chance.sample(list(jobs), len(jobs)):
            samples[key].append(jobs[key]())
    return {key: median(times[_WARM_UP_ROUNDS:]) for key, times in samples.items()}


def _call(project: Scratch, case: Case) -> float:
    return sum(_hook(project, case, event) for event in case.events)


def _hook(project: Scratch, case: Case, event: str) -> float:
    argv = probe.in_shell(project.command(event))
    elapsed, done = _run(argv, project.root, _payload(project, case, event))
    said = probe.read_answer(done.stdout).for_agent
    as_expected = FIRING_TITLE in said if case.fires else not said
    # A hook that fails is silent too, and would pass for a quick one.
    if not as_expected or (project.root / ".dd/local/hook.log").exists():
        raise DDError(f'The hook failed or answered wrongly in "{case.name}": {said!r}.')
    return elapsed


def _payload(project: Scratch, case: Case, event: str) -> bytes:
    """Before a call, of a new session each time, which has yet to get any memory."""
    sent = probe.payload(
        project.root,
        str(uuid.uuid4()) if event == "PreToolUse" else "bench",
        event,
        tool_name=case.tool,
        tool_input=case.tool_input(project.root),
        tool_use_id="toolu_bench",
        **({"tool_response": {"stdout": case.output}} if event == "PostToolUse" else {}),
    )
    return json.dumps(sent).encode()


def _peak_mb(project: Scratch, case: Case) -> float | None:
    if WINDOWS or len(case.events) > 1:
        return None
    hook = probe.in_shell(project.command(case.events[0]))
    argv = [sys.executable, "-I", "-S", "-c", _PEAK_MEMORY, *hook]
    _, done = _run(argv, project.root, _payload(project, case, case.events[0]))
    return int(done.stderr) * (1 if sys.platform == "darwin" else 1024) / 1e6


def _compile(root: Path) -> float:
    return _time_command(f"exec {cli_command()} compile", root)


def _stamps(folder: Path) -> set[str]:
    return {stamp(str(f)) for f in folder.rglob("*") if f.is_file() and f.stat().st_size}


def _time_command(command: str, root: Path) -> float:
    return _run(probe.in_shell(command), root, b"{}")[0]


def _run(
    argv: list[str], root: Path, sent: bytes
) -> tuple[float, subprocess.CompletedProcess[bytes]]:
    # NODE_EXTRA_CA_CERTS or NODE_OPTIONS would slow Node's start, and so flatter the hook.
    env = {k: v for k, v in probe.hook_environment().items() if not k.startswith("NODE_")}
    start = time.perf_counter()
    done = subprocess.run(argv, input=sent, cwd=root, env=env, capture_output=True, check=False)
    elapsed = (time.perf_counter() - start) * 1000
    if done.returncode:
        raise DDError(f"A timed command exited with status {done.returncode}: {done.stderr!r}.")
    return elapsed, done
