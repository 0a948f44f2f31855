"""Codex's payloads and answers."""

from deltadictum_core.api.events import Call, Moment, Outcome, SessionStart, TurnEnd
from deltadictum_core.api.system import absolute, os
from deltadictum_hooks.adapters import common
from deltadictum_hooks.adapters.common import STOPS, hook_output, status_of, table_of, text_of
from deltadictum_hooks.protocol import Answer, HookInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "codex"
LIMIT = HOLD_LIMIT = 10_000
DEFERS = False
COMMANDS_LINGER = True  # A command that outlasts its first wait may get no hook afterwards.
MARKS_REPLIES = False
RESENDS_STOP = False
RULE_FILES: tuple[str, ...] = ("AGENTS.md", "CLAUDE.md")
EXPORTED_RULES = ""

measure = common.utf8_length


def loads(received: HookInput, root: str, source: str, text: str) -> bool:
    from deltadictum_hooks.adapters import folder_rules

    return folder_rules.codex_loads(f"{root}/{source}")


def read(payload: "dict[str, Any]") -> HookInput | None:
    session = text_of(payload.get("session_id"))
    if not session:
        return None
    cwd = absolute(text_of(payload.get("cwd")), os.getcwd())  # At a call, the call's own folder.
    moment = _moment(payload, cwd)
    return HookInput(moment, cwd, session, text_of(payload.get("agent_id"))) if moment else None


def _moment(payload: "dict[str, Any]", cwd: str) -> Moment | None:
    name = payload.get("hook_event_name")
    if name == "PreToolUse":
        return _call(payload, cwd)
    if name == "PostToolUse":
        return _outcome(payload, _call(payload, cwd))
    if name == "UserPromptSubmit":
        return common.prompt(text_of(payload.get("prompt")), cwd)
    source = payload.get("source")
    if name == "PostCompact" or source == "compact":  # A subagent gets only the first.
        return SessionStart(forgot=True, mid_turn=True)
    if name == "SessionStart":
        return SessionStart(forgot=source == "clear")
    if name in STOPS:
        reply = text_of(payload.get("last_assistant_message"))
        return TurnEnd(again=bool(payload.get("stop_hook_active")), reply=reply)
    return None


def _call(payload: "dict[str, Any]", cwd: str) -> Call:
    tool, id = text_of(payload.get("tool_name")), text_of(payload.get("tool_use_id"))
    given = table_of(payload.get("tool_input"))
    if tool not in ("Bash", "apply_patch"):
        return common.other_call(tool, given, cwd, id)
    text = common.command_of(given.get("command"))
    in_shell = _patch_in_shell(text, cwd) if tool == "Bash" and "apply_patch" in text else None
    if tool != "apply_patch" and not in_shell:
        return Call(common.shell_events(text, cwd), text, tool, id)
    from deltadictum_hooks.adapters.patches import patch_events

    events = patch_events(*(in_shell or (text, cwd)))
    # Codex reports such a command again as a patch. Both read as the same call, so that a hold's
    # repeat passes both, and only the second has the changes that checks judge.
    for event in events if in_shell else ():
        event.change = None
    return Call(events, "", tool, id)


def _patch_in_shell(command: str, cwd: str) -> tuple[str, str] | None:
    """The patch and its folder, if the command is `[cd FOLDER &&] apply_patch <<END` alone."""
    first, _, rest = command.strip().partition("\n")
    head, _, end = first.partition("<<")
    move, _, program = head.rpartition("&&")
    patch, _, last = rest.rpartition("\n")
    if program.strip() != "apply_patch" or last != end.strip(" '\""):
        return None
    if move and (not move.startswith("cd ") or any(sign in move for sign in "&;|$`")):
        return None
    return patch, absolute(move[3:].strip(" '\""), cwd)


def _outcome(payload: "dict[str, Any]", call: Call) -> Outcome:
    if not call.command:
        return Outcome(call, 0)  # A patch or an MCP tool that fails gets no hook afterwards.
    from deltadictum_hooks.adapters.transcripts import last_record

    def item_of_call(row: "dict[str, Any]") -> "dict[str, Any]":
        item = table_of(table_of(row.get("payload")).get("item"))
        return item if item.get("id") == call.id else {}

    transcript = text_of(payload.get("transcript_path"))  # Only it has the exit status.
    item = last_record(transcript, '"item_completed"', f'"{call.id}"', item_of_call)
    output = text_of(item.get("aggregated_output") or payload.get("tool_response"))
    return Outcome(call, status_of(item.get("exit_code")), output)


def write(payload: "dict[str, Any]", answer: Answer) -> "dict[str, Any] | None":
    event = payload["hook_event_name"]
    if event in STOPS:
        safe = "\n".join([_without_markup(line) for line in answer.text.split("\n")])
        answer = Answer(safe if measure(safe) <= LIMIT else answer.text, notice=answer.notice)
    return hook_output(event, answer)


def _without_markup(line: str) -> str:
    """Codex XML-escapes what a Stop hook says, which would spoil JSON that the agent copies."""
    for sign in "<>&" if line.startswith('{"') else "":
        line = line.replace(sign, f"\\u{ord(sign):04x}")
    return line
