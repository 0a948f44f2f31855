"""Grok Build's payloads and answers."""

from deltadictum_core.api.events import (
    AgentStart,
    Call,
    Event,
    Moment,
    Outcome,
    Prompt,
    SessionStart,
    TurnEnd,
)
from deltadictum_core.api.system import absolute, getenv, os
from deltadictum_hooks.adapters import common
from deltadictum_hooks.adapters.common import STOPS, hook_output, status_of, table_of, text_of
from deltadictum_hooks.protocol import Answer, HookInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "grok-build"
LIMIT = 10_000
HOLD_LIMIT = 256
DEFERS = True
MARKS_REPLIES = False
RESENDS_STOP = False
RULE_FILES: tuple[str, ...] = (".claude/rules/", ".cursor/rules/", "AGENTS.md", "CLAUDE.md")
EXPORTED_RULES = ""

_SHELLS, _POLL = ("run_terminal_command", "monitor"), "get_command_or_subagent_output"
_FILE_TOOLS = ("read_file", "search_replace", "write", "grep", "list_dir")
_FAILURES = ("FileNotFound", "IsADirectory", "NoMatchesFound")


def measure(text: str) -> int:
    """The text's length in characters."""
    return len(text)


def loads(received: HookInput, root: str, source: str, text: str) -> bool:
    from deltadictum_hooks.adapters import folder_rules

    return folder_rules.grok_loads(received, f"{root}/{source}")


def read(payload: "dict[str, Any]") -> HookInput | None:
    session = text_of(payload.get("sessionId") or payload.get("session_id"))
    cwd = absolute(text_of(payload.get("cwd")), os.getcwd())
    moment = _moment(payload, cwd) if session else None
    if moment is None:
        return None
    received = HookInput(moment, cwd, session)
    received.heard = not isinstance(moment, Prompt)
    # A subagent has a session id of its own, and only its start names the parent's.
    if payload.get("subagentType") and not isinstance(moment, AgentStart):
        received.session, received.agent = "", session
    return received


def _moment(payload: "dict[str, Any]", cwd: str) -> Moment | None:
    name = payload.get("hook_event_name")
    if name == "PreToolUse":
        return _call(payload, cwd)
    if name == "PostToolUse":
        return _outcome(payload, _call(payload, cwd), cwd)
    if name == "PostToolUseFailure":  # Only an MCP tool fails this way.
        status = None if payload.get("isInterrupt") else 1
        return Outcome(_call(payload, cwd), status, text_of(payload.get("error")))
    if name == "UserPromptSubmit":
        return common.prompt(text_of(payload.get("prompt")), cwd)
    if name == "SessionStart":  # It is not awaited, so it may come after the first delivery.
        return SessionStart()
    if name == "PostCompact":
        return SessionStart(forgot=True, mid_turn=True)
    if name == "SubagentStart" and (agent := text_of(payload.get("subagentId"))):
        return AgentStart(agent)
    if name in STOPS and payload.get("reason", "end_turn") == "end_turn":
        again, busy = payload.get("stopHookActive"), payload.get("backgroundTasks")
        reply = text_of(payload.get("lastAssistantMessage"))
        return TurnEnd(again=bool(again), busy=bool(busy), reply=reply)
    return None


def _field(payload: "dict[str, Any]", name: str) -> "dict[str, Any]":
    """Past 128 KiB, a tool's input or result is the start of its JSON, as a string."""
    value = payload.get(name)
    if not isinstance(value, str):
        return table_of(value)
    from deltadictum_hooks.adapters.cut_json import parse_start

    return parse_start(value)


def _command(given: "dict[str, Any]") -> str:
    return common.command_of(given.get("command"), getenv("GROK_SHELL") or "")


def _call(payload: "dict[str, Any]", cwd: str) -> Call:
    tool, given = text_of(payload.get("toolName")), _field(payload, "toolInput")
    id = text_of(payload.get("toolUseId"))
    if tool in _SHELLS:
        command = _command(given)
        call = Call(common.shell_events(command, cwd), command, tool, id)
    elif tool in _FILE_TOOLS:
        call = Call(_tool_events(tool, given, cwd), "", tool, id)
    else:  # An MCP tool's own input comes inside that of `use_tool`.
        call = common.other_call(tool, table_of(given.get("tool_input", given)), cwd, id)
    for event in call.events if payload.get("toolInputTruncated") else ():
        event.change = None  # A check would misjudge a part of the text.
    return call


def _tool_events(tool: str, given: "dict[str, Any]", cwd: str) -> list[Event]:
    if tool == "grep":
        path = absolute(text_of(given.get("path")), cwd)
        return common.grep_events(path, text_of(given.get("pattern")), cwd, given.get("glob"))
    if tool == "list_dir":
        return [Event("search", absolute(text_of(given.get("target_directory")), cwd))]
    named = text_of(given.get("target_file") or given.get("file_path"))
    path = absolute(named, cwd)
    if named and tool == "read_file":
        return [Event("read", path)]
    if named and tool == "write":
        return common.write_events(path, text_of(given.get("content")))
    if named and tool == "search_replace":
        old, new = text_of(given.get("old_string")), text_of(given.get("new_string"))
        return common.edit_events(path, [(old, new, bool(given.get("replace_all")))])
    return []


def _outcome(payload: "dict[str, Any]", call: Call, cwd: str) -> Outcome | None:
    result = _field(payload, "toolResult")
    if call.tool == _POLL:  # The only news of a command that went on in the background.
        task = table_of(result.get("Result"))
        command, status = _command(task), status_of(task.get("exit_code"))
        runs = [event for event in common.shell_events(command, cwd) if event.kind == "run"]
        ended = Outcome(
            Call(runs, command, call.tool, call.id), status, text_of(task.get("output"))
        )
        return ended if command and status is not None else None
    if call.command:
        first, _, output = text_of(result.get("output_for_prompt")).partition("\n")
        status = None if result.get("timed_out") else status_of(result.get("exit_code"))
        output = output if first.startswith("exit:") else f"{first}\n{output}"
        return Outcome(call, status, output, running=result.get("type") == "BackgroundTaskStarted")
    unapplied = result.get("type") == "SearchReplace" and "EditsApplied" not in result
    errors = [result[failure] for failure in _FAILURES if failure in result]
    said = [text_of(table_of(error).get("message", error)) for error in errors]
    return Outcome(call, int(unapplied or bool(errors)), "\n".join(said))


def write(payload: "dict[str, Any]", answer: Answer) -> "dict[str, Any] | None":
    return hook_output(payload["hook_event_name"], answer)
