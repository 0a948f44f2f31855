"""What an agent does, in words that belong to no harness.

An `Event` is one action that a trigger can match. The other classes are the moments of a
session at which a hook runs.
"""

from deltadictum_core.limits import JUDGED_FILE_BYTES
from deltadictum_core.machine.paths import read_file
from deltadictum_core.machine.system import file_type

KINDS = ("prompt", "read", "search", "edit", "write", "run", "tool", "failure")
CHANGES = ("edit", "write")
HELD_KINDS = (*CHANGES, "run", "tool")  # A call that only looks is never held.
_REPLACED_BYTES = 256 * 1024


class Change:
    """How a call changes a file's text, where that is known before it runs.

    `content` replaces the file, or follows its text if `append` is set. Otherwise each
    (old, new, everywhere) of `replacements` applies in order.
    """

    def __init__(
        self,
        content: str | None = None,
        *,
        append: bool = False,
        replacements: list[tuple[str, str, bool]] | None = None,
    ) -> None:
        self.content = content
        self.append = append
        self.replacements = replacements or []

    def apply(self, before: str) -> str | None:
        """The file's text after the call, with LF line ends; None if the call would fail.

        Replacing stops once the text is too large to be judged, since it can multiply the size.
        """
        if self.content is not None:
            return (before if self.append else "") + self.content.replace("\r\n", "\n")
        for old, new, everywhere in self.replacements:
            old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
            if old not in before:
                return None
            most = JUDGED_FILE_BYTES // max(len(new), 1) + 1
            before = before.replace(old, new, most if everywhere and old else 1)
            if len(before) > JUDGED_FILE_BYTES:
                break
        return before


class Event:
    """One action of an agent.

    `path` is absolute when an adapter or the shell reader makes the event, and relative to the
    project's root (see `at`) when it is matched; it is empty where the action names no file.
    `text` is the prompt, the text written and removed, the search pattern, the command line, the
    strings in a tool's input, or a failure's output.
    `commands` holds the words of each simple command behind the event, once for every layer of
    wrappers, each starting with the program's bare name and with prose left out.
    `tools` holds the names of the tool behind a `tool` or `failure` event. A failure is
    `unconfirmed` if its status was hidden, so that only its output can show it.
    `cell` has the id and the type of a notebook's edited cell, each empty if the call omits it.
    """

    __slots__ = ("cell", "change", "commands", "kind", "path", "text", "tools", "unconfirmed")

    def __init__(
        self,
        kind: str,
        path: str = "",
        text: str = "",
        commands: list[list[str]] | None = None,
        change: Change | None = None,
    ) -> None:
        self.kind = kind
        self.path = path
        self.text = text
        self.commands = commands or []
        self.change = change
        self.tools: list[str] = []
        self.unconfirmed = False
        self.cell = ("", "")

    def at(self, path: str) -> "Event":
        moved = Event(self.kind, path, self.text, self.commands, self.change)
        moved.tools, moved.unconfirmed, moved.cell = self.tools, self.unconfirmed, self.cell
        return moved

    def __repr__(self) -> str:
        return f"Event({self.kind!r}, {self.path!r}, {self.text[:60]!r})"


def write_events(path: str, content: str) -> list[Event]:
    change = Change(content)
    events = [Event("write", path, content, change=change)]
    if file_type(path):
        events.append(Event("edit", path, content + _removed_lines(path, content), change=change))
    return events


def _removed_lines(path: str, content: str) -> str:
    """What replacing a file drops, since `symbols` also match the text removed."""
    old = (read_file(path, _REPLACED_BYTES) or b"").decode("utf-8", "replace").splitlines()
    kept = set(content.splitlines()) if old else ()
    return "".join([f"\n{line}" for line in old if line not in kept])


def edit_events(path: str, replacements: list[tuple[str, str, bool]]) -> list[Event]:
    if len(replacements) == 1 and not replacements[0][0]:  # Replacing nothing creates the file.
        return write_events(path, replacements[0][1])
    text = "\n".join([f"{old}\n{new}" for old, new, _ in replacements])
    return [Event("edit", path, text, change=Change(replacements=replacements))]


class SessionStart:
    """A session begins or resumes. If `forgot`, the model lost what it had been told."""

    def __init__(self, *, forgot: bool = False, mid_turn: bool = False) -> None:
        self.forgot = forgot
        self.mid_turn = mid_turn


class AgentStart:
    """A subagent begins, in a harness whose later payloads will not say whose it is."""

    def __init__(self, agent: str) -> None:
        self.agent = agent


class Prompt:
    """A message that starts a turn; from the harness itself unless `from_person`."""

    def __init__(self, text: str, events: list[Event], *, from_person: bool = True) -> None:
        self.text = text
        self.events = events
        self.from_person = from_person


class PowerShellLine(str):
    """A command line in PowerShell. A plain `str` is one for a POSIX shell.

    The text carries its language, so whatever passes a command on needs to know of neither.
    """

    __slots__ = ()

    def __add__(self, more: str) -> "PowerShellLine":
        return PowerShellLine(f"{self}{more}")


def may_be_powershell(command: str) -> bool:
    """Whether some part may be PowerShell, where `del` is `rm` and the text shows no such word."""
    return (
        isinstance(command, PowerShellLine) or "pwsh" in command or "powershell" in command.lower()
    )


def may_change_folder(command: str) -> bool:
    """A quick test that spares reading most commands again. PowerShell has too many spellings."""
    return "cd" in command or isinstance(command, PowerShellLine)


class Call:
    """A tool call that is about to run. `command` is its shell command line, if it has one."""

    def __init__(
        self, events: list[Event], command: str = "", tool: str = "", id: str = ""
    ) -> None:
        self.events = events
        self.command = command
        self.tool = tool
        self.id = id

    def names(self) -> list[str]:
        """The names by which a trigger's `tools` can know this call's tool."""
        named = [name for event in self.events for name in event.tools]
        return named or ([self.tool] if self.tool else [])

    def may_change_memories(self) -> bool:
        """A quick test that passes every call which names DD's command or its memory files."""
        names = "\n".join([self.command, *[event.path for event in self.events]])
        return "deltadictum" in names or ".dd/memories" in names


class Outcome:
    """A call that has run, with its exit status: 1 for a failed tool, None if unknown.

    It is still `running` if the harness left it in the background.
    """

    def __init__(
        self, call: Call, status: int | None, output: str = "", *, running: bool = False
    ) -> None:
        self.running = running
        self.call = call
        self.status = status
        self.output = output


class Refusal:
    """A call that the person did not allow, and the `reason` that they typed."""

    def __init__(self, call: Call, reason: str) -> None:
        self.call = call
        self.reason = reason


class ReplyEnd:
    """Every call of one model reply has finished, and the model will now see the results."""


class TurnEnd:
    """The agent is stopping: `again` after a hook made it go on, `busy` with background work.

    `reply` is its last message, where the harness gives that.
    """

    def __init__(self, *, again: bool = False, busy: bool = False, reply: str = "") -> None:
        self.again = again
        self.busy = busy
        self.reply = reply


Moment = SessionStart | AgentStart | Prompt | Call | Outcome | Refusal | ReplyEnd | TurnEnd
