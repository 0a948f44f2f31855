"""A session in DD's words, whatever recorded it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from attrs import Factory, define, frozen

from deltadictum_core.api.events import CHANGES, Event
from deltadictum_core.api.system import DDError
from deltadictum_eval.suite.model import Project
from deltadictum_eval.trial.stream import Json

Source = Literal["transcript", "stream", "footprint", "commands"]


@frozen
class ReplayStep:
    """A prompt or a tool call, with paths relative to the project's root.

    Calls that share a `reply` were all made before the model saw the result of any. A call that
    was refused, or that failed before it began, has not `run`.
    """

    events: list[Event]
    reply: int
    agent: str = ""
    ran: bool = True
    command: str = ""

    @property
    def edited(self) -> set[str]:
        return {event.path for event in self.events if self.ran and event.kind in CHANGES}


@frozen
class Compaction:
    """The agent lost what it had been told."""

    agent: str = ""


@define
class SessionToReplay:
    """`project` is that of a trial's task, whose memories replace the current store.

    `changed` holds the files that the finished work changed, where that is known.
    """

    name: str
    source: Source
    steps: list[ReplayStep | Compaction] = Factory(list)
    key_memories: tuple[str, ...] = ()
    project: Project | None = None
    changed: frozenset[str] = frozenset()

    @property
    def events(self) -> int:
        return sum(len(step.events) for step in self.steps if isinstance(step, ReplayStep))


@define
class Lines:
    """Reads files of JSON lines, counting those that are cut short or are not objects."""

    damaged: int = 0

    def entries(self, file: Path) -> Iterator[Json]:
        try:
            with file.open("rb") as lines:
                # Claude Code's copies of its requests are most of a transcript's bytes.
                wanted = (it for it in lines if not it.startswith(b'{"type":"api-request'))
                yield from filter(None, map(self._entry, wanted))
        except OSError as error:
            raise DDError(f"Cannot read {file}: {error.strerror}.") from None

    def _entry(self, line: bytes) -> Json:
        try:
            entry = json.loads(line.decode("utf-8", "replace").removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            entry = None
        if isinstance(entry, dict):
            return entry
        if line.strip():
            self.damaged += 1
        return {}
