"""What each harness sends its hook. To time another harness, add it to `HARNESSES`."""

import json
import textwrap
from collections.abc import Callable, Mapping
from pathlib import Path

from attrs import frozen

from deltadictum_core.api.extensions import Json
from deltadictum_eval.bench.cases import CONTENT, EDIT, PROMPT, Case, Moment
from deltadictum_hooks.api import (
    CLAUDE_CODE,
    CODEX,
    COPILOT_CLI,
    GEMINI_CLI,
    GROK_BUILD,
    OPENCODE,
    HookOutput,
    Host,
    Scratch,
    payload,
    read_answer,
)

EVENTS: dict[Moment, str] = {
    "prompt": "UserPromptSubmit",
    "before call": "PreToolUse",
    "after call": "PostToolUse",
    "turn end": "Stop",
    "after reply": "PostToolBatch",
}
_COPILOT_EVENTS: dict[Moment, str] = {
    "prompt": "userPromptSubmitted",
    "before call": "preToolUse",
    "after call": "postToolUse",
    "turn end": "agentStop",
}
_GEMINI_EVENTS: dict[Moment, str] = {
    "prompt": "BeforeAgent",
    "before call": "BeforeTool",
    "after call": "AfterTool",
    "turn end": "AfterAgent",
}
_CALL = "call_bench"


def claude_code_call(root: Path, case: Case) -> tuple[str, Json]:
    """The tool's name and input."""
    if case.kind == "run":
        return "Bash", {"command": case.argument}
    file = {"file_path": str(root / case.argument)}
    if case.kind == "edit":
        return "Edit", file | {"old_string": EDIT[0], "new_string": EDIT[1]}
    if case.kind == "write":
        return "Write", file | {"content": CONTENT}
    return "Read", file


def claude_code(root: Path, session: str, moment: Moment, case: Case | None) -> Json:
    fields: Json = {"stop_hook_active": False} if moment == "turn end" else {"prompt": PROMPT}
    if case:
        tool, given = claude_code_call(root, case)
        fields = {"tool_name": tool, "tool_input": given, "tool_use_id": _CALL}
        if moment == "after call":
            fields["tool_response"] = {"stdout": case.output}
    return payload(root, session, EVENTS[moment], **fields)


def codex(root: Path, session: str, moment: Moment, case: Case | None) -> Json:
    """Codex's payload. Codex reads through the shell, and keeps exit statuses in its transcript."""
    sent = claude_code(root, session, moment, case)
    if not case:
        return sent
    hunk = f"*** Update File: {case.argument}\n@@\n-    {EDIT[0]}\n+    {EDIT[1]}"
    added = f"*** Add File: {case.argument}\n" + textwrap.indent(CONTENT, "+")
    tool, text = {
        "write": ("apply_patch", f"*** Begin Patch\n{added}*** End Patch\n"),
        "read": ("Bash", f"cat {case.argument}"),
        "run": ("Bash", case.argument),
        "edit": ("apply_patch", f"*** Begin Patch\n{hunk}\n*** End Patch\n"),
    }[case.kind]
    sent |= {"tool_name": tool, "tool_input": {"command": text}}
    if moment != "after call":
        return sent
    item = {"id": _CALL, "exit_code": _status(case), "aggregated_output": case.output}
    line = json.dumps({"payload": {"type": "item_completed", "item": item}})
    earlier = json.dumps({"payload": {"type": "message", "text": "words " * 200}})
    Path(sent["transcript_path"]).write_text(f"{earlier}\n" * 200 + f"{line}\n", "utf-8")
    return sent | {"tool_response": case.output}


def grok_build(root: Path, session: str, moment: Moment, case: Case | None) -> Json:
    """Grok Build's payload, with each field under two names and the output also as numbers."""
    sent = claude_code(root, session, moment, case) | {"sessionId": session}
    if not case:
        return sent
    tools = {"read": "read_file", "edit": "search_replace", "run": "run_terminal_command"}
    tool = tools.get(case.kind, "write")
    given = {"target_file": case.argument} if case.kind == "read" else sent["tool_input"]
    sent |= {"toolName": tool, "toolInput": given, "toolUseId": _CALL}
    if moment != "after call":
        return sent
    shown = f"exit: {_status(case)}\n{case.output}"
    result = {"output": list(shown.encode()), "output_for_prompt": shown}
    finished = result | {"exit_code": _status(case)}
    return sent | {"toolResult": finished, "tool_response": finished}


