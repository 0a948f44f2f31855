"""One run of the hook: its input, and the projects that the input touches."""

from deltadictum_core.api.events import Call, Event, Outcome, Prompt, may_change_folder
from deltadictum_core.api.index import AT_CALL, CallScope, Index, open_compiled, open_index
from deltadictum_core.api.system import (
    absolute,
    ancestors,
    find_root,
    has_personal_memories,
    is_same_file,
    relative,
    top_level,
)
from deltadictum_hooks.protocol import HookInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from deltadictum_core.api.local import Session
    from deltadictum_hooks.protocol import Adapter


class HookRun:
    """One run of the hook.

    `home` is the project that keeps the session's ledger: the one it runs in, or else the first
    that it touches. A call can also touch other projects, each with its own memories.
    For a person with memories of their own, a repository without `.dd/` is a project too.
    """

    def __init__(self, adapter: "Adapter", received: HookInput) -> None:
        self.adapter, self.received = adapter, received
        self.indexes: dict[str, Index | None] = {}
        self._compiled: dict[str, Index | None] = {}
        self._sessions: dict[tuple[str, str, str], Session] = {}
        self._state_roots: dict[str, str] = {}
        moment = received.moment.call if isinstance(received.moment, Outcome) else received.moment
        around = find_root(received.cwd)
        bare = None if around else _repository_to_serve(received.cwd)
        events = moment.events if isinstance(moment, (Call, Prompt)) else []
        self.events = _by_project(events, around or bare)
        self.home = around or next((it for it in self.events if it != bare), bare or "")
        self.command = moment.command if isinstance(moment, Call) else ""

    def index(self, root: str, verify_level: int = AT_CALL) -> Index | None:
        if root not in self.indexes:
            self.indexes[root] = open_index(root, verify_level, self._named_paths(root))
        return self.indexes[root]

    def _named_paths(self, root: str) -> list[str]:
        """Where this run may meet a package that is new."""
        cwd, words = self.received.cwd, self.command.replace(";", " ").split()
        entered = [words[at + 1] for at in range(len(words) - 1) if words[at].lstrip("(") == "cd"]
        touched = {f"{root}/{event.path}" for event in self.events.get(root, ()) if event.path}
        return [cwd, *touched, *[absolute(folder.strip("'\""), cwd) for folder in entered]]

    def compiled(self, root: str) -> Index | None:
        """The index as it was last compiled, for a moment that need not wait for a new one."""
        if root not in self._compiled:
            self._compiled[root] = open_compiled(root) or open_compiled(self.state_root(root))
        return self._compiled[root]

    def session(self, root: str = "") -> "Session":
        from deltadictum_core.api.local import Session

        root, received = root or self.home, self.received
        key = root, received.session, received.agent
        if key not in self._sessions:
            self._sessions[key] = Session(*key, self.adapter.NAME, self.state_root(root))
        return self._sessions[key]

    def state_root(self, root: str) -> str:
        """The root that takes this project's ledgers: itself, unless it cannot be written to."""
        from deltadictum_core.api.local import writable_root

        if root not in self._state_roots:
            self._state_roots[root] = writable_root(root)
        return self._state_roots[root]

    def starting_folder(self, command: str) -> str:
        """Where a finished command began. A harness may give the folder that its `cd` led to."""
        cwd = self.received.cwd
        if cwd == self.home or not may_change_folder(command):
            return cwd
        from deltadictum_core.api.shell import simple_commands

        for folder in [each for each in ancestors(cwd) if len(each) >= len(self.home)]:
            steps = simple_commands(command + "\ntrue", folder)
            if steps and steps[-1].cwd == cwd:
                return folder
        return cwd

    def limit(self) -> int:
        """The longest message that the harness and every project opened so far allow."""
        limits = [index.header["limit"] for index in self.indexes.values() if index]
        return int(min([self.adapter.LIMIT, *limits]))

    def failure_scope(self, index: Index, events: list[Event]) -> CallScope:
        scope = _SessionScope(self, index, self.home, "")
        scope.call = Call(events)
        return scope

    def scopes(self, command: str = "") -> list[CallScope]:
        """The memories that bear on this run. Only those of `home` judge the command line."""
        roots = dict.fromkeys([*self.events, self.home] if command else self.events)
        return [
            _SessionScope(self, index, root, command if root == self.home else "")
            for root in roots
            if (index := self.index(root))
        ]


class _SessionScope(CallScope):
    def __init__(self, run: HookRun, index: Index, root: str, command: str) -> None:
        super().__init__(index, Call(run.events.get(root, []), command), cwd=run.received.cwd)
        self._run = run

    def command_line(self) -> str:
        return self._run.command


def _repository_to_serve(path: str) -> str | None:
    return top_level(path) if has_personal_memories() else None


def _by_project(events: list[Event], around: str | None) -> dict[str, list[Event]]:
    """The events of each project, with paths relative to it. Those of no project are dropped."""
    projects: dict[str, list[Event]] = {}
    for event in events:
        root = (find_root(event.path) or _repository_to_serve(event.path)) if event.path else around
        if root:
            path = relative(event.path, root) if event.path else ""
            # One project can have two names: through a link, as /tmp is on macOS, or by case.
            if around and root != around and is_same_file(root, around):
                root = around
            projects.setdefault(root, []).append(event.at(path or ""))
    return projects
