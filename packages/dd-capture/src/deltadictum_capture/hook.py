"""The two functions through which hooks reach capture."""

from deltadictum_capture.inbox.watch import INBOX, has_unanswered
from deltadictum_capture.recording import recorder
from deltadictum_core.api import footprint
from deltadictum_core.api.events import (
    Call,
    Moment,
    Outcome,
    Prompt,
    Refusal,
    SessionStart,
    TurnEnd,
)
from deltadictum_core.api.local import Session
from deltadictum_core.api.system import file_type, os


def observe(session: Session, moment: Moment, cwd: str = "") -> str:
    """Record a moment whose paths are relative to the root; `cwd` is where its command began.

    Returns text for the agent or, at a session's start, for the person.
    """
    if isinstance(moment, Outcome):
        return _after_call(session, moment, cwd or session.root)
    if isinstance(moment, Refusal):
        return _hint(session, moment.reason, moment.call, cwd or session.root)
    if isinstance(moment, Call):
        from deltadictum_capture.inbox.bypass import before_call

        before_call(session, moment)
    elif isinstance(moment, Prompt):
        if session.agent or not moment.from_person:
            return ""
        recorder.record_prompt(session, moment)
        return _hint(session, moment.text)
    if isinstance(moment, SessionStart):
        from deltadictum_capture.maintenance.schedule import at_session_start

        recorder.record_start(session)
        return at_session_start(session)
    return ""


def answer(session: Session, end: TurnEnd) -> str:
    """What the main agent is told before it stops: the inbox's answers, or else the ask."""
    if session.agent:
        return ""
    recorder.record_end(session, end)
    if answers := _answer_inbox(session, stopping=True):
        return answers
    if end.again or not recorder.take_flag(session, recorder.EVIDENCE):
        return ""
    from deltadictum_capture.asking.ask import ask

    if asked := ask(session, busy=end.busy):
        _make_inbox(session.root)
    return asked


def _make_inbox(root: str) -> None:
    """Not every harness's tool can write a file in a folder that is missing."""
    if not file_type(f"{root}/{INBOX}"):
        os.mkdir(f"{root}/{INBOX}")


def _hint(session: Session, said: str, refused: Call | None = None, cwd: str = "") -> str:
    """The line that has the agent judge what a person said, if that may be a lasting rule."""
    from deltadictum_capture.prompts.lasting_rules import lasting_rule

    if not (rule := lasting_rule(said, refusal=bool(refused))):
        return ""
    from deltadictum_capture.asking import hint

    # A harness may report one refusal twice.
    known = [row.get("call") for row in footprint.read(session, ("rule",))]
    if (refused and refused.id and refused.id in known) or not hint.is_wanted(session.root):
        return ""
    _make_inbox(session.root)
    recorder.record_rule(session, rule, refused, cwd)
    return hint.hint(session.root, refusal=bool(refused))


def _after_call(session: Session, outcome: Outcome, cwd: str) -> str:
    call, pointer = outcome.call, ""
    if call.may_change_memories():
        from deltadictum_capture.inbox.bypass import point_to_inbox

        # Before the call is recorded, because changes are dated by the last row.
        pointer = point_to_inbox(session, outcome)
    recorder.record_call(session, outcome, cwd)
    packages: list[str] = []
    if any(".dd/inbox" in name for name in (call.command, *[each.path for each in call.events])):
        from deltadictum_capture.inbox.stray import collect_stray_files

        packages = collect_stray_files(session.root, cwd, call.events)
    answers = [_answer_inbox(session.in_package(folder)) for folder in ("", *packages)]
    return "\n".join(filter(None, [pointer, *answers]))


def _answer_inbox(session: Session, *, stopping: bool = False) -> str:
    if not has_unanswered(session.root):
        return ""
    from deltadictum_capture.inbox.answering import answer_files

    return answer_files(session, stopping=stopping)