def opencode(root: Path, session: str, moment: Moment, case: Case | None) -> Json:
    """OpenCode's payload, as DD's plugin passes it on."""
    sent: Json = {"cwd": str(root), "input": {"sessionID": session}}
    if moment == "turn end":
        about = {"sessionID": session, "part": {"type": "step-finish", "reason": "stop"}}
        return sent | {"hook": "event", "input": {"event": {"properties": about}}}
    if not case:
        return sent | {"hook": "chat.message", "output": {"parts": [{"text": PROMPT}]}}
    tool, args = {
        "read": ("read", {"filePath": case.argument}),
        "edit": ("edit", {"filePath": case.argument, "oldString": EDIT[0], "newString": EDIT[1]}),
        "write": ("write", {"filePath": case.argument, "content": CONTENT}),
        "run": ("bash", {"command": case.argument}),
    }[case.kind]
    sent["input"] |= {"tool": tool, "callID": _CALL}
    sent["alone"] = case.kind == "read"
    if moment == "before call":
        return sent | {"hook": "tool.execute.before", "output": {"args": args}}
    sent["input"]["args"] = args
    output = {"output": case.output, "metadata": {"exit": _status(case)}}
    return sent | {"hook": "tool.execute.after", "output": output}


def copilot_cli(root: Path, session: str, moment: Moment, case: Case | None) -> Json:
    """Copilot CLI's payload, which names no event."""
    sent: Json = {"sessionId": session, "cwd": str(root)}
    if not case:
        return sent | ({"prompt": PROMPT} if moment == "prompt" else {"stopReason": "end_turn"})
    tool, given = {
        "read": ("view", {"path": case.argument}),
        "edit": ("edit", {"path": case.argument, "old_str": EDIT[0], "new_str": EDIT[1]}),
        "write": ("create", {"path": case.argument, "file_text": CONTENT}),
        "run": ("bash", {"command": case.argument}),
    }[case.kind]
    sent |= {"toolName": tool, "toolArgs": given}
    text = f"{case.output}\n<shellId: 1 completed with exit code {_status(case)}>"
    return sent | {"toolResult": {"textResultForLlm": text}} if moment == "after call" else sent


def gemini_cli(root: Path, session: str, moment: Moment, case: Case | None) -> Json:
    """Gemini CLI's payload, with a transcript in which the hook looks for a compaction."""
    sent = claude_code(root, session, moment, case) | {"hook_event_name": _GEMINI_EVENTS[moment]}
    Path(sent["transcript_path"]).write_text(json.dumps({"content": "words " * 1000}), "utf-8")
    if not case:
        return sent
    tools = {"read": "read_file", "edit": "replace", "write": "write_file"}
    text = f"Output: {case.output}\nExit Code: {_status(case)}\nProcess Group PGID: 1"
    tool = tools.get(case.kind, "run_shell_command")
    return sent | {"tool_name": tool, "tool_response": {"llmContent": text}}


def _status(case: Case) -> int:
    return int(bool(case.output))


@frozen
class Harness:
    """`events` names the harness's event for each moment at which it runs a hook.

    `payload` is given the root, the session, the moment and, around a tool call, the case.
    """

    host: Host
    events: Mapping[Moment, str]
    payload: Callable[[Path, str, Moment, Case | None], Json]
    read_answer: Callable[[bytes], HookOutput] = read_answer

    def moments(self, project: Scratch, case: Case) -> list[Moment]:
        """The case's moments at which the installed settings run a hook.

        Where a call's one hook comes after it, that hook delivers and so stands for the one before.
        """
        if case.moments == ("before call",) and not self._runs(project, "before call", case):
            return ["after call"]
        return [moment for moment in case.moments if self._runs(project, moment, case)]

    def _runs(self, project: Scratch, moment: Moment, case: Case) -> bool:
        if moment not in self.events:
            return False
        sent = self.payload(project.root, "bench", moment, case)
        if sent.get("alone"):  # OpenCode's plugin decides, and has no matcher.
            return moment == "after call"
        return project.runs_hook(
            self.events[moment], sent.get("toolName") or sent.get("tool_name", "")
        )

    def hook(
        self, project: Scratch, session: str, moment: Moment, case: Case | None = None
    ) -> tuple[str, bytes]:
        """The installed command, and what the harness would send it."""
        sent = self.payload(project.root, session, moment, case)
        return project.command(self.events[moment]), json.dumps(sent).encode()


_UNMARKED: dict[Moment, str] = {
    moment: event for moment, event in EVENTS.items() if moment != "after reply"
}

HARNESSES = {
    harness.host.name: harness
    for harness in [
        Harness(CLAUDE_CODE, EVENTS, claude_code),
        Harness(CODEX, _UNMARKED, codex),
        Harness(GROK_BUILD, _UNMARKED, grok_build),
        Harness(OPENCODE, dict.fromkeys(_UNMARKED, "Other"), opencode),
        Harness(COPILOT_CLI, _COPILOT_EVENTS, copilot_cli),
        Harness(GEMINI_CLI, _GEMINI_EVENTS, gemini_cli),
    ]
}
