"""Reading a recording, whose format is told from its content."""

import heapq
import json
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from attrs import define, evolve

from deltadictum_core.errors import DDError
from deltadictum_core.state import footprint
from deltadictum_core.transcripts.claude_code import read_claude_code
from deltadictum_core.transcripts.codex import read_codex
from deltadictum_core.transcripts.records import (
    Format,
    Json,
    RecordedCall,
    RecordedPrompt,
    Transcript,
    text_in,
)


@define
class TranscriptReader:
    """Reads one line at a time. `damaged` counts the lines that held no JSON object."""

    damaged: int = 0

    def read(self, file: Path, entries: Iterable[Json] | None = None) -> Transcript | None:
        """The session in a file, with its subagents; None for a file of no known format.

        The file is read once, so it may be a pipe. Pass its `entries` if it is open already.
        """
        rest, opening = iter(self.entries(file) if entries is None else entries), []
        for entry in rest:
            opening.append(entry)
            if format := format_of(entry):
                return self._read_as(format, file, chain(opening, rest))
        return None

    def _read_as(self, format: Format, file: Path, entries: Iterator[Json]) -> Transcript:
        transcript = Transcript(file.stem, format)
        if format == "codex":
            read_codex(transcript, entries)
        elif format == "footprint":
            if file.name == footprint.FOOTPRINT:
                transcript.name = file.resolve().parent.name
                if (older := file.with_name(footprint.OLDER)).is_file() and not older.is_symlink():
                    entries = chain(self.entries(older), entries)
            _read_footprint(transcript, entries)
        else:
            subagents = sorted(file.with_suffix("").glob("subagents/**/agent-*.jsonl"))
            own = file.parent.resolve()  # A link could lead anywhere.
            others = [self.entries(it) for it in subagents if own in it.resolve().parents]
            merged = heapq.merge(entries, *others, key=lambda it: text_in(it, "timestamp"))
            read_claude_code(transcript, merged)
        transcript.session = transcript.session or transcript.name
        return transcript

    def entries(self, file: Path) -> Iterator[Json]:
        try:
            with file.open("rb") as lines:
                # Claude Code's copies of its requests are most of a transcript's bytes.
                wanted = (it for it in lines if not it.startswith(b'{"type":"api-request'))
                yield from filter(None, map(self._entry, wanted))
        except OSError as error:
            raise DDError(f"Cannot read {file}: {error.strerror}.") from None

    def _entry(self, line: bytes) -> Json:
        try:
            entry = json.loads(line.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError):
            entry = None
        if isinstance(entry, dict):
            return entry
        if line.strip():
            self.damaged += 1
        return {}


def format_of(entry: Json) -> Format | None:
    match entry:
        case {"type": "start" | "turn" | "call", "at": _}:
            return "footprint"
        case {"type": "session_meta" | "event_msg" | "response_item", "payload": dict()}:
            return "codex"
        case {"type": "user" | "assistant", "message": dict()}:
            return "stream" if "parent_tool_use_id" in entry else "transcript"
    return None


def _read_footprint(transcript: Transcript, rows: Iterable[Json]) -> None:
    items, branch = transcript.items, None
    for row in rows:
        last = items[-1] if items else None
        match row:
            case {"type": "turn"}:
                branch = text_in(row, "branch") if "branch" in row else None
                events = footprint.events_of(row)
                items.append(RecordedPrompt("", len(items), events=events, branch=branch))
            case {"type": "call"}:
                items.append(_footprint_call(row, len(items), branch))
                branch = text_in(row, "branch") if "branch" in row else branch
            case {"preview": str(reason), "call": _}:
                refused = _footprint_call(row, len(items), branch)
                items.append(evolve(refused, ending="refused", reason=reason))
            case {"preview": str(words)} if isinstance(last, RecordedPrompt):
                last.text = words
            case {"type": "error", "line": str(line)} if isinstance(last, RecordedCall):
                last.status, last.output = last.status or 1, line  # A pipe may have hidden it.
            case {"summary": str(line)} if isinstance(last, RecordedCall):
                last.output += f"{line}\n"


def _footprint_call(row: Json, reply: int, branch: str | None) -> RecordedCall:
    command, status = text_in(row, "command"), row.get("status")
    shell = "PowerShell" if row.get("shell") == "powershell" else "Bash"
    return RecordedCall(
        shell if command else text_in(row, "tool"),
        {"command": command} if command else {},
        reply,
        text_in(row, "agent"),
        status=status if isinstance(status, int) else None,
        events=footprint.events_of(row),
        branch=branch,
    )
