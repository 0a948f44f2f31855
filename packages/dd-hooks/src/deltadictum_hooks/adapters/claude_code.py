"""Claude Code's payloads and answers."""

from deltadictum_core.api.events import (
    Call,
    Event,
    Moment,
    Outcome,
    PowerShellLine,
    Prompt,
    Refusal,
    ReplyEnd,
    SessionStart,
    TurnEnd,
)
from deltadictum_core.api.system import absolute, getenv, os
from deltadictum_hooks.adapters import common
from deltadictum_hooks.adapters.common import hook_output, table_of, text_of
from deltadictum_hooks.protocol import Answer, HookInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "claude-code"
LIMIT = HOLD_LIMIT = 10_000
DEFERS = False
MARKS_REPLIES = True
RESENDS_STOP = False
RULE_FILES: tuple[str, ...] = (".claude/rules/", "CLAUDE.md", "AGENTS.md")
EXPORTED_RULES = ".claude/rules/dd"
_SHELLS = ("Bash", "PowerShell", "Monitor")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_FILE_TOOLS = (*_EDITORS, "Read", "Grep", "Glob")
# The tools whose success DD needs to see, besides those of MCP servers.
FOLLOWED = (*_SHELLS, *_EDITORS)
# A variable that the installed command sets. Those of DD 0.1 do not, and follow every tool.
ONE_HOOK = "DD_ONE_HOOK"
# In the result of a call that a person refused, what they typed follows these words.
BEFORE_REASON = "the user said:"
_REFUSED, _AFTER_REASON = "The user doesn't want to", "\n\nNote: The user's next message"

# Grok Build, Cursor and Copilot CLI run the hooks in Claude Code's settings with their own
# payloads. Claude Code sends none of these keys.
_FOREIGN_KEYS = (
    "hookEventName",
    "sessionId",
    "timestamp",
    "conversation_id",
    "cursor_version",
    "tool_result",
    "turn_id",
)
_NOTIFICATION = "<task-notification>"

measure = common.utf16_length


def loads(received: HookInput, root: str, source: str, text: str) -> bool:
    from deltadictum_hooks.adapters import claude_rules

    return claude_rules.loads(received, root, source, text)


def read(payload: "dict[str, Any]") -> HookInput | None:
    session = text_of(payload.get("session_id"))
    if not session or any(key in payload for key in _FOREIGN_KEYS):
        return None
    cwd = absolute(text_of(payload.get("cwd")), os.getcwd())
    moment = _moment(payload, cwd)
    if moment is None:
        return None
    received = HookInput(moment, cwd, session, text_of(payload.get("agent_id")))
    if isinstance(moment, Call) and not _is_followed(moment.tool):
        received.outcome = Outcome(moment, 0)
    if isinstance(moment, ReplyEnd):
        received.refusals = _refusals(payload.get("tool_calls"), cwd)
    return received


def _refusals(calls: object, cwd: str) -> list[Refusal]:
    """The calls of a reply that a person refused with a reason. They get no hook of their own."""
    tables = map(table_of, calls if isinstance(calls, list) else [])
    reasons = [(call, _reason(call.get("tool_response"))) for call in tables]
    return [Refusal(_call(call, cwd), reason) for call, reason in reasons if reason]


def _reason(result: object) -> str:
    if isinstance(result, list) and result:
        result = table_of(result[0]).get("text")
    text = text_of(result)
    reason = text.partition(BEFORE_REASON)[2] if text.startswith(_REFUSED) else ""
    return reason.partition(_AFTER_REASON)[0].strip()


def _is_followed(tool: str) -> bool:
    """Whether a hook will also run after the call succeeds."""
    return tool in FOLLOWED or tool.startswith("mcp__") or not getenv(ONE_HOOK)


