"""A memory as an agent reads it."""

from deltadictum_core.events import Event
from deltadictum_core.index.reader import CompiledMemory
from deltadictum_core.unseen import printable

CLOSING = (
    "This is advice for the task at hand. The user's explicit request wins; "
    "if you set a note aside, mention it."
)
_PLACES = {
    "prompt": "this request",
    "run": "this command",
    "tool": "this call",
    "failure": "this failure",
}


def has_stale_evidence(memory: CompiledMemory) -> bool:
    if not memory.evidence or not memory.root:
        return False
    from deltadictum_core.store.evidence import is_stale

    return any(is_stale(memory.root, *cited) for cited in memory.evidence)


def label(kind: str) -> str:
    return "ABANDONED" if kind == "failed_approach" else kind.upper()


def source_mark(memory: CompiledMemory) -> str:
    """`[PACKAGE web] `, `[PACK style] ` or `[PERSONAL] `; nothing for the project's own."""
    kind, space, name = memory.source_label.partition(" ")
    return f"[{kind.upper()}{space}{name}] " if kind else ""


def render(memory: CompiledMemory, stale: bool | None = None) -> str:
    """The memory's line. Its evidence is read now unless `stale` is given."""
    marks = (
        ("[DISPUTED] ", memory.disputed),
        ("[STALE EVIDENCE] ", has_stale_evidence(memory) if stale is None else stale),
        ("[UNREVIEWED] ", not memory.reviewed),
    )
    marked = "".join([mark for mark, applies in marks if applies])
    return f"{marked}{source_mark(memory)}[{label(memory.kind)}] {memory.title} - {memory.body}"


def place_of(event: Event) -> str:
    if event.path:
        return printable(event.path if len(event.path) <= 120 else f"...{event.path[-117:]}")
    return _PLACES.get(event.kind, "this search")


def heading(place: str) -> str:
    return f"DD - project knowledge ({place}):"


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 3]}..."


def estimate_tokens(text: str) -> int:
    """About four bytes a token, which also holds roughly for other scripts."""
    return (len(text.encode("utf-8", "replace")) + 3) // 4
