"""The end of a turn: its findings, and whatever capture has to ask."""

from deltadictum_core.api import local
from deltadictum_core.api.events import TurnEnd
from deltadictum_core.api.index import Decision
from deltadictum_core.api.system import read_file
from deltadictum_hooks import capture
from deltadictum_hooks.hook_run import HookRun
from deltadictum_hooks.protocol import Answer

# In a headless run the reply to this hook replaces the agent's answer.
_KEEP_ANSWER = "Fix what is wrong or say why it stays, and end with your full answer again."
# Not every harness limits how often a hook may send the agent back.
_MOST_CONTINUATIONS = 3


def at_turn_end(run: HookRun, end: TurnEnd) -> Answer | None:
    session = run.session()
    name, folder = f"continuations-{session.agent}", session.existing_folder()
    tally = (folder and read_file(f"{folder}/{name}", _MOST_CONTINUATIONS)) or b""
    if tally and not end.again:
        local.remove(f"{folder}/{name}")
        tally = b""
    if len(tally) >= _MOST_CONTINUATIONS:
        return None
    answer = _answer(run, end)
    if answer.text:
        local.replace_file(f"{session.folder()}/{name}", tally + b"|")
    return answer


def _answer(run: HookRun, end: TurnEnd) -> Answer:
    index = run.index(run.home)
    if not index or not index.header["file_checks"]:
        return Answer(capture.answer(run))
    from deltadictum_hooks.turn.report import judge_projects

    report = judge_projects(run, end)
    asked = capture.answer(run)
    decision = Decision([], report.findings, report.runner)
    if not (report.findings or decision.has_unfinished_checks()):
        return Answer(asked, notice=report.notice)
    from deltadictum_hooks.delivery.compose import tell

    answer = tell(run, decision, "\n".join([*report.remarks, asked or _KEEP_ANSWER]))
    answer.text = answer.text or asked
    answer.notice = f"{answer.notice} {report.notice}".strip()
    return answer
