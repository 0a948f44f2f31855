"""A turn's findings in every project that it changed, sorted for the agent and for the person."""

from deltadictum_core.api.checks import CheckRunner, Finding
from deltadictum_core.api.delivery import printable
from deltadictum_core.api.events import TurnEnd
from deltadictum_core.api.message import short_key
from deltadictum_core.api.must_run import judge_at_turn_end
from deltadictum_core.api.system import some
from deltadictum_hooks.delivery.ledger import LedgerFile
from deltadictum_hooks.hook_run import HookRun
from deltadictum_hooks.turn import calls
from deltadictum_hooks.turn.changes import judge_turn
from deltadictum_hooks.turn.start import sessions_of
from deltadictum_hooks.turn.work import RecordedWork

_MOST_NAMED = 3
_UNSURE = "Another session or a person may have written that"
_LATE = "That was written after the agent had been sent back once"


class TurnReport:
    """`findings` and `remarks` are for the agent, and `notice` is for the person."""

    def __init__(self) -> None:
        self.runner = CheckRunner()
        self.findings: list[Finding] = []
        self.remarks: list[str] = []
        self.notice = ""


def judge_projects(run: HookRun, end: TurnEnd) -> TurnReport:
    """The agent is told only on the first pass, so that one which leaves a finding can stop."""
    report, for_person = TurnReport(), []
    for session in sessions_of(run):
        after = calls.last_stop(calls.read_rows(session, calls.CALLS)) if end.again else 0
        if (after or not end.again) and (index := run.index(session.root)):
            found = judge_turn(session, index, report.runner, after)
            for finding in (*found.ours, *found.unsure) if session.root != run.home else ():
                finding.path = f"{session.root}/{finding.path}"
            for_person += found.unsure + (found.ours if end.again else [])
            if not end.again:
                report.findings += found.ours
                report.remarks += _remarks(found.branches)
                if index.header["run_checks"] and session.root == run.home and not session.agent:
                    report.findings += judge_at_turn_end(index, RecordedWork(session, index))
        if not session.agent:
            calls.append(session, calls.CALLS, [{"type": "stop", "busy": end.busy}])
    report.notice = _notice(run, for_person, _LATE if end.again else _UNSURE) if for_person else ""
    return report


def _remarks(branches: dict[str, str]) -> list[str]:
    return [
        f"You committed {_some([path for path in branches if branches[path] == branch])} "
        f"on the branch {printable(branch)}."
        for branch in dict.fromkeys(branches.values())
    ]


def _notice(run: HookRun, findings: list[Finding], why: str) -> str:
    """Tell the person, once a session, of findings that the agent does not hear of."""
    places = []
    with LedgerFile(run.session()) as ledger:
        for finding in findings:
            key = short_key(finding.memory.id, finding.path, str(finding.mark[0]))
            if not ledger.has("noticed", key):
                ledger.add("noticed", key)
                places.append(f"{finding.path}:{finding.line} ({finding.memory.topic})")
    if not places:
        return ""
    return (
        f"DD: a check fails at {_some(places)}. {why}, so the agent was not told. "
        "Run `deltadictum check`."
    )


def _some(names: list[str]) -> str:
    return printable(some(names, _MOST_NAMED))
