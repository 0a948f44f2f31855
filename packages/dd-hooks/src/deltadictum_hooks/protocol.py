"""What passes between a harness's adapter and the engine."""

from deltadictum_core.api.events import Moment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from deltadictum_core.api.index import CompiledMemory


class HookInput:
    """A payload in DD's words. Paths are absolute, and `agent` is empty for the main agent.

    `session` is empty for a subagent whose payload does not name it; see `subagents`.
    """

    __slots__ = ("agent", "cwd", "moment", "session")

    def __init__(self, moment: Moment, cwd: str, session: str, agent: str = "") -> None:
        self.moment = moment
        self.cwd = cwd
        self.session = session
        self.agent = agent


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
        HEARS_AT_PROMPT: bool  # Whether an answer to a prompt reaches the model.
        MARKS_REPLIES: bool
        RULE_FILES: tuple[str, ...]  # A rule file that the harness may load has one in its path.
        EXPORTED_RULES: str  # The folder of `deltadictum export` that it loads, if any.

        def loads(self, received: HookInput, root: str, source: str, text: str) -> bool:
            """Whether the harness loads the rule file `source`, holding `text`, by now."""

        def measure(self, text: str) -> int: ...
        def read(self, payload: dict[str, Any]) -> HookInput | None: ...
        def write(self, payload: dict[str, Any], answer: Answer) -> dict[str, Any] | None: ...
