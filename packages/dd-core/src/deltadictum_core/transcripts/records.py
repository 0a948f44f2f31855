"""A recorded session, in the same form whichever harness recorded it."""

from typing import Any, Literal

from attrs import Factory, define, frozen

from deltadictum_core.events import Event, PowerShellLine

_SHELLS = ("Bash", "PowerShell", "Monitor")

Json = dict[str, Any]
Format = Literal["transcript", "stream", "codex", "footprint"]


@define
class RecordedPrompt:
    """A message that began a turn. A footprint keeps its `events`, and at most part of its text."""

    text: str
    reply: int
    cwd: str = ""
    id: str = ""
    from_person: bool = True
    events: list[Event] | None = None
    branch: str | None = None


@define
class RecordedCall:
    """A tool call and its result. Every harness's tools go by Claude Code's names and keys.

    Calls that share a `reply` were all made before the model saw the result of any. `ending` is
    "refused" if the person refused the call, perhaps with a `reason`; "blocked" if a hook or a
    permission rule stopped it; and "invalid" if the harness turned it down before any hook.

    A call that ran has a `status`, None if that is unknown. `output` is kept for commands and for
    failures. `replaced` says whether a Write found a file there. Only a footprint has `events`.
    `branch` is empty for a detached HEAD, and None where it was not recorded.
    """

    tool: str
    input: Json
    reply: int
    agent: str = ""
    cwd: str = ""
    id: str = ""
    ending: Literal["ran", "refused", "blocked", "invalid"] = "ran"
    status: int | None = None
    output: str = ""
    reason: str = ""
    replaced: bool | None = None
    events: list[Event] | None = None
    branch: str | None = None

    @property
    def command(self) -> str:
        command = text_in(self.input, "command") if self.tool in _SHELLS else ""
        return PowerShellLine(command) if self.tool == "PowerShell" else command

    @property
    def took_effect(self) -> bool:
        """Whether it may have changed files. A failed command may have; a failed edit has not."""
        return self.ending == "ran" and bool(self.command or not self.status)


@frozen
class Compaction:
    """The agent lost what it had been told."""

    agent: str = ""


RecordedItem = RecordedPrompt | RecordedCall | Compaction


@define
class Transcript:
    """`folder` is where the session began and `started` an ISO time; either may be empty.

    A Codex subagent or fork has a file of its own, and shares its parent's `session`.
    """

    name: str
    format: Format
    session: str = ""
    folder: str = ""
    started: str = ""
    items: list[RecordedItem] = Factory(list)


def text_in(table: object, *keys: str) -> str:
    """The first text that a JSON object has under one of these keys, or nothing."""
    if isinstance(table, dict):
        for key in keys:
            if isinstance(value := table.get(key), str) and value:
                return value
    return ""


def joined_text(content: object) -> str:
    """The text of a message, which is a string or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(text_in(block, "text") for block in content)
    return content if isinstance(content, str) else ""
