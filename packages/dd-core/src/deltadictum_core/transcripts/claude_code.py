"""Claude Code's transcripts and streams, whose entries differ only in a few keys' names."""

import re
from collections.abc import Iterable

from deltadictum_core.transcripts.records import (
    Compaction,
    Json,
    RecordedCall,
    RecordedPrompt,
    Transcript,
    joined_text,
    text_in,
)

_NOT_TYPED = ("isMeta", "isCompactSummary", "isSynthetic")
# What the harness handles itself, and keeps in the transcript as if the person had said it.
_LOCAL = ("<command-name>", "<local-command-", "<bash-", "[Request interrupted")
_SLASH_COMMAND = re.compile(r"<command-(?:name|args)>(.*?)</command-", re.DOTALL)
_EXIT_CODE = re.compile(r"Exit code (\d{1,9})\s*")
_REFUSED = "The user doesn't want to"
_REASON = re.compile(r"(?:the user said|reason for the rejection):(.*)", re.DOTALL)
# With auto memory on, the harness adds this after the person's words.
_AFTER_REASON = "Note: The user's next message may contain"
_BLOCKED = re.compile(
    r"Hook \w+:|\w+:\S+ hook |Permission (to|for) |Tool permission request|Claude requested perm"
    r"|\[Request interrupted|.{0,200}(requires? approval|was blocked)"
)


def read_claude_code(transcript: Transcript, entries: Iterable[Json]) -> None:
    reader = _ClaudeCodeReader(transcript)
    for entry in entries:
        reader.read(entry)


class _ClaudeCodeReader:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript, self._items = transcript, transcript.items
        self._calls: dict[str, RecordedCall] = {}
        self._replies: dict[object, int] = {}
        self._seen: set[str] = set()

    def read(self, entry: Json) -> None:
        uuid, transcript = text_in(entry, "uuid"), self._transcript
        if uuid and uuid in self._seen:
            return
        self._seen.add(uuid)
        transcript.folder = transcript.folder or text_in(entry, "cwd")
        transcript.started = transcript.started or text_in(entry, "timestamp")
        # The last id is the session's own: a resumed session opens with its parent's entries.
        transcript.session = text_in(entry, "sessionId", "session_id") or transcript.session
        match entry:
            case {"requestSessionId": str(parent), "sessionId": own} if parent != own:
                self._items.clear()  # A fork opens with a copy of its parent's history.
            case {"type": "system", "subtype": "compact_boundary"}:
                self._items.append(Compaction(_agent(entry)))
            case {"type": "assistant", "message": {"content": [*blocks]} as message}:
                self._read_reply(entry, blocks, text_in(message, "id"))
            case {"type": "user", "message": {"content": content}}:
                self._read_user(entry, content)
            case {"attachment": {"type": "queued_command", "prompt": content}}:
                self._read_user(entry, content)  # Typed while the agent was working.

    def _reply(self, name: str = "") -> int:
        return self._replies.setdefault(name or object(), len(self._replies) + 1)

    def _read_reply(self, entry: Json, blocks: list[object], name: str) -> None:
        reply, cwd = self._reply(name), text_in(entry, "cwd")
        for block in blocks:
            match block:
                case {"type": "tool_use", "name": str(tool), "input": dict(given)}:
                    id = text_in(block, "id")
                    self._calls[id] = RecordedCall(
                        tool, given, reply, _agent(entry), cwd, id, branch=_branch(entry)
                    )
                    self._items.append(self._calls[id])

    def _read_user(self, entry: Json, content: object) -> None:
        for block in content if isinstance(content, list) else ():
            match block:
                case {"tool_use_id": str(id)} if id in self._calls:
                    _read_result(self._calls[id], dict(block), entry)
                    content = ""
        text = joined_text(content).strip()
        # No hook runs on the task that a subagent is given.
        if _agent(entry) or any(map(entry.get, _NOT_TYPED)) or text.startswith(_LOCAL):
            return
        if text.startswith("<command-message>"):
            text = " ".join(_SLASH_COMMAND.findall(text))
        if text:
            cwd, id = text_in(entry, "cwd"), text_in(entry, "uuid")
            from_person = not text.startswith("<task-notification>")
            self._items.append(
                RecordedPrompt(text, self._reply(), cwd, id, from_person, branch=_branch(entry))
            )


def _agent(entry: Json) -> str:
    named = text_in(entry, "agentId", "agent_id", "parent_tool_use_id")
    return named or ("subagent" if entry.get("isSidechain") else "")


def _branch(entry: Json) -> str | None:
    name = text_in(entry, "gitBranch")
    return "" if name == "HEAD" else name or None


def _read_result(call: RecordedCall, block: Json, entry: Json) -> None:
    if block.get("is_error"):
        _read_error(call, joined_text(block.get("content")))
        return
    call.status = None if call.tool == "Monitor" else 0
    call.output = joined_text(block.get("content")) if call.command else ""
    match entry.get("toolUseResult") or entry.get("tool_use_result"):
        case {"type": "create" | "update" as kind}:
            call.replaced = kind == "update"
        case {"backgroundTaskId": str()} | {"interrupted": True}:
            call.status = None


def _read_error(call: RecordedCall, text: str) -> None:
    if status := _EXIT_CODE.match(text):
        call.status, call.output = int(status[1]), text[status.end() :]
    elif text.startswith("<tool_use_error>"):
        call.ending = "invalid"
    elif text.startswith(_REFUSED):
        reason = _REASON.search(text.partition(_AFTER_REASON)[0])
        call.ending, call.reason = "refused", reason[1].strip() if reason else ""
    elif call.command or _BLOCKED.match(text):  # A command that ran always has an exit code.
        call.ending = "blocked"
    else:
        call.status, call.output = 1, text
