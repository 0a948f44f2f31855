"""Reading what `claude -p --output-format stream-json` prints.

Lines that are cut short, unknown or oddly shaped are passed over.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Literal

from attrs import Factory, define, frozen

from deltadictum_core.api.events import PowerShellLine
from deltadictum_hooks.api import table_of, text_of

Json = dict[str, Any]
_CONTEXT_PARTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_HELD = "hook error: DD - "


@define
class ToolCall:
    """`reply` counts the model's replies from 1. `stopped` says why the call never ran."""

    tool: str
    input: Json
    reply: int
    stopped: Literal["", "refused", "held"] = ""
    failed: bool = False

    @property
    def command(self) -> str:
        if self.tool == "PowerShell":
            return PowerShellLine(text_of(self.input.get("command")))
        return text_of(self.input.get("command")) if self.tool == "Bash" else ""


@frozen
class Shown:
    """Text that the model got after `calls` tool calls, too late for its reply number `reply`."""

    text: str
    via: Literal["hook", "tool"]
    calls: int
    reply: int


@define
class Stream:
    """One session. `answer` is the agent's last text before DD's ask at the end of the turn."""

    init: Json = Factory(dict)
    result: Json = Factory(dict)
    calls: dict[str, ToolCall] = Factory(dict)
    shown: list[Shown] = Factory(list)
    hook_notices: list[str] = Factory(list)
    replies: dict[str, int] = Factory(dict)
    model: str = ""
    answer: str = ""
    asked: bool = False
    peak_context: int = 0
    limit_resets_at: float | None = None
    retrying: bool = False

    @property
    def cost(self) -> float | None:
        """The session's cost in dollars, subagents included; None if it was cut off."""
        return _number(self.result.get("total_cost_usd"))


def read_stream(lines: Iterable[str]) -> Stream:
    stream = Stream()
    for line in lines:
        read_line(stream, line)
    return stream


def read_line(stream: Stream, line: str) -> None:
    entry = _parsed(line)
    match entry.get("type"), entry.get("subtype"):
        case "system", "init":
            stream.init = entry
        case "system", "hook_response":
            _read_hook(stream, entry)
        case "system", "api_retry":
            stream.retrying = True
        case "assistant", _:
            _read_reply(stream, entry)
        case "user", _:
            _read_tool_results(stream, entry)
        case "rate_limit_event", _:
            limit = table_of(entry.get("rate_limit_info"))
            if limit.get("status") == "rejected":
                stream.limit_resets_at = _number(limit.get("resetsAt"))
        case "result", _:
            _read_result(stream, entry)


def _read_reply(stream: Stream, entry: Json) -> None:
    message = table_of(entry.get("message"))
    if message.get("model") == "<synthetic>":  # The harness reporting an error.
        return
    # Each block of a reply comes on a line of its own, under the reply's id.
    name = text_of(message.get("id"))
    is_new = name not in stream.replies
    reply = stream.replies.setdefault(name, len(stream.replies) + 1)
    stream.retrying = False
    blocks = _tables(message.get("content"))
    for block in blocks:
        if block.get("type") == "tool_use":
            call = ToolCall(text_of(block.get("name")), table_of(block.get("input")), reply)
            stream.calls[text_of(block.get("id"))] = call
    if entry.get("parent_tool_use_id"):
        return
    usage = table_of(message.get("usage"))
    context = sum(int(_number(usage.get(part)) or 0) for part in _CONTEXT_PARTS)
    stream.peak_context = max(stream.peak_context, context)
    stream.model = stream.model or text_of(message.get("model"))
    if not stream.asked:
        stream.answer = f"{'' if is_new else stream.answer}\n{_text(blocks)}".strip()


def _read_tool_results(stream: Stream, entry: Json) -> None:
    for block in _tables(table_of(entry.get("message")).get("content")):
        if call := stream.calls.get(text_of(block.get("tool_use_id"))):
            content = block.get("content")
            text = text_of(content) or _text(_tables(content))
            call.failed = bool(block.get("is_error"))
            if call.failed and _HELD in text[:100]:
                call.stopped = "held"
            stream.shown.append(Shown(text, "tool", len(stream.calls), call.reply))


def _read_hook(stream: Stream, entry: Json) -> None:
    event, output = text_of(entry.get("hook_event")), _parsed(text_of(entry.get("stdout")))
    if notice := text_of(output.get("systemMessage")):
        stream.hook_notices.append(notice)
    said = table_of(output.get("hookSpecificOutput"))
    if text := text_of(said.get("additionalContext") or said.get("permissionDecisionReason")):
        stream.shown.append(Shown(text, "hook", len(stream.calls), len(stream.replies)))
        # Findings alone send the agent back to its task, so the answer after them counts.
        stream.asked |= event == "Stop" and ".dd/inbox" in text


def _read_result(stream: Stream, entry: Json) -> None:
    stream.result = entry  # The last one holds the whole cost.
    for denial in _tables(entry.get("permission_denials")):
        if call := stream.calls.get(text_of(denial.get("tool_use_id"))):
            call.stopped = call.stopped or "refused"


def _parsed(line: str) -> Json:
    with suppress(ValueError, RecursionError):
        return table_of(json.loads(line))
    return {}


def _tables(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _number(value: object) -> float | None:
    return value if isinstance(value, int | float) else None


def _text(blocks: list[Json]) -> str:
    return "\n".join(text_of(block.get("text")) for block in blocks if block.get("type") == "text")
