"""The end of a turn: its findings, and whatever capture has to ask."""

from deltadictum_core.events import TurnEnd
from deltadictum_core.machine.paths import read_file
from deltadictum_core.state import local
from deltadictum_hooks import capture
from deltadictum_hooks.engine import Visit
from deltadictum_hooks.exchange import Answer

# In a headless run the reply to this hook replaces the agent's answer.
_KEEP_ANSWER = "Fix what is wrong or say why it stays, and end with your full answer again."
# Not every harness limits how often a hook may send the agent back.
_MOST_CONTINUATIONS = 3


def at_turn_end(visit: Visit, end: TurnEnd) -> Answer | None:
    session = visit.session()
    name, folder = f"continuations-{session.agent}", session.existing_folder()
    tally = (folder and read_file(f"{folder}/{name}", _MOST_CONTINUATIONS)) or b""
    if tally and not end.again:
        local.remove(f"{folder}/{name}")
        tally = b""
    if len(tally) >= _MOST_CONTINUATIONS:
        return None
    answer = _answer(visit, end)
    if answer.text:
        local.replace_file(f"{session.folder()}/{name}", tally + b"|")
    return answer


def _answer(visit: Visit, end: TurnEnd) -> Answer:
    # Findings come only on the first pass, so an agent that leaves one can stop.
    index = None if end.again else visit.index(visit.home)
    if not index or not index.header["file_checks"]:
        return Answer(capture.answer(visit))
    from deltadictum_core.checks.changes import judge_changes
    from deltadictum_core.checks.judge import Judge
    from deltadictum_hooks.turn.changes import changes_of_turn

    judge, changes = Judge(), changes_of_turn(visit.session())
    findings = judge_changes(index, changes, judge) if changes else []
    asked = capture.answer(visit)
    if not (findings or judge.timed_out or judge.skipped):
        return Answer(asked)
    from deltadictum_hooks.delivery.telling import tell

    answer = tell(visit, [], findings, judge, asked or _KEEP_ANSWER)
    answer.text = answer.text or asked
    return answer