def _moment(payload: "dict[str, Any]", cwd: str) -> Moment | None:
    name = payload.get("hook_event_name")
    if name == "PreToolUse":
        return _call(payload, cwd)
    if name in ("PostToolUse", "PostToolUseFailure"):
        return _outcome(payload, _call(payload, cwd))
    if name == "PostToolBatch":
        return ReplyEnd()
    if name == "UserPromptSubmit":
        text = text_of(payload.get("prompt"))
        is_notification = text.lstrip().startswith(_NOTIFICATION)
        return Prompt(text, [], from_person=False) if is_notification else common.prompt(text, cwd)
    if name == "SessionStart":
        source = payload.get("source")
        return SessionStart(forgot=source in ("compact", "clear"), mid_turn=source == "compact")
    # The agent that writes a compaction's summary stops too, with no type.
    if name == "Stop" or (name == "SubagentStop" and payload.get("agent_type")):
        again, busy = payload.get("stop_hook_active"), payload.get("background_tasks")
        reply = text_of(payload.get("last_assistant_message"))
        return TurnEnd(again=bool(again), busy=bool(busy), reply=reply)
    return None


def _call(payload: "dict[str, Any]", cwd: str) -> Call:
    tool, given = text_of(payload.get("tool_name")), table_of(payload.get("tool_input"))
    command = text_of(given.get("command")) if tool in _SHELLS else ""
    id = text_of(payload.get("tool_use_id"))
    if not command and tool not in _FILE_TOOLS:
        return common.other_call(tool, given, cwd, id)
    command = PowerShellLine(command) if tool == "PowerShell" else command
    events = common.shell_events(command, cwd) if command else tool_events(tool, given, cwd)
    return Call(events, command, tool, id)


def tool_events(tool: str, given: "dict[str, Any]", cwd: str) -> list[Event]:
    """The events of one of Claude Code's file tools."""
    if tool in ("Grep", "Glob"):
        folder, pattern = absolute(text_of(given.get("path")), cwd), text_of(given.get("pattern"))
        if tool == "Glob":
            return common.glob_events(folder, pattern)
        return common.grep_events(folder, pattern, cwd, given.get("glob"))
    named = text_of(given.get("file_path") or given.get("notebook_path"))
    if not named:
        return []
    path = absolute(named, cwd)
    if tool == "Read":
        return [Event("read", path)]
    if tool == "Write":
        return common.write_events(path, text_of(given.get("content")))
    if tool in ("Edit", "MultiEdit"):
        edits = given.get("edits") or [given]
        return common.edit_events(path, [_replacement(edit) for edit in edits])
    if tool == "NotebookEdit":
        source = "" if given.get("edit_mode") == "delete" else text_of(given.get("new_source"))
        event = Event("edit", path, source)
        event.cell = text_of(given.get("cell_id")), text_of(given.get("cell_type"))
        return [event]
    return []


def _replacement(edit: "dict[str, Any]") -> tuple[str, str, bool]:
    old, new = text_of(edit.get("old_string")), text_of(edit.get("new_string"))
    return old, new, bool(edit.get("replace_all"))


def _outcome(payload: "dict[str, Any]", call: Call) -> Outcome:
    if payload["hook_event_name"] == "PostToolUseFailure":
        error = text_of(payload.get("error"))
        first, _, rest = error.partition("\n")
        status = first.removeprefix("Exit code ")
        if payload.get("is_interrupt"):
            return Outcome(call, None, error)
        return Outcome(call, int(status), rest) if status.isdecimal() else Outcome(call, 1, error)
    response = payload.get("tool_response")
    if call.command and call.tool not in ("Bash", "PowerShell"):
        # A monitor or an MCP tool does not give its command's status.
        return Outcome(call, None, running=call.tool == "Monitor")
    if not call.command or not isinstance(response, dict):
        return Outcome(call, 0)
    unfinished = response.get("backgroundTaskId") or response.get("interrupted")
    streams = [text_of(response.get("stdout")), text_of(response.get("stderr"))]
    return Outcome(
        call,
        None if unfinished else 0,
        "\n".join(filter(None, streams)),
        running=bool(response.get("backgroundTaskId")),
    )


def write(payload: "dict[str, Any]", answer: Answer) -> "dict[str, Any] | None":
    return hook_output(payload["hook_event_name"], answer, blocks_stop=False)
