"""What DD does at each moment of a session, in any harness. On the fast path.

Most calls fire nothing, so whatever else a moment needs is imported where it is first needed.
"""

from deltadictum_core.events import (
    CHANGES,
    AgentStart,
    Call,
    Event,
    Outcome,
    Prompt,
    ReplyEnd,
    SessionStart,
)
from deltadictum_core.index.freshness import (
    AT_CALL,
    AT_PROMPT,
    discard,
    open_compiled,
    open_index,
)
from deltadictum_core.index.reader import DamagedIndex, Index
from deltadictum_core.machine.paths import find_root, relative
from deltadictum_core.machine.system import is_same_file
from deltadictum_core.matching.matcher import Hit, match
from deltadictum_hooks.exchange import Answer, Signal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from deltadictum_core.checks.judge import Finding, Judge
    from deltadictum_core.state.session import Session
    from deltadictum_hooks.exchange import Adapter


class Visit:
    """One run of the hook.

    `home` is the project that keeps the session's ledger: the one it runs in, or else the first
    that it touches. A call can also touch other projects, each with its own memories.
    """

    __slots__ = ("_places", "adapter", "events", "home", "indexes", "signal")

    def __init__(self, adapter: "Adapter", signal: Signal) -> None:
        self.adapter, self.signal = adapter, signal
        self.indexes: dict[str, Index | None] = {}
        self._places: dict[str, str] = {}
        moment = signal.moment.call if isinstance(signal.moment, Outcome) else signal.moment
        around = find_root(signal.cwd)
        self.events = (
            _by_project(moment.events, around) if isinstance(moment, (Call, Prompt)) else {}
        )
        self.home = around or next(iter(self.events), "")

    def index(self, root: str, care: int = AT_CALL) -> Index | None:
        if root not in self.indexes:
            self.indexes[root] = open_index(root, care)
        return self.indexes[root]

    def session(self, root: str = "") -> "Session":
        from deltadictum_core.state.session import Session

        root, signal = root or self.home, self.signal
        return Session(root, signal.session, signal.agent, self.adapter.NAME, self.place(root))

    def place(self, root: str) -> str:
        """The root that takes this project's ledgers: itself, unless it cannot be written to."""
        from deltadictum_core.state.stand_in import writable_root

        if root not in self._places:
            self._places[root] = writable_root(root)
        return self._places[root]

    def hits(self) -> list[Hit]:
        indexed = [(self.index(root), events) for root, events in self.events.items()]
        return [hit for index, events in indexed if index for hit in match(index, events)]


def _by_project(events: list[Event], around: str | None) -> dict[str, list[Event]]:
    """The events of each project, with paths relative to it. Those of no project are dropped."""
    projects: dict[str, list[Event]] = {}
    for event in events:
        root = find_root(event.path) if event.path else around
        if root:
            path = relative(event.path, root) if event.path else ""
            # One project can have two names: through a link, as /tmp is on macOS, or by case.
            if around and root != around and is_same_file(root, around):
                root = around
            projects.setdefault(root, []).append(event.at(path or ""))
    return projects


def respond(adapter: "Adapter", signal: Signal) -> Answer | None:
    visit = Visit(adapter, signal)
    if not signal.session and visit.home:
        from deltadictum_hooks.parentage import session_of

        signal.session = session_of(visit.place(visit.home), signal.agent)
    try:
        answer = _respond(visit)
    except DamagedIndex:
        for index in filter(None, visit.indexes.values()):
            discard(index)
        answer = _respond(visit := Visit(adapter, signal))
    if not visit.home or (adapter.HEARS_AT_PROMPT and adapter.HOLD_LIMIT >= adapter.LIMIT):
        return answer
    from deltadictum_hooks.delivery.carrying import carry

    return carry(visit, answer)


def _respond(visit: Visit) -> Answer | None:
    moment = visit.signal.moment
    if isinstance(moment, SessionStart):
        from deltadictum_hooks.opening import at_session_start

        return at_session_start(visit, moment)
    if not visit.home:
        return None
    if isinstance(moment, Call):
        return _before_call(visit, moment)
    if isinstance(moment, ReplyEnd):
        _after_reply(visit)
        return None
    if isinstance(moment, Prompt):
        return _at_prompt(visit, moment)
    if isinstance(moment, Outcome):
        from deltadictum_hooks.capture import observe

        return Answer(observe(visit))
    if isinstance(moment, AgentStart):
        from deltadictum_hooks.parentage import note_parent

        note_parent(visit.place(visit.home), moment.agent, visit.signal.session)
        return None
    from deltadictum_hooks.turn.ending import at_turn_end

    return at_turn_end(visit, moment)


def _before_call(visit: Visit, call: Call) -> Answer | None:
    if call.command:
        visit.events.setdefault(visit.home, [])  # Command checks also judge what only reads.
    hits = visit.hits()
    findings, judge = _judge_call(visit, call)
    if not hits and not findings and not (judge and (judge.timed_out or judge.skipped)):
        return None
    from deltadictum_hooks.delivery.telling import tell

    return tell(visit, hits, findings, judge)


def _judge_call(visit: Visit, call: Call) -> "tuple[list[Finding], Judge | None]":
    findings, judge = [], None
    for root, events in visit.events.items():
        index = visit.index(root)
        command = call.command if root == visit.home else ""
        changes = [event for event in events if event.kind in CHANGES]
        changes_files = index and changes and index.header["file_checks"]
        if index and (changes_files or (command and index.header["command_checks"])):
            from deltadictum_core.checks.calls import judge_call
            from deltadictum_core.checks.judge import Judge

            judge = judge or Judge()
            findings += judge_call(index, changes, command, judge)
        if index and judge and changes_files and root == visit.home:
            from deltadictum_hooks.turn.named import remember_named

            remember_named(visit.session(), index, changes, judge)
    return findings, judge


def _after_reply(visit: Visit) -> None:
    index = open_compiled(visit.home) or open_compiled(visit.place(visit.home))
    if index and index.header["holds"]:
        from deltadictum_hooks.delivery.ledger import Ledger

        with Ledger(visit.session()) as ledger:
            ledger.end_reply(marked=True)


def _at_prompt(visit: Visit, prompt: Prompt) -> Answer | None:
    from deltadictum_hooks.capture import observe
    from deltadictum_hooks.delivery.telling import tell
    from deltadictum_hooks.diagnosis.attendance import note_run

    note_run(visit.home, visit.adapter.NAME)
    index = visit.index(visit.home, AT_PROMPT)
    hits = visit.hits()
    # A notification, or a subagent's task, goes on with the turn that a person began.
    if index and prompt.from_person and not visit.signal.agent:
        from deltadictum_hooks.turn.start import begin_turn

        begin_turn(visit.session(), index)
    answer = tell(visit, hits, [], None) if hits or (index and index.header["holds"]) else None
    observe(visit)
    return answer
