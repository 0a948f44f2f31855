"""What passes between a harness's adapter and the engine. On the fast path."""

from deltadictum_core.events import Moment

TYPE_CHECKING = False


class Signal:
    """A payload in DD's words. Paths are absolute, and `agent` is empty for the main agent."""

    __slots__ = ("agent", "cwd", "moment", "session")

    def __init__(self, moment: Moment, cwd: str, session: str, agent: str = "") -> None:
        self.moment = moment
        self.cwd = cwd
        self.session = session
        self.agent = agent


class Answer:
    """`text` is for the model, and with `hold` the reason for a denial. `notice` is for people."""

    __slots__ = ("hold", "notice", "text")

    def __init__(self, text: str = "", *, hold: bool = False, notice: str = "") -> None:
        self.text = text
        self.hold = hold
        self.notice = notice


if TYPE_CHECKING:
    from typing import Any, Protocol

    class Adapter(Protocol):
        """A module of `adapters`. It translates in both directions and decides nothing."""

        NAME: str
        LIMIT: int  # The longest text that reaches the model whole, in the units of `measure`.
        MARKS_REPLIES: bool
        RULE_FILES: tuple[str, ...]  # A rule file that the harness may load has one in its path.
        EXPORTED_RULES: str  # The folder of `deltadictum export` that it loads, if any.

        def loads(self, signal: Signal, root: str, source: str, text: str) -> bool:
            """Whether the harness loads the rule file `source`, holding `text`, at this moment."""

        def measure(self, text: str) -> int: ...
        def read(self, payload: dict[str, Any]) -> Signal | None: ...
        def write(self, payload: dict[str, Any], answer: Answer) -> dict[str, Any] | None: ...
