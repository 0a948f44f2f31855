"""What a decision may need to know beyond the call itself: of the disk, git and the session."""

from deltadictum_core.events import Call, Event
from deltadictum_core.index.reader import CompiledMemory, Index
from deltadictum_core.limits import JUDGED_FILE_BYTES
from deltadictum_core.machine.paths import read_inside, real_name, top_level

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from deltadictum_core.shell.steps import Step


class SessionWork:
    """What `must_run` asks of a session. Times are above 0, and all by one clock.

    This one is kept in memory, as replay needs it. The hook's reads the session's files.
    """

    def __init__(self) -> None:
        self.changed: dict[str, int] = {}
        self.passed: dict[str, int] = {}

    def changes(self) -> dict[str, int]:
        """When the session last changed each file."""
        return self.changed

    def passes(self) -> dict[str, int]:
        """When each key of `must_run.passed_runs` was last given."""
        return self.passed


class CallScope:
    """One set of memories, and a call as it sees it: with paths from that index's root.

    Its methods give what a decision needs to know beyond the call, and are asked only when a
    memory needs the answer. They read the disk; replay overrides them with what was recorded.
    `cwd` is the folder in which the agent stands, the root by default. A caller that knows the
    session sets `find_work`.
    """

    def __init__(self, index: Index, call: Call, branch: str | None = None, cwd: str = "") -> None:
        self.cwd = cwd or index.root
        self._places: list[str] = []
        self.index = index
        self.call = call
        self._branch = branch
        self._steps: list[Step] | None = None
        self._work: SessionWork | None = None
        self.find_work: Callable[[CallScope], SessionWork] | None = None

    def work(self) -> SessionWork | None:
        """What the session has done so far; None outside a session."""
        if self.find_work and not self._work:
            self._work = self.find_work(self)
        return self._work

    def steps(self) -> "list[Step]":
        """The simple commands of the call."""
        if self._steps is None:
            from deltadictum_core.shell.reader import simple_commands

            # Replay has no folder, and without one no step would be seen to change a file.
            self._steps = simple_commands(self.call.command, self.cwd or "/")
        return self._steps

    def branch(self) -> str | None:
        """The branch where the call works: empty for none, and None if it cannot be known."""
        if self._branch is None and self.index.root:
            from deltadictum_core.machine.branch import current_branch

            self._branch = current_branch(self._checkout())
        return self._branch

    def _checkout(self) -> str:
        """`cd` or `git -C` can take a command to another worktree, and so to another branch."""
        if not any(word in self.call.command for word in ("cd ", "pushd ", " -C")):
            return self.index.root
        from deltadictum_core.shell.git import folder_of

        folders = [folder_of(step) for step in self.steps() if step.runs and step.cwd]
        return (folders and top_level(folders[-1])) or self.index.root

    def reaches(self, memory: CompiledMemory, path: str) -> bool:
        """Whether a memory's source holds at an event with this path, which may be empty."""
        if not (memory.within or memory.overridden_in):
            return True
        from deltadictum_core.sources.reach import applies_at, working_places

        if not (path or self._places):
            named = [event.path for event in self.call.events if event.path]
            self._places = working_places(self.index, self.cwd, self.command_line(), named)
        return applies_at(memory, self.index, [path] if path else self._places)

    def command_line(self) -> str:
        """The command behind the events, which for a failure has already run."""
        return self.call.command

    def real_path(self, path: str) -> str:
        """Where in the project a path leads, once links are followed."""
        return real_name(self.index.root, path) if self.index.root else path

    def with_real_paths(self) -> list[Event]:
        """The call's events. One that goes through a link also happens at the link's target."""
        events = self.call.events
        real = {path: self.real_path(path) for path in {event.path for event in events}}
        return events + [
            each.at(real[each.path]) for each in events if real[each.path] != each.path
        ]

    def read(self, path: str) -> bytes | None:
        """A file as it is before the call."""
        return read_inside(self.index.root, path, JUDGED_FILE_BYTES)
