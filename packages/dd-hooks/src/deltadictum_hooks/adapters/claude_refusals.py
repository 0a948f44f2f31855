"""The calls that a person refused in Claude Code, with the reason that they typed.

A refused call gets no hook of its own. Its result shows in `PostToolBatch`, which reaches Python
only in some projects, and in the transcript.
"""

from deltadictum_core.api.local import Session, replace_file
from deltadictum_core.api.system import (
    FILE,
    file_type,
    open_file,
    os,
    parse_json,
    read_at,
    read_file,
)
from deltadictum_hooks.adapters.common import table_of, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    # A call's `tool_name`, `tool_input` and `tool_use_id`, as in a payload, and the reason.
    Refused = tuple[dict[str, Any], str]

_OPENING, _BEFORE_REASON = "The user doesn't want to", "the user said:"
_AFTER_REASON = "\n\nNote: The user's next message"
_OFFSET_FILE, _MOST_BYTES = "transcript-offset", 1024 * 1024


def refused_calls(payload: "dict[str, Any]", session: Session) -> "list[Refused]":
    event, transcript = payload["hook_event_name"], text_of(payload.get("transcript_path"))
    if event == "PostToolBatch":
        return _in_batch(payload)
    if session.agent or file_type(transcript) != FILE:  # A subagent is given its parent's.
        return []
    return _in_transcript(transcript, session.folder(), at_prompt=event == "UserPromptSubmit")


def _in_batch(payload: "dict[str, Any]") -> "list[Refused]":
    calls = payload.get("tool_calls")
    tables = [table_of(call) for call in calls] if isinstance(calls, list) else []
    return [(call, reason) for call in tables if (reason := _reason(call.get("tool_response")))]


def _in_transcript(path: str, folder: str, *, at_prompt: bool) -> "list[Refused]":
    """The refusals written since the session's last hook. `folder` keeps how far that one read."""
    stored = read_file(f"{folder}/{_OFFSET_FILE}", 20) or b""
    descriptor = open_file(path, os.O_RDONLY)
    try:
        size = os.fstat(descriptor).st_size
        # What precedes a session's first prompt was copied from another session.
        start = int(stored) if stored.isdigit() else size if at_prompt else 0
        start = max(min(start, size), size - _MOST_BYTES)
        data = read_at(descriptor, start, size - start)
    finally:
        os.close(descriptor)
    data = data[: data.rfind(b"\n") + 1]  # The last line may be half written.
    if data or not stored:
        replace_file(f"{folder}/{_OFFSET_FILE}", b"%d" % (start + len(data)))
    if _BEFORE_REASON.encode() not in data:
        return []
    blocks = [block for line in data.split(b"\n") for block in _blocks(line)]
    uses = {text_of(block.get("id")): block for block in blocks if block.get("type") == "tool_use"}
    refused = []
    for block in blocks:
        if block.get("is_error") and (reason := _reason(block.get("content"))):
            use = uses.get(id := text_of(block.get("tool_use_id")), {})
            call = {"tool_name": use.get("name"), "tool_input": use.get("input"), "tool_use_id": id}
            refused.append((call, reason))
    return refused


def _blocks(line: bytes) -> "list[dict[str, Any]]":
    try:
        content = table_of(table_of(parse_json(line)).get("message")).get("content")
    except ValueError:
        return []
    return [table_of(block) for block in content] if isinstance(content, list) else []


def _reason(result: object) -> str:
    """What the person typed, if `result` is that of a refused call."""
    if isinstance(result, list) and result:
        result = table_of(result[0]).get("text")
    text = text_of(result)
    reason = text.partition(_BEFORE_REASON)[2] if text.startswith(_OPENING) else ""
    return reason.partition(_AFTER_REASON)[0].strip()
