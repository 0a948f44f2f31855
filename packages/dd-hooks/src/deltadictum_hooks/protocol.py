"""What passes between a harness's adapter and the engine."""

from deltadictum_core.api.events import Moment, Outcome, Refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from deltadictum_core.api.index import CompiledMemory
    from deltadictum_core.api.local import Session

NO_HOLDS = "no-holds"  # A file in `.dd/local/`, which the installed command looks at.


class HookInput:
    """A payload in DD's words. Paths are absolute, and `agent` is empty for the main agent.

    `session` is empty for a subagent whose payload does not name it; see `subagents`.
    An adapter may then change:

    heard    False if the harness would drop an answer's text now, unless it is a denial.
    outcome  For a call that gets only this one hook: how it ends.
    infer    Fills in what the payload leaves out, from the files of the session.
    refusals At a reply's end: those of its calls that the person refused.
    """

    __slots__ = ("agent", "cwd", "heard", "infer", "moment", "outcome", "refusals", "session")

    def __init__(self, moment: Moment, cwd: str, session: str, agent: str = "") -> None:
        self.moment = moment
        self.cwd = cwd
        self.session = session
        self.agent = agent
        self.heard = True
        self.outcome: Outcome | None = None
        self.infer: Callable[[Session], None] | None = None
        self.refusals: Sequence[Refusal] = ()


class Answer:
    """`text` is for the model, and a denial if memories `held` the call. `notice` is for people."""

    __slots__ = ("held", "notice", "text")

    def __init__(
        self, text: str = "", *, held: "Sequence[CompiledMemory]" = (), notice: str = ""
    ) -> None:
        self.text = text
        self.held = held
        self.notice = notice


if TYPE_CHECKING:
    from typing import Any, Protocol

    class Adapter(Protocol):
        """A module of `adapters`. It translates in both directions and decides nothing."""

        NAME: str
        LIMIT: int  # The longest text that reaches the model whole, in the units of `measure`.
        HOLD_LIMIT: int  # The same for the reason of a denial.
        DEFERS: bool  # Whether text must sometimes wait: it is not `heard`, or too long a denial.
        MARKS_REPLIES: bool  # Whether a hook runs when all calls of a reply are done.
        RESENDS_STOP: bool  # Whether what DD says at a turn's end comes back as a prompt.
        RULE_FILES: tuple[str, ...]  # A rule file that the harness may load has one in its path.
        EXPORTED_RULES: str  # The folder of `deltadictum export` that it loads, if any.

        def loads(self, received: HookInput, root: str, source: str, text: str) -> bool:
            """Whether the harness loads the rule file `source`, holding `text`, by now."""

        def measure(self, text: str) -> int: ...
        def read(self, payload: dict[str, Any]) -> HookInput | None: ...
        def write(self, payload: dict[str, Any], answer: Answer) -> dict[str, Any] | None: ...
