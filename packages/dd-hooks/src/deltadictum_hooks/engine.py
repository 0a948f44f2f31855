"""What DD does at each moment of a session, in any harness.

Most calls fire nothing, so whatever else a moment needs is imported where it is first needed.
"""

from deltadictum_core.api.events import (
    CHANGES,
    AgentStart,
    Call,
    Outcome,
    Prompt,
    Refusal,
    ReplyEnd,
    SessionStart,
    TurnEnd,
)
from deltadictum_core.api.index import (
    AT_PROMPT,
    DamagedIndex,
    decide,
    discard,
)
from deltadictum_core.api.system import checksum, encode, personal_root
from deltadictum_hooks.hook_run import HookRun
from deltadictum_hooks.protocol import NO_HOLDS, Answer, HookInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from deltadictum_core.api.index import CallScope, SessionWork
    from deltadictum_hooks.protocol import Adapter


def respond(adapter: "Adapter", received: HookInput) -> Answer | None:
    run = HookRun(adapter, received)
    if not received.session and run.home:
        from deltadictum_hooks.subagents import session_of

        received.session = session_of(run.state_root(run.home), received.agent)
    if received.infer and run.home:
        received.infer(run.session())
    if run.home and adapter.RESENDS_STOP and isinstance(received.moment, (Prompt, TurnEnd)):
        from deltadictum_hooks.continuation import with_continuations

        return with_continuations(run, _answer)
    return _answer(run)


def _answer(run: HookRun) -> Answer | None:
    try:
        answer = _respond(run)
    except DamagedIndex:
        for index in filter(None, run.indexes.values()):
            discard(index)
        answer = _respond(run := HookRun(run.adapter, run.received))
    if run.received.outcome and not (answer and answer.held):
        run.received.moment = run.received.outcome
        answer = _joined(answer, _respond(run))
    if not (run.home and run.adapter.DEFERS):
        return answer
    from deltadictum_hooks.delivery.deferred import defer

    return defer(run, answer)


def _joined(first: Answer | None, second: Answer | None) -> Answer | None:
    if not (first and second):
        return first or second
    text = "\n".join(filter(None, [first.text, second.text]))
    return Answer(text, notice=first.notice or second.notice)


def _respond(run: HookRun) -> Answer | None:
    moment = run.received.moment
    if isinstance(moment, SessionStart):
        from deltadictum_hooks.session_start import at_session_start

        return at_session_start(run, moment)
    if not run.home:
        return None
    if isinstance(moment, Call):
        return _before_call(run, moment)
    if isinstance(moment, ReplyEnd):
        _after_reply(run)
    if isinstance(moment, (ReplyEnd, Refusal)):
        from deltadictum_hooks.capture import observe_refusals

        refusals = [moment] if isinstance(moment, Refusal) else run.received.refusals
        return Answer(observe_refusals(run, refusals)) if refusals else None
    if isinstance(moment, Prompt):
        return _at_prompt(run, moment)
    if isinstance(moment, Outcome):
        return _after_call(run, moment)
    if isinstance(moment, AgentStart):
        from deltadictum_hooks.subagents import record_parent

        record_parent(run.state_root(run.home), moment.agent, run.received.session)
        return None
    from deltadictum_hooks.turn.ending import at_turn_end

    return at_turn_end(run, moment)


def _before_call(run: HookRun, call: Call) -> Answer | None:
    scopes = run.scopes(call.command)
    for scope in scopes:
        scope.find_work = lambda scope: _work(run, scope)
    decision = decide(scopes)
    if call.may_change_memories():
        from deltadictum_hooks.capture import observe

        observe(run)
    if _may_write_personal(call):
        from deltadictum_core.api.local import replace_file

        replace_file(_start_marker(run, call), b"")
    answer = None
    if decision.hits or decision.findings or decision.has_unfinished_checks():
        from deltadictum_hooks.delivery.compose import tell

        answer = tell(run, decision)
    if not (answer and answer.held) and _may_change_judged_files(run, call):
        from deltadictum_hooks.turn.recording import before_call

        before_call(run, call)
    return answer


def _work(run: HookRun, scope: "CallScope") -> "SessionWork":
    from deltadictum_hooks.turn.work import RecordedWork

    return RecordedWork(run.session(scope.index.root), scope.index)


