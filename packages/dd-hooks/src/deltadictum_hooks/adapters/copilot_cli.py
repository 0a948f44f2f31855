"""GitHub Copilot CLI's payloads and answers.

DD installs its hooks under camelCase names. Their payloads name no event, so the keys tell it.
"""

from deltadictum_core.api.events import (
    Call,
    Event,
    Moment,
    Outcome,
    PowerShellLine,
    SessionStart,
    TurnEnd,
)
from deltadictum_core.api.system import FOLDER, absolute, file_type, os
from deltadictum_hooks.adapters import common
from deltadictum_hooks.adapters.common import table_of, text_of
from deltadictum_hooks.protocol import Answer, HookInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "copilot-cli"
LIMIT = HOLD_LIMIT = 10_000  # After a tool, the text of all hooks together is cut at 10,240.
DEFERS = False
MARKS_REPLIES = False
RESENDS_STOP = True
RULE_FILES: tuple[str, ...] = (".github/", ".claude/rules/", "AGENTS.md", "CLAUDE.md", "GEMINI.md")
EXPORTED_RULES = ".claude/rules/dd"

_SHELLS = ("bash", "powershell")
_FILE_TOOLS = ("view", "create", "edit", "grep", "rg", "glob")
# The tools whose success DD needs to see, besides those of MCP servers, named `server-tool`.
FOLLOWED = (*_SHELLS, "edit", "create", "apply_patch")
# These bring the end of a command that outlasted its call, as any does after 30 seconds.
POLLS = ("read_bash", "read_powershell")

measure = common.utf16_length


def loads(received: HookInput, root: str, source: str, text: str) -> bool:
    from deltadictum_hooks.adapters import folder_rules

    return folder_rules.copilot_loads(received, f"{root}/{source}", text)


def read(payload: "dict[str, Any]") -> HookInput | None:
    session = text_of(payload.get("parentAgentId")) or text_of(payload.get("sessionId"))
    cwd = absolute(text_of(payload.get("cwd")), os.getcwd())
    moment = _moment(payload, cwd, session) if session else None
    if moment is None:
        return None
    received = HookInput(moment, cwd, session, text_of(payload.get("agentId")))
    if isinstance(moment, Call) and not (moment.tool in FOLLOWED or "-" in moment.tool):
        received.outcome = Outcome(moment, 0)
    return received


def _moment(payload: "dict[str, Any]", cwd: str, session: str) -> Moment | None:
    if "toolArgs" in payload:
        call = _call(text_of(payload.get("toolName")), payload["toolArgs"], cwd)
        if "error" in payload:
            return Outcome(call, 1, text_of(payload["error"]))
        if "toolResult" not in payload:
            return call
        if call.tool in POLLS:
            return _polled(payload, cwd, session)
        return _outcome(call, _result(payload))
    if "prompt" in payload and "transformedPrompt" not in payload:
        return common.prompt(text_of(payload["prompt"]), cwd)
    if "source" in payload:  # A resumed session has lost what hooks said before tools.
        return SessionStart(forgot=payload["source"] == "resume")
    if "trigger" in payload:  # A compaction begins. Nothing reports its end.
        return SessionStart(forgot=True, mid_turn=True)
    # A subagent stops twice, and only the stop that has its `response` can send it back.
    if "stopReason" in payload and ("agentId" not in payload or "response" in payload):
        again = bool(payload.get("stop_hook_active"))
        return TurnEnd(again=again, reply=text_of(payload.get("response")))
    return None


def _call(tool: str, arguments: object, cwd: str) -> Call:
    if tool == "apply_patch":
        from deltadictum_hooks.adapters.patches import patch_events

        return Call(patch_events(text_of(arguments), cwd), "", tool)
    given = table_of(arguments)
    if tool in _FILE_TOOLS:
        return Call(_tool_events(tool, given, cwd), "", tool)
    if tool not in _SHELLS:
        return common.other_call(tool, given, cwd, separator="-")
    command = text_of(given.get("command"))
    command = PowerShellLine(command) if tool == "powershell" else command
    return Call(common.shell_events(command, cwd), command, tool)


def _tool_events(tool: str, given: "dict[str, Any]", cwd: str) -> list[Event]:
    if tool in ("grep", "rg", "glob"):
        paths, pattern = given.get("paths") or given.get("path"), text_of(given.get("pattern"))
        events: list[Event] = []
        for each in paths if isinstance(paths, list) else [paths]:
            folder = absolute(text_of(each), cwd)
            if tool == "glob":
                events += common.glob_events(folder, pattern)
            else:
                events += common.grep_events(folder, pattern, cwd, given.get("glob"))
        return events
    named = text_of(given.get("path"))
    path = absolute(named, cwd)
    if named and tool == "view":  # Of a folder, it shows a listing.
        return [Event("search" if file_type(path, follow=True) == FOLDER else "read", path)]
    if named and tool == "create":
        return common.write_events(path, text_of(given.get("file_text")))
    if named and tool == "edit":
        old, new = text_of(given.get("old_str")), text_of(given.get("new_str"))
        return common.edit_events(path, [(old, new, False)])
    return []


def _result(payload: "dict[str, Any]") -> str:
    return text_of(table_of(payload.get("toolResult")).get("textResultForLlm")).rstrip()


def _outcome(call: Call, text: str) -> Outcome:
    if not call.command:
        return Outcome(call, 0)
    status, output = _ending(text)
    return Outcome(call, status, output, running=status is None)


def _ending(text: str) -> tuple[int | None, str]:
    """A command that has ended closes its result with `<shellId: 1 completed with exit code 3>`."""
    output, _, last = text.rpartition("\n")
    status = last.rpartition(" with exit code ")[2].removesuffix(">")
    if last.startswith("<") and status.removeprefix("-").isdecimal():
        return int(status), output
    return None, text


def _polled(poll: "dict[str, Any]", cwd: str, session: str) -> Outcome | None:
    from deltadictum_hooks.adapters.copilot_shells import left_running

    status, output = _ending(_result(poll))
    shell = text_of(table_of(poll["toolArgs"]).get("shellId"))
    started = left_running(session, shell) if status is not None else {}
    if started.get("toolName") not in _SHELLS:
        return None
    call = _call(started["toolName"], started.get("arguments"), cwd)
    call.events = [event for event in call.events if event.kind == "run"]
    return Outcome(call, status, output)


def write(payload: "dict[str, Any]", answer: Answer) -> "dict[str, Any] | None":
    # Copilot CLI shows no `systemMessage`, but `doctor` reads it.
    output = {"systemMessage": answer.notice} if answer.notice else {}
    if not answer.text:
        return output
    if answer.held:
        return output | {"permissionDecision": "deny", "permissionDecisionReason": answer.text}
    if "stopReason" in payload:
        return output | {"decision": "block", "reason": answer.text}
    return output | {"additionalContext": answer.text}
