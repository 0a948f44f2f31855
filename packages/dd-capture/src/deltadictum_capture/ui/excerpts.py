"""The lines that evidence cites, read only from inside the project."""

from pathlib import Path
from typing import Literal

from attrs import frozen

from deltadictum_core.api.delivery import FILE_BYTES, citation, locate
from deltadictum_core.api.model import Evidence, Memory
from deltadictum_core.api.store import text_lines
from deltadictum_core.api.system import inside, read_inside

_AROUND, _MOST_LINES, _OPENING_LINES, _WIDTH = 2, 200, 12, 400

EvidenceState = Literal["", "unchanged", "moved", "changed", "gone", "outside the project"]


@frozen
class Excerpt:
    """Each line has its number, its text and whether it is cited. `more` counts those left out."""

    item: Evidence
    state: EvidenceState = ""
    lines: tuple[tuple[int, str, bool], ...] = ()
    more: int = 0

    @property
    def is_stale(self) -> bool:
        return self.state in ("changed", "gone", "outside the project")


def excerpts(root: Path, memory: Memory) -> list[Excerpt]:
    return [_excerpt(root.as_posix(), item) for item in memory.evidence]


def _excerpt(root: str, item: Evidence) -> Excerpt:
    if item.type != "file" or not item.path:
        return Excerpt(item)
    data = read_inside(root, item.path, FILE_BYTES)
    if data is None:
        return Excerpt(item, "gone" if inside(root, item.path) else "outside the project")
    state, cited = _locate(data, item)
    if is_binary(data):
        return Excerpt(item, state)
    lines = text_lines(data)
    first, last = (max(cited[0] - _AROUND, 1), cited[1] + _AROUND) if cited else (1, len(lines))
    wanted = range(first, min(last, len(lines)) + 1)
    shown = tuple(
        (n, clipped(lines[n - 1]), cited is not None and cited[0] <= n <= cited[1])
        for n in wanted[: _MOST_LINES if cited else _OPENING_LINES]
    )
    return Excerpt(item, state, shown, len(wanted) - len(shown))


def _locate(data: bytes, item: Evidence) -> tuple[EvidenceState, tuple[int, int] | None]:
    """The state of a citation and its lines today. Changed text keeps its old lines."""
    intact: EvidenceState = "unchanged" if item.sha256 else ""
    if item.lines is None:
        same = item.sha256 in (None, citation(data, None)[0])
        return intact if same else "changed", None
    now = locate(data, item.lines, item.sha256, item.size)
    if now is None:
        return "changed", item.lines
    return intact if now[0] == item.lines[0] else "moved", now


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:8000]


def clipped(line: str) -> str:
    return f"{line[:_WIDTH]}…" if len(line) > _WIDTH else line
