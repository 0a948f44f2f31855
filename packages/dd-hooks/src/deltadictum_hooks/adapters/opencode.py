"""What DD's plugin for OpenCode sends, and its answers.

A payload is a plugin hook's name and two arguments, as `hook`, `input` and `output`. The plugin
adds `cwd`, `root` for the session that a subagent belongs to, and `again` and `reply` at a stop.
It adds `alone` after a call for which it ran no hook before.
"""

from deltadictum_core.api.events import (
    Call,
    Event,
    Moment,
    Outcome,
    Prompt,
    Refusal,
    SessionStart,
    TurnEnd,
)
from deltadictum_core.api.system import absolute, os, relative
from deltadictum_hooks.adapters import common
from deltadictum_hooks.adapters.common import hook_output, status_of, table_of, text_of
from deltadictum_hooks.protocol import Answer, HookInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "opencode"
LIMIT = HOLD_LIMIT = 200_000
DEFERS = False
MARKS_REPLIES = False
RESENDS_STOP = False
RULE_FILES: tuple[str, ...] = ("AGENTS.md", "CLAUDE.md")
EXPORTED_RULES = ""

_FILE_TOOLS = ("read", "write", "edit", "apply_patch", "grep", "glob")


def measure(text: str) -> int:
    """The text's length in characters."""
    return len(text)


def loads(received: HookInput, root: str, source: str, text: str) -> bool:
    from deltadictum_hooks.adapters import folder_rules

    return folder_rules.opencode_loads(received, f"{root}/{source}")


def read(payload: "dict[str, Any]") -> HookInput | None:
    given = table_of(payload.get("input"))
    event = table_of(given.get("event"))
    session = text_of((table_of(event.get("properties")) or given).get("sessionID"))
    cwd = absolute(text_of(payload.get("cwd")), os.getcwd())
    moment = _at_event(payload, event, cwd) if event else _at_hook(payload, given, cwd)
    if not session or moment is None:
        return None
    if isinstance(moment, Outcome) and moment.call.command:  # Jobs are told apart by their folder.
        folder = absolute(text_of(table_of(given.get("args")).get("workdir")), cwd)
        cwd = cwd if relative(folder, cwd) is None else folder
    root = text_of(payload.get("root")) or session
    received = HookInput(moment, cwd, root, "" if root == session else session)
    if isinstance(moment, Outcome) and payload.get("alone"):
        received.moment, received.outcome = moment.call, moment
    return received


def _at_hook(payload: "dict[str, Any]", given: "dict[str, Any]", cwd: str) -> Moment | None:
    hook, output = payload.get("hook"), table_of(payload.get("output"))
    if hook == "tool.execute.before":
        return _call(given, output.get("args"), cwd)
    if hook == "tool.execute.after":
        call = _call(given, given.get("args"), cwd)
        if not call.command:
            return Outcome(call, 0)
        status = status_of(table_of(output.get("metadata")).get("exit"))
        return Outcome(call, status, text_of(output.get("output")))
    return _prompt(output.get("parts"), cwd) if hook == "chat.message" else None


def _at_event(payload: "dict[str, Any]", event: "dict[str, Any]", cwd: str) -> Moment | None:
    name, about = event.get("type"), table_of(event.get("properties"))
    if name == "session.created":
        return None if table_of(about.get("info")).get("parentID") else SessionStart()
    if name == "session.compacted":
        return SessionStart(forgot=True, mid_turn=True)
    part = table_of(about.get("part"))
    if part.get("type") == "step-finish" and part.get("reason") == "stop":
        return TurnEnd(again=bool(payload.get("again")), reply=text_of(payload.get("reply")))
    state = table_of(part.get("state"))
    if state.get("status") == "error":
        call = _call(part, state.get("input"), cwd)
        error = text_of(state.get("error"))
        if error.startswith("The user rejected permission"):
            return Refusal(call, error.partition("feedback: ")[2])
        # A command that ends this way was stopped or never ran: one that fails has an `after`.
        return None if call.command else Outcome(call, 1, error)
    return None


def _prompt(parts: object, cwd: str) -> Prompt:
    typed = [table_of(part) for part in parts] if isinstance(parts, list) else []
    text = "\n".join(
        filter(None, [text_of(p.get("text")) for p in typed if not p.get("synthetic")])
    )
    if not text:
        return Prompt("", [], from_person=not all(part.get("synthetic") for part in typed))
    if text[0] == text[-1] == '"' and '"' not in text[1:-1].replace('\\"', ""):
        text = text[1:-1].replace('\\"', '"')  # `opencode run` quotes its argument.
    return common.prompt(text, cwd)


def _call(named: "dict[str, Any]", arguments: object, cwd: str) -> Call:
    tool, given, id = text_of(named.get("tool")), table_of(arguments), text_of(named.get("callID"))
    if tool in _FILE_TOOLS:
        return Call(_tool_events(tool, given, cwd), "", tool, id)
    if tool != "bash":
        return common.other_call(tool, given, cwd, id, "_")
    command = common.command_of(given.get("command"))
    folder = absolute(text_of(given.get("workdir")), cwd)
    return Call(common.shell_events(command, folder), command, tool, id)


def _tool_events(tool: str, given: "dict[str, Any]", cwd: str) -> list[Event]:
    if tool == "apply_patch":
        from deltadictum_hooks.adapters.patches import patch_events

        return patch_events(text_of(given.get("patchText")), cwd)
    if tool in ("grep", "glob"):
        folder, pattern = absolute(text_of(given.get("path")), cwd), text_of(given.get("pattern"))
        if tool == "glob":
            return common.glob_events(folder, pattern)
        return common.grep_events(folder, pattern, cwd, given.get("include"))
    named = text_of(given.get("filePath"))
    path = absolute(named, cwd)
    if named and tool == "read":
        return [Event("read", path)]
    if named and tool == "write":
        return common.write_events(path, text_of(given.get("content")))
    if named and tool == "edit":
        old, new = text_of(given.get("oldString")), text_of(given.get("newString"))
        return common.edit_events(path, [(old, new, bool(given.get("replaceAll")))])
    return []


def write(payload: "dict[str, Any]", answer: Answer) -> "dict[str, Any] | None":
    return hook_output(payload["hook"], answer)
