"""What adapters share: a payload's fields, the usual tools' events, and the answer's form.

It is one module because each further import costs every hook call.
"""

from deltadictum_core.api.events import Call, Event, PowerShellLine, Prompt
from deltadictum_core.api.events import edit_events as edit_events
from deltadictum_core.api.events import write_events as write_events
from deltadictum_core.api.system import FILE, WINDOWS, absolute, encode, file_type, getenv
from deltadictum_hooks.protocol import Answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

STOPS = ("Stop", "SubagentStop")


def text_of(value: object) -> str:
    """A payload's string field; empty when it is missing or something else."""
    return value if isinstance(value, str) else ""


def table_of(value: object) -> "dict[str, Any]":
    """A payload's object field; empty when it is missing or something else."""
    return value if isinstance(value, dict) else {}


def status_of(value: object) -> int | None:
    return value if isinstance(value, int) else None


def utf8_length(text: str) -> int:
    return len(text) if text.isascii() else len(encode(text))


def utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text) + sum([char > "\uffff" for char in text])


def command_of(value: object, usual: str = "") -> str:
    """A payload's command, in a harness whose one shell tool may be either kind of shell.

    A hook that PowerShell starts has `DD_SHELL`. Without it, the `usual` shell counts, and then
    the system's.
    """
    shell = getenv("DD_SHELL") or usual or ("powershell" if WINDOWS else "sh")
    return PowerShellLine(text_of(value)) if shell in ("powershell", "pwsh") else text_of(value)


def shell_events(command: str, cwd: str) -> list[Event]:
    from deltadictum_core.api.shell import read_command

    return read_command(command, cwd, keep=True) if command else []


def other_call(
    tool: str, given: "dict[str, Any]", cwd: str, id: str = "", separator: str = ""
) -> Call:
    """A call of a tool that is no file tool and no shell.

    `separator` is the one character that the harness puts after an MCP server's name, if not `__`.
    """
    from deltadictum_core.api.events import joined_names, tool_call

    return tool_call(tool, given, cwd, id, joined_names(tool, separator) if separator else None)


def prompt(text: str, cwd: str) -> Prompt:
    from deltadictum_core.api.events import prompt_events

    return Prompt(text, prompt_events(text, cwd))


def grep_events(path: str, pattern: str, cwd: str, files: object) -> list[Event]:
    """`files` is the tool's filter. In a search of `cwd`, `db/**/*.sql` says where it looks."""
    events = [Event("search", path, pattern)]
    if file_type(path, follow=True) == FILE:
        events.append(Event("read", path))
    elif path == cwd and isinstance(files, str) and "/" in files and files[0] != "!":
        events.append(Event("search", glob_events(path, files)[0].path, pattern))
    return events


def glob_events(folder: str, pattern: str) -> list[Event]:
    """A search of the deepest folder that the pattern names outright."""
    wild = min([pattern.index(sign) for sign in "*?{" if sign in pattern], default=-1)
    named = pattern if wild < 0 else pattern[: pattern.rfind("/", 0, wild) + 1]
    return [Event("search", absolute(named, folder), pattern)]


def hook_output(event: str, answer: Answer, *, blocks_stop: bool = True) -> "dict[str, Any]":
    """The answer in Claude Code's form. Codex drops a whole answer that has any other key."""
    output: dict[str, Any] = {"systemMessage": answer.notice} if answer.notice else {}
    if not answer.text:
        return output
    if blocks_stop and event in STOPS:
        return output | {"decision": "block", "reason": answer.text}
    said = {"additionalContext": answer.text}
    if answer.held:
        said = {"permissionDecision": "deny", "permissionDecisionReason": answer.text}
    return output | {"hookSpecificOutput": {"hookEventName": event, **said}}