def _may_write_personal(call: Call) -> bool:
    if not call.may_change_memories():
        return False
    folder = f"{personal_root()}/memories"
    if any(event.kind in CHANGES and event.path.startswith(folder) for event in call.events):
        return True
    runs = [words for event in call.events if event.kind == "run" for words in event.commands]
    is_ours = any(words[:1] in (["deltadictum"], ["deltadictum_core"]) for words in runs)
    return is_ours or (bool(runs) and "deltadictum/memories" in call.command)


def _start_marker(run: HookRun, call: Call) -> str:
    what = call.command or "\n".join(sorted({event.path for event in call.events}))
    return f"{run.session().folder()}/started-{checksum(encode(run.received.agent + what))}"


def _may_change_judged_files(run: HookRun, call: Call) -> bool:
    if call.events and all(event.kind in ("read", "search") for event in call.events):
        return False
    indexes = [run.indexes.get(root) or run.compiled(root) for root in {run.home, *run.events}]
    return any(index and index.header["file_checks"] for index in indexes)


def _after_call(run: HookRun, outcome: Outcome) -> Answer:
    from deltadictum_hooks.capture import observe

    if outcome.call.command:
        _note_passes(run, outcome)
    if _may_change_judged_files(run, outcome.call):
        from deltadictum_hooks.turn.recording import after_call

        after_call(run, outcome)
    decision = None
    index = run.index(run.home) if outcome.status or outcome.output else None
    if index and index.header["on_failure"]:
        from deltadictum_core.api.events import failure_events

        decision = decide([run.failure_scope(index, failure_events(outcome))])
    observed = observe(run)
    if _may_write_personal(outcome.call):
        from deltadictum_hooks.personal import hold_for_person

        waits = hold_for_person(_start_marker(run, outcome.call))
        observed = "\n".join(filter(None, [observed, waits]))
    if not (decision and decision.hits):
        return Answer(observed)
    from deltadictum_hooks.delivery.compose import tell

    return Answer(tell(run, decision, observed).text or observed)


def _note_passes(run: HookRun, outcome: Outcome) -> None:
    index = run.compiled(run.home)
    if index and index.header["run_checks"] and index.checks_naming(outcome.call):
        from deltadictum_hooks.turn.work import record_passes

        call = Call(run.events.get(run.home, []), outcome.call.command)
        record_passes(run.session(), index, call, outcome, run.starting_folder(call.command))


def _after_reply(run: HookRun) -> None:
    index = run.compiled(run.home)
    if index and index.header["holds"]:
        from deltadictum_hooks.delivery.ledger import LedgerFile

        with LedgerFile(run.session()) as ledger:
            ledger.end_reply(marked=True)
    elif index:
        _excuse_reply_hook(run)


def _excuse_reply_hook(run: HookRun) -> None:
    """Spare the hook after a reply its Python, until the index is next compiled.

    That hook serves holds and refusals. While this file is newer than the index, its command
    ends early unless the payload has a refusal.
    """
    from deltadictum_core.api.local import ensure_folder, replace_file

    if run.adapter.MARKS_REPLIES and run.state_root(run.home) == run.home:
        replace_file(f"{ensure_folder(run.home)}/{NO_HOLDS}", b"")


def _at_prompt(run: HookRun, prompt: Prompt) -> Answer | None:
    from deltadictum_hooks.capture import observe
    from deltadictum_hooks.delivery.compose import tell
    from deltadictum_hooks.diagnosis.last_run import note_run

    note_run(run.home, run.adapter.NAME)
    index = run.index(run.home, AT_PROMPT)
    decision = decide(run.scopes())
    # A subagent's task goes on with the turn that a person began.
    if index and index.header["file_checks"] and not run.received.agent:
        from deltadictum_hooks.turn.start import at_prompt

        for session in at_prompt(run, index, prompt):
            from deltadictum_hooks.turn.changes import note_changed_files

            note_changed_files(session, run.index(session.root) or index)
    observed, answer = observe(run), Answer()
    if decision.hits or (index and index.header["holds"]):
        answer = tell(run, decision, observed)
    if index and not index.header["holds"]:
        _excuse_reply_hook(run)
    answer.text = answer.text or observed
    return answer
