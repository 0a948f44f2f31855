"""What a draft would have done in recorded sessions and recent commits, and finds today."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from attrs import Factory, evolve, frozen

from deltadictum_capture.health.replay import Fires, session_count
from deltadictum_capture.ui.state import State
from deltadictum_core.api import git
from deltadictum_core.api.changes import ChangedFiles, judge_files, wanted_companions
from deltadictum_core.api.checks import CheckRunner
from deltadictum_core.api.events import CHANGES, Call, Event
from deltadictum_core.api.index import CallScope, CompiledCheck, Index, SessionWork, covers, decide
from deltadictum_core.api.lint import Reach
from deltadictum_core.api.model import Check, Memory, Trigger
from deltadictum_core.api.must_run import judge_at_turn_end, passed_runs
from deltadictum_core.api.store import compile_memory, index_of

_SECONDS = 3.0  # For the check, over all the files together.
_SHOWN = 4


@frozen
class TriggerRun:
    """`places` are what it fired on most, each with its number of sessions.

    `reach` is that of its paths: an upper bound if it is `narrowed` by another field.
    """

    trigger: Trigger
    sessions: int
    places: list[tuple[str, int]]
    reach: Reach | None
    narrowed: bool


@frozen
class CheckRun:
    """`found` has a place and a text for each finding among `judged` things of one `unit`."""

    unit: str
    judged: int
    found: list[tuple[str, str]]
    timed_out: bool = False
    skipped: dict[str, str] = Factory(dict)


@frozen
class DryRun:
    """`before` counts the sessions for the saved triggers, where they differ from the draft's."""

    recorded: int
    sessions: int
    before: int | None
    triggers: list[TriggerRun]
    check: CheckRun | None


def dry_run(state: State, draft: Memory, saved: Memory | None) -> DryRun:
    fires = [state.replay.fires(trigger) for trigger in draft.triggers]
    changed = saved.triggers if saved and saved.triggers != draft.triggers else None
    return DryRun(
        recorded=len(state.replay.sessions),
        sessions=_in_any(fires),
        before=None if changed is None else _in_any(map(state.replay.fires, changed)),
        triggers=[_trigger_run(state, *pair) for pair in zip(draft.triggers, fires, strict=True)],
        check=_check_run(state, evolve(draft, status="active", replaces=None)),
    )


def _in_any(fires: Iterable[Fires]) -> int:
    return session_count([fire for each in fires for fire in each])


def _trigger_run(state: State, trigger: Trigger, fires: Fires) -> TriggerRun:
    by_place: defaultdict[str, set[str]] = defaultdict(set)
    for event, sessions in fires:
        by_place[_place(event)] |= sessions
    places = sorted(((place, len(s)) for place, s in by_place.items()), key=lambda pair: -pair[1])
    by_paths = Trigger(trigger.on, trigger.paths, not_paths=trigger.not_paths)
    narrowed = bool(trigger.conditions.keys() - {"paths"})
    reach = None if narrowed and not trigger.paths else state.coverage.reach(by_paths)
    return TriggerRun(trigger, session_count(fires), places[:_SHOWN], reach, narrowed)


def _place(event: Event) -> str:
    what = event.path or event.text[:80] or " ".join(event.tools[:1])
    return f"{event.kind} {what}"


def _check_run(state: State, memory: Memory) -> CheckRun | None:
    # On another branch the check is silent, which says nothing of what it finds on its own.
    check = memory.check and evolve(memory.check, branches=())
    memory = evolve(memory, check=check)
    if check is None or (compiled := compile_memory(memory).check) is None:
        return None
    if check.form == "companion":
        return _in_commits(state, check, compiled)
    index, runner = index_of([memory], state.root), CheckRunner(_SECONDS)
    if check.form == "must_run":
        return _in_sessions(state, index)
    if check.form == "command":
        return _in_commands(state, index, runner)
    files = state.coverage.covered(check.paths, check.not_paths)
    findings = judge_files(index, sorted(files), runner)
    found = [(f"{each.path}:{each.line}", each.source.strip()) for each in findings]
    return CheckRun("file", len(files), found, bool(runner.timed_out), runner.skipped)


def _in_commands(state: State, index: Index, runner: CheckRunner) -> CheckRun:
    commands = sorted({event.text for event, _ in state.replay.fires(Trigger(on=("run",)))})
    calls = [Call([], command) for command in commands]
    found = [
        ("", call.command) for call in calls if decide([CallScope(index, call)], runner).findings
    ]
    return CheckRun("recorded command", len(commands), found, bool(runner.timed_out))


class _PastCall(CallScope):
    def __init__(self, index: Index, call: Call, work: SessionWork) -> None:
        super().__init__(index, call)
        self.find_work = lambda _: work


def _in_sessions(state: State, index: Index) -> CheckRun:
    """Without `before`, each session is judged once, at its end."""
    sessions, found = list(state.replay.outcomes()), []
    for outcomes in sessions:
        work = SessionWork()
        for time, outcome in enumerate(outcomes, 1):
            call = outcome.call
            findings = decide([_PastCall(index, call, work)]).findings
            found += [(call.command or "".join(call.names()[:1]), it.detail) for it in findings]
            work.changed |= {event.path: time for event in call.events if event.kind in CHANGES}
            work.passed |= dict.fromkeys(passed_runs(index, call, outcome), time)
        found += [("at the end", finding.detail) for finding in judge_at_turn_end(index, work)]
    return CheckRun("recorded session", len(sessions), found)


def _in_commits(state: State, check: Check, compiled: CompiledCheck) -> CheckRun:
    """Goes by the names of files alone, so it takes no account of `if_content`."""
    commits = [(names, names) for names in state.commits]
    judged, found = 0, []
    for subjects, names in git.recent_additions(state.root) if check.new_files else commits:
        watched = [path for path in subjects if covers(compiled.paths, path)]
        if watched := [path for path in watched if not covers(compiled.not_paths, path)]:
            judged, changed = judged + 1, ChangedFiles(names)
            alone = (path for path in watched if changed.lacking(wanted_companions(compiled, path)))
            found += [(path, "changed alone") for path in islice(alone, 1)]
    return CheckRun("recent commit", judged, found)
