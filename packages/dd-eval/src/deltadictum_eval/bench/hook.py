"""Timing whole hook processes, interleaved so that a busy machine slows all of them alike."""

import random
import shlex
import shutil
import sys
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

from deltadictum_core.api.system import WINDOWS, DDError, personal_root
from deltadictum_eval.bench.cases import (
    CASES,
    FIRING_TITLE,
    Case,
    Moment,
    in_four_sources,
    project_files,
)
from deltadictum_eval.bench.checks import one_check_file
from deltadictum_eval.bench.figures import Figure, compile_ms, run_timed, wall_ms
from deltadictum_eval.bench.harness import Harness
from deltadictum_hooks.api import (
    CLAUDE_CODE,
    Scratch,
    in_shell,
    scratch_project,
)

_WARM_UP_ROUNDS = 2
_PYTHON, _NODE = "python -I -S -c pass", "node -e 0"
# Upper bounds by a case's moments: for the smallest store, and for each larger one.
_TARGETS: dict[tuple[Moment, ...], tuple[dict[str, float], dict[str, float]]] = {
    ("before call",): (
        {"x python": 1.5, "x node": 0.6, "peak MB": 20},
        {"x smallest store": 1.15, "peak MB": 20},
    ),
    ("after call",): ({"x python": 2.5}, {"x python": 2.5}),
}
_TEAM_TARGET = 1.6
# A child's peak starts at its parent's size, so the parent must be no more than a bare Python.
_PEAK_MEMORY = (
    "import posix,sys;pid=posix.posix_spawn(sys.argv[1],sys.argv[1:],posix.environ);"
    "print(posix.wait4(pid,0)[2].ru_maxrss,file=sys.stderr)"
)

_Jobs = dict[object, Callable[[], float]]


def hook_figures(
    harness: Harness,
    sizes: Sequence[int],
    rounds: int,
    *,
    team: bool = False,
    sources: bool = False,
    file_checks: bool = False,
) -> Iterator[Figure]:
    """`sizes` are numbers of memories, smallest first. `team` times hooks that are committed.

    With `sources`, the memories come from a package, the project, a pack and a person.
    With `file_checks` the store also has a check, so the hook records who changes files.
    """
    with ExitStack() as stack:
        projects = {size: _project(stack, harness, size, team, sources) for size in sizes}
        for project in projects.values():
            project.write(one_check_file() if file_checks else {})
            compile_ms(project.root)
            _prompt(harness, project)
        cases = [case for case in CASES if harness.moments(projects[sizes[0]], case)]
        calls = [(case, size) for case in cases for size in sizes]
        baselines = _baselines(projects[sizes[0]].root)
        jobs: _Jobs = {(it, n): partial(_call, harness, projects[n], it) for it, n in calls}
        medians = _interleave(baselines | jobs, rounds)
        yield from (Figure("baseline", str(name), "ms", medians[name]) for name in baselines)
        for case, size in calls:
            peak = _peak_mb(harness, projects[size], case)
            targets = _targets(harness, case, is_smallest=size == sizes[0], team=team or sources)
            yield from _case_figures(case, size, sizes[0], medians, peak, targets)


def _project(stack: ExitStack, harness: Harness, size: int, team: bool, sources: bool) -> Scratch:
    """Projects that are open together share one person, whose memories the last one writes."""
    files = in_four_sources(project_files(size), "~") if sources else project_files(size)
    shared = {path: text for path, text in files.items() if not path.startswith("~")}
    project = stack.enter_context(scratch_project(shared, harness.host, team=team))
    personal = f"{personal_root()}/memories"
    project.write({personal + path[1:]: text for path, text in files.items() if path not in shared})
    return project


def _prompt(harness: Harness, project: Scratch) -> None:
    command, sent = harness.hook(project, "bench", "prompt")
    run_timed(command, project.root, sent)


def _targets(harness: Harness, case: Case, *, is_smallest: bool, team: bool) -> dict[str, float]:
    if case.claude_code_target and harness.host is CLAUDE_CODE:
        return {"x python": case.claude_code_target}
    for_smallest, for_larger = _TARGETS.get(case.moments, ({}, {}))
    if team and is_smallest and case.moments == ("before call",):
        return for_smallest | {"x python": _TEAM_TARGET}
    return for_smallest if is_smallest else for_larger


def _case_figures(
    case: Case,
    size: int,
    smallest: int,
    medians: dict[object, float],
    peak: float | None,
    targets: dict[str, float],
) -> Iterator[Figure]:
    ms = medians[case, size]
    values = {
        "ms": ms,
        "x python": ms / medians[_PYTHON],
        "x node": ms / medians[_NODE] if _NODE in medians else None,
        "x smallest store": ms / medians[case, smallest] if size > smallest else None,
        "peak MB": peak,
    }
    for measure, value in values.items():
        if value is not None:
            yield Figure("hook", f"{case.name}, {size:,}", measure, value, targets.get(measure))


def _baselines(root: Path) -> _Jobs:
    """Bare Python and Node, started through the shell and given input as the hook is."""
    programs = {_PYTHON: [Path(sys.executable).as_posix(), "-I", "-S", "-c", "pass"]}
    if node := shutil.which("node"):
        programs[_NODE] = [Path(node).as_posix(), "-e", "0"]
    return {
        name: partial(wall_ms, f"exec {shlex.join(argv)}", root) for name, argv in programs.items()
    }


def _interleave(jobs: _Jobs, rounds: int) -> dict[object, float]:
    samples: dict[object, list[float]] = {key: [] for key in jobs}
    chance = random.Random(0)
    for _ in range(_WARM_UP_ROUNDS + rounds):
        for key in chance.sample(list(jobs), len(jobs)):
            samples[key].append(jobs[key]())
    return {key: median(times[_WARM_UP_ROUNDS:]) for key, times in samples.items()}


def _call(harness: Harness, project: Scratch, case: Case) -> float:
    return sum(_hook(harness, project, case, moment) for moment in harness.moments(project, case))


def _hook(harness: Harness, project: Scratch, case: Case, moment: Moment) -> float:
    session = _session(case)
    command, sent = harness.hook(project, session, moment, case)
    cost, done = run_timed(command, project.root, sent)
    said = harness.read_answer(done.stdout).for_agent
    for queue in project.root.glob(f".dd/local/sessions/{session}/carried-*"):
        said += queue.read_text("utf-8")  # What the harness hears only after the call.
    as_expected = FIRING_TITLE in said if case.fires else not said
    # A hook that fails is silent too, and would pass for a quick one.
    if not as_expected or (project.root / ".dd/local/hook.log").exists():
        raise DDError(f'The hook failed or answered wrongly in "{case.name}": {said!r}.')
    return cost.wall_ms


def _session(case: Case) -> str:
    """A session's id. Where a memory fires it is a new one, so that it is delivered again."""
    return str(uuid.uuid4()) if case.fires else "bench"


def _peak_mb(harness: Harness, project: Scratch, case: Case) -> float | None:
    if WINDOWS or len(case.moments) > 1:
        return None
    command, sent = harness.hook(project, _session(case), harness.moments(project, case)[0], case)
    argv = [sys.executable, "-I", "-S", "-c", _PEAK_MEMORY, *in_shell(command)]
    _, done = run_timed(argv, project.root, sent)
    return int(done.stderr) * (1 if sys.platform == "darwin" else 1024) / 1e6
