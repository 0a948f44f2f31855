"""How often triggers would have fired in past work, as `adopt` reports it."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from attrs import evolve

from deltadictum_core.api.adopting import PastWork, read_past_work
from deltadictum_core.api.model import Memory, Trigger

_SEEN_IN_COMMITS = {"read", "edit", "write"}


class Forecast:
    """Past work is read when it is first needed, and each trigger is replayed only once."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._times: dict[Trigger, int] = {}

    @cached_property
    def past(self) -> PastWork:
        return read_past_work(self._root)

    def prepare(self, memories: Iterable[Memory]) -> None:
        """Replay these memories' triggers in one pass, which costs little more than one does."""
        new = {
            trigger: evolve(memory, triggers=(trigger,))
            for memory in memories
            for trigger in memory.triggers
            if trigger not in self._times
        }
        arrivals = self.past.arrivals(list(new.values())) if new else []
        for at, trigger in enumerate(new):
            self._times[trigger] = sum(at in fired for fired in arrivals)

    def times(self, memory: Memory, trigger: Trigger) -> int | None:
        """In how many sessions one of the memory's triggers fires. None if they cannot tell."""
        self.prepare([memory])
        times = self._times[trigger]
        return times if times or self._can_tell(trigger) else None

    def _can_tell(self, trigger: Trigger) -> bool:
        """A commit shows the files that were changed, and no command, error or tool."""
        about_files = not (_SEEN_IN_COMMITS.isdisjoint(trigger.on) or trigger.commands)
        return bool(self.past.sessions) and (self.past.unit == "session" or about_files)
