"""A session's footprint, read for what the ask and the inbox need of it."""

from collections.abc import Iterator
from functools import cached_property

from deltadictum_core.api import footprint
from deltadictum_core.api.events import CHANGES, Event
from deltadictum_core.api.local import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from deltadictum_core.api.footprint import Row


class PastCall:
    """A recorded tool call. `at` is its place among the rows, and `turn` counts the prompts.

    `outcomes` has the row of each job that it ran. `error` is its `error` row, or is empty, as are
    the fields taken from it.
    """

    def __init__(self, row: "Row", at: int, turn: int) -> None:
        self.row, self.at, self.turn = row, at, turn
        self.command, self.tool = str(row.get("command") or ""), str(row.get("tool") or "")
        self.status = row.get("status")
        self.outcomes: dict[str, Row] = {}
        self.error: Row = {}
        self.id = self.job = self.about = self.line = self.signature = ""

    def set_error(self, row: "Row") -> None:
        keys = ("id", "job", "about", "line", "signature")
        self.error = row
        self.id, self.job, self.about, self.line, self.signature = (
            str(row.get(key) or "") for key in keys
        )

    @property
    def name(self) -> str:
        return self.command or self.tool

    @property
    def is_other_tool(self) -> bool:
        """Whether the tool is neither the shell nor one of the harness's file tools."""
        return any(event.kind == "tool" for event in footprint.events_of(self.row))

    @cached_property
    def changes(self) -> list[Event]:
        """What the call changed in the project's own files."""
        events = [event for event in footprint.events_of(self.row) if event.kind in CHANGES]
        return [event for event in events if event.path and not event.path.startswith(".dd/")]


class History:
    def __init__(self, session: Session) -> None:
        self.rows = footprint.read(session)

    def of_type(self, name: str) -> "list[Row]":
        return [row for row in self.rows if row["type"] == name]

    @cached_property
    def turn_start(self) -> int:
        """The place in `rows` of the person's last prompt."""
        return max((at for at, row in enumerate(self.rows) if row["type"] == "turn"), default=0)

    @cached_property
    def calls(self) -> list[PastCall]:
        """The calls in order. The rows about a call follow it, since they are written together."""
        calls: list[PastCall] = []
        turn = 0
        for at, row in enumerate(self.rows):
            if row["type"] == "turn":
                turn += 1
            elif row["type"] == "call":
                calls.append(PastCall(row, at, turn))
            elif row["type"] == "outcome" and calls:
                calls[-1].outcomes[str(row.get("job"))] = row
            elif row["type"] == "error" and calls:
                calls[-1].set_error(row)
        return calls

    @property
    def statements(self) -> "list[Row]":
        """The corrections and the possible rules that DD recorded from the person."""
        return [row for row in self.rows if row["type"] in ("correction", "rule")]

    @cached_property
    def events(self) -> list[Event]:
        calls = (row for row in self.of_type("call") if row.get("command") or not row.get("status"))
        return [event for row in calls for event in footprint.events_of(row)]

    @cached_property
    def touched(self) -> set[str]:
        """The files that a call read or changed. Searching a folder touches none of them."""
        return {event.path for event in self.events if event.kind in ("read", *CHANGES)}

    def edits_of(self, path: str) -> "Iterator[Row]":
        """The stored events that say where in a file an edit was, the latest first."""
        for row in reversed(self.of_type("call")):
            for event in footprint.stored_events(row):
                if event.get("path") == path and "lines" in event:
                    yield event
