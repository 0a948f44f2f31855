"""Gemini CLI's payloads and answers.

Text reaches the model only at a prompt and after a tool, so what DD has to say before a call
waits for that call's result.
"""

from deltadictum_core.api.events import Call, Event, Moment, Outcome, SessionStart, TurnEnd
from deltadictum_core.api.system import absolute, os, relative
from deltadictum_hooks.adapters import common
from deltadictum_hooks.adapters.common import table_of, text_of
from deltadictum_hooks.adapters.gemini_session import infer
from deltadictum_hooks.protocol import Answer, HookInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "gemini-cli"
LIMIT = HOLD_LIMIT = 10_000
DEFERS = True
MARKS_REPLIES = False
RESENDS_STOP = True
RULE_FILES: tuple[str, ...] = ("GEMINI.md",)
EXPORTED_RULES = ""
# These tools are never held, so their one hook is the one after them.
LOOKING = ("read_file", "grep_search", "glob", "list_directory")

_SHELL = "run_shell_command"
# A tool's result is cut at 64 KiB, and DD's text is at its end. A command's keeps its end.
_LONGEST_RESULT = 64 * 1024 - LIMIT - 1000

measure = common.utf8_length


def loads(received: HookInput, root: str, source: str, text: str) -> bool:
    from deltadictum_hooks.adapters import folder_rules

    return folder_rules.gemini_loads(received, f"{root}/{source}")


def read(payload: "dict[str, Any]") -> HookInput | None:
    session = text_of(payload.get("session_id"))
    cwd = absolute(text_of(payload.get("cwd")), os.getcwd())
    moment = _moment(payload, cwd) if session else None
    if moment is None:
        return None
    received = HookInput(moment, cwd, session)
    received.infer = lambda files: infer(received, files, text_of(payload.get("transcript_path")))
    received.heard = not isinstance(moment, Call)
    if isinstance(moment, Outcome):
        received.heard = _has_room(table_of(payload.get("tool_response")), moment.call)
        folder = _folder(table_of(payload.get("tool_input")), cwd)
        if moment.call.command and relative(folder, cwd):  # Jobs are told apart by their folder.
            received.cwd = folder
        if moment.call.tool in LOOKING:
            received.moment, received.outcome = moment.call, moment
    return received


def _has_room(response: "dict[str, Any]", call: Call) -> bool:
    """Whether text added to this result will reach the model."""
    if response.get("error"):
        return False
    return bool(call.command) or measure(_content(response)) <= _LONGEST_RESULT


def _content(response: "dict[str, Any]") -> str:
    parts = response.get("llmContent")
    if isinstance(parts, list):
        return "\n".join([text_of(table_of(part).get("text")) for part in parts])
    return text_of(parts)


def _moment(payload: "dict[str, Any]", cwd: str) -> Moment | None:
    name = payload.get("hook_event_name")
    if name == "BeforeTool":
        return _call(payload, cwd)
    if name == "AfterTool":
        return _outcome(_call(payload, cwd), table_of(payload.get("tool_response")))
    if name == "BeforeAgent":
        text = text_of(payload.get("prompt"))
        if text.startswith("<hook_context>"):  # What some hook said at the session's start.
            text = text.partition("</hook_context>")[2].lstrip()
        return common.prompt(text, cwd)
    if name == "SessionStart":
        return SessionStart()
    if name == "AfterAgent":
        reply = text_of(payload.get("prompt_response"))
        return TurnEnd(again=bool(payload.get("stop_hook_active")), reply=reply)
    return None


def _folder(given: "dict[str, Any]", cwd: str) -> str:
    return absolute(text_of(given.get("dir_path")), cwd)


def _call(payload: "dict[str, Any]", cwd: str) -> Call:
    tool, given = text_of(payload.get("tool_name")), table_of(payload.get("tool_input"))
    if tool in (*LOOKING, "write_file", "replace"):
        return Call(_tool_events(tool, given, cwd), "", tool)
    if mcp := table_of(payload.get("mcp_context")):
        tool = f"mcp__{text_of(mcp.get('server_name'))}__{text_of(mcp.get('tool_name'))}"
    if tool != _SHELL:
        return common.other_call(tool, given, cwd)
    command = common.command_of(given.get("command"))
    return Call(common.shell_events(command, _folder(given, cwd)), command, tool)


def _tool_events(tool: str, given: "dict[str, Any]", cwd: str) -> list[Event]:
    if tool in ("grep_search", "glob", "list_directory"):
        folder, pattern = _folder(given, cwd), text_of(given.get("pattern"))
        if tool == "glob":
            return common.glob_events(folder, pattern)
        return common.grep_events(folder, pattern, cwd, given.get("include_pattern"))
    named = text_of(given.get("file_path"))
    path = absolute(named, cwd)
    if named and tool == "read_file":
        return [Event("read", path)]
    if named and tool == "write_file":
        return common.write_events(path, text_of(given.get("content")))
    if named and tool == "replace":
        old, new = text_of(given.get("old_string")), text_of(given.get("new_string"))
        return common.edit_events(path, [(old, new, bool(given.get("allow_multiple")))])
    return []


def _outcome(call: Call, response: "dict[str, Any]") -> Outcome:
    """A command that has ended closes its result with any `Exit Code`, then its process group."""
    if error := table_of(response.get("error")):
        return Outcome(call, 1, text_of(error.get("message")))
    if not call.command:
        return Outcome(call, 0)
    whole = _content(response).removeprefix("<untrusted_context>\n")
    text, ended, _ = whole.removeprefix("Output: ").rpartition("\nProcess Group PGID: ")
    if not ended:  # It is in the background, or "Command was cancelled" by a person or a time-out.
        return Outcome(call, None, whole, running=not whole.startswith("Command was "))
    output, _, last = text.partition("\nBackground PIDs: ")[0].rpartition("\n")
    status = last.removeprefix("Exit Code: ")
    if status != last and status.removeprefix("-").isdecimal():
        return Outcome(call, int(status), output)
    return Outcome(call, None if last.startswith("Signal: ") else 0, text)


def write(payload: "dict[str, Any]", answer: Answer) -> "dict[str, Any] | None":
    event = payload["hook_event_name"]
    output: dict[str, Any] = {"systemMessage": answer.notice} if answer.notice else {}
    if not answer.text:
        return output
    if answer.held or event == "AfterAgent":
        return output | {"decision": "deny", "reason": answer.text}
    said = {"hookEventName": event, "additionalContext": answer.text}
    return output | {"hookSpecificOutput": said}
