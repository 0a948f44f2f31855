"""Codex's transcripts, as versions 0.118 to 0.177 write them.

Which lines tell of a call depends on the version and its settings, so each line adds what it knows
to the call with its id.
"""

import json
import re
import shlex
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import unquote

from deltadictum_core.shell.steps import program_name
from deltadictum_core.transcripts.records import (
    Compaction,
    Json,
    RecordedCall,
    RecordedPrompt,
    Transcript,
    joined_text,
    text_in,
)

_PROCESS = re.compile(r"^Process (exited with code|running with session ID) (-?\d{1,9})$", re.M)
_SHELL = re.compile(r"<shell>([^<]{1,300})</shell>")
_PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n", re.M)


def read_codex(transcript: Transcript, entries: Iterable[Json]) -> None:
    reader = _CodexReader(transcript)
    for entry in entries:
        if isinstance(payload := entry.get("payload"), dict):
            reader.read(text_in(entry, "type"), payload)


class _CodexReader:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript, self._items = transcript, transcript.items
        self._agent = self._cwd = ""
        self._reply = 1
        self._shell = "Bash"
        self._calls: dict[str, RecordedCall] = {}
        self._running: dict[str, RecordedCall] = {}
        self._patches: set[str] = set()

    def read(self, kind: str, payload: Json) -> None:
        id = text_in(payload, "call_id")
        match kind, payload:
            case "session_meta", _ if not self._transcript.session:
                self._read_start(payload)
            case "turn_context", {"cwd": str(cwd)}:
                self._cwd = cwd
            case "compacted", _:
                self._items.append(Compaction(self._agent))
            case _, {"type": "token_count"}:  # One follows each of the model's replies.
                self._reply += 1
            case _, {"type": "user_message", "message": content} | {
                "type": "item_completed",
                "item": {"type": "UserMessage", "content": content},
            }:
                self._read_prompt(joined_text(content).strip())
            case _, {"type": "message", "role": "user", "content": content}:
                if named := _SHELL.search(joined_text(content)):
                    self._shell = _shell_tool(named[1])
            case _, {"type": "function_call", "name": str(name), "arguments": str(arguments)}:
                self._read_request(id, name, arguments)
            case _, {"type": "function_call_output", "output": output} if id in self._calls:
                self._read_output(self._calls[id], joined_text(output))
            case _, {"type": "exec_command_end"}:
                self._read_command(id, payload)
            case _, {"type": "item_completed", "item": {"type": "CommandExecution"} as item}:
                self._read_command(text_in(item, "id"), dict(item))
            case _, {"type": "custom_tool_call", "name": "apply_patch", "input": str(patch)}:
                self._read_patch(id, patch)
            case _, {"type": "item_completed", "item": {"type": "FileChange"} as item}:
                self._read_changes(dict(item))

    def _read_start(self, meta: Json) -> None:
        transcript, parent = self._transcript, ""
        match meta.get("source"):
            case {"subagent": {"thread_spawn": {"parent_thread_id": str(parent)}}} | {
                "subagent": str(parent)
            }:
                self._agent = text_in(meta, "id") or "subagent"
        named = text_in(meta, "session_id", "forked_from_id", "parent_thread_id")
        transcript.session = named or parent or text_in(meta, "id")
        transcript.folder = self._cwd = text_in(meta, "cwd")
        transcript.started = text_in(meta, "timestamp")

    def _read_prompt(self, text: str) -> None:
        last = self._items[-1] if self._items else None
        told_twice = isinstance(last, RecordedPrompt) and last.text == text
        if text and not self._agent and not told_twice:
            self._items.append(RecordedPrompt(text, self._reply, self._cwd))
            self._reply += 1

    def _add(self, id: str, tool: str, given: Json, cwd: str = "") -> RecordedCall:
        call = RecordedCall(tool, given, self._reply, self._agent, cwd or self._cwd, id)
        self._items.append(call)
        return call

    def _read_request(self, id: str, name: str, arguments: str) -> None:
        given: object = None
        with suppress(ValueError, RecursionError):
            given = json.loads(arguments)
        match name, given:
            case "exec_command", {"cmd": str(command), **rest}:
                folder, shell = text_in(rest, "workdir"), text_in(rest, "shell")
                tool = _shell_tool(shell) if shell else self._shell
                self._calls[id] = self._add(id, tool, {"command": command}, folder)
            case "write_stdin", {"session_id": process} if str(process) in self._running:
                self._calls[id] = self._running[str(process)]  # Its output is that command's.

    def _read_output(self, call: RecordedCall, text: str) -> None:
        head, _, output = text.partition("\nOutput:\n")
        process = _PROCESS.search(head)
        if call.status is not None:
            return
        if not process:
            call.ending = "refused" if "rejected by user" in head[:200].lower() else call.ending
        elif process[1].startswith("exited"):
            call.status, call.output = int(process[2]), call.output + output
        else:
            self._running[process[2]] = call
            call.output += output

    def _read_command(self, id: str, ended: Json) -> None:
        if id not in self._calls:
            folder = unquote(text_in(ended, "cwd").removeprefix("file://"))
            given = {"command": _command_line(ended.get("command"))}
            self._calls[id] = self._add(id, "Bash", given, re.sub(r"^/(?=\w:/)", "", folder))
        call, status = self._calls[id], ended.get("exit_code")
        match ended.get("command"):
            case [str(program), *_] as argv if call.command == _script(argv):
                call.tool = _shell_tool(program)
        if ended.get("status") == "declined":
            call.ending = "refused"
        elif isinstance(status, int):
            call.status, call.output = status, text_in(ended, "aggregated_output")

    def _read_patch(self, id: str, patch: str) -> None:
        self._patches.add(id)
        parts = _PATCHED_FILE.split(patch)[1:]
        for action, path, lines in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            old, new = _sides(lines)
            self._add_change(id, path.strip(), None if action == "Add" else old, new)

    def _read_changes(self, item: Json) -> None:
        id, changes = text_in(item, "id"), item.get("changes")
        if id in self._patches or item.get("status") != "completed":
            return
        for path, change in changes.items() if isinstance(changes, dict) else ():
            match change:
                case {"type": "add", "content": str(content)}:
                    self._add_change(id, path, None, content)
                case dict():
                    self._add_change(id, path, *_sides(text_in(change, "unified_diff")))

    def _add_change(self, id: str, path: str, old: str | None, new: str) -> None:
        """`old` is None for a new file."""
        if old is None:
            call = self._add(f"{id} {path}", "Write", {"file_path": path, "content": new})
            call.replaced = False
        else:
            given = {"file_path": path, "old_string": old or "\n", "new_string": new}
            call = self._add(f"{id} {path}", "Edit", given)
        call.status = 0


def _command_line(argv: object) -> str:
    return (_script(argv) or shlex.join(map(str, argv))) if isinstance(argv, list) else ""


def _script(argv: object) -> str:
    """The line that a shell is started with; empty for any other program."""
    match argv:
        case [_, "-c" | "-lc" | "-Command", str(line)] | [_, "-NoProfile", "-Command", str(line)]:
            return line
    return ""


def _shell_tool(program: str) -> str:
    return "PowerShell" if program_name(program).lower() in ("pwsh", "powershell") else "Bash"


def _sides(diff: str) -> tuple[str, str]:
    """The text of a diff's hunks before the change, and after it."""
    lines = diff.split("\n")
    before = [f"{line[1:]}\n" for line in lines if line.startswith((" ", "-"))]
    after = [f"{line[1:]}\n" for line in lines if line.startswith((" ", "+"))]
    return "".join(before), "".join(after)
