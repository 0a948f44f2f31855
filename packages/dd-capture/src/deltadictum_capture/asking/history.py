"""A session's footprint, read for what the ask and the inbox need of it."""

from collections.abc import Iterator
from functools import cached_property

from deltadictum_core.api import footprint
from deltadictum_core.api.events import CHANGES, Event
from deltadictum_core.api.local import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from deltadictum_core.api.footprint import Row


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


def changes_in(rows: "list[Row]") -> list[Event]:
    """What the calls among `rows` changed in the project's own files."""
    events = (event for row in rows if row["type"] == "call" for event in footprint.events_of(row))
    return [e for e in events if e.kind in CHANGES and e.path and not e.path.startswith(".dd/")]
