"""What DD answers to one inbox file."""

from typing import Literal, NamedTuple

from attrs import Factory, frozen

from deltadictum_capture.redaction import redact
from deltadictum_core.api.delivery import printable, shortened
from deltadictum_core.api.model import Memory

_OPENINGS = {
    "active": "stored as active ({topic}). Agents get it from now on, marked as unreviewed.",
    "candidate": "stored as a candidate ({topic}). It waits for a person, because:",
    "filed": "the request on {topic} is filed, and waits for a person.",
    "rejected": "rejected. The file stays; correct it if it is worth keeping, or delete it.",
}


class Reason(NamedTuple):
    """`code` is counted, and `text` is for the agent."""

    code: str
    text: str


@frozen
class Verdict:
    """`request` is None for a proposal, and empty for a request of no known kind."""

    result: Literal["active", "candidate", "filed", "rejected"]
    reasons: list[Reason] = Factory(list)
    memory: Memory | None = None
    notes: list[str] = Factory(list)
    request: str | None = None

    def row(self, file: str) -> dict[str, object]:
        row: dict[str, object] = {
            "type": "proposal" if self.request is None else "request",
            "file": redact(file),
            "result": self.result,
            "reasons": list(dict.fromkeys(reason.code for reason in self.reasons)),
        }
        row |= {"id": self.memory.id, "topic": self.memory.topic} if self.memory else {}
        return row | ({"request": self.request} if self.request and self.memory else {})

    def text(self, file: str, room: int) -> str:
        """At most `room` bytes. Where reasons must go, each code keeps its first."""
        opening = _OPENINGS[self.result].format(topic=self.memory.topic if self.memory else "")
        head = f"DD - {_line(file, 100)}: {opening}"
        firsts = {reason.code: reason for reason in reversed(self.reasons)}.values()
        ordered = sorted(self.reasons, key=lambda reason: reason not in firsts)
        lines = [f"- {_line(reason.text, 300)}" for reason in ordered[:100]]
        lines += [f"Note: {_line(note, 400)}" for note in self.notes]
        for kept in range(len(lines), 0, -1):
            more = [f"- and {len(lines) - kept} more"] * (kept < len(lines))
            if size(text := "\n".join([head, *lines[:kept], *more])) <= room:
                return text
        return head


def size(text: str) -> int:
    """Bytes, which no harness's own measure exceeds."""
    return len(text.encode("utf-8", "replace"))


def _line(text: str, length: int) -> str:
    return shortened(printable(redact(text)), length)
