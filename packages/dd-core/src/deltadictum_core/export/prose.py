"""Memories and their triggers in Markdown."""

from collections.abc import Iterable, Iterator, Sequence

from deltadictum_core.delivery import label
from deltadictum_core.export.result import Unexpressed
from deltadictum_core.index.build import as_text
from deltadictum_core.model.memory import Memory, Trigger
from deltadictum_core.model.status import live_memories

_FIELDS = {
    "paths": "of",
    "commands": "of",
    "symbols": "involving",
    "keywords": "mentioning",
    "not_paths": "except",
    "not_": "unless it says",
}


def live_by_topic(memories: Iterable[Memory]) -> list[Memory]:
    return sorted(live_memories(memories), key=lambda memory: (memory.topic, memory.id))


def title_of(memory: Memory) -> str:
    return " ".join(as_text(memory.title).split())


def describe(trigger: Trigger) -> str:
    """As in "read or edit of `src/**` involving `open_store`"."""
    fields = [
        f"{word} {_either([f'`{entry}`' for entry in entries])}"
        for name, word in _FIELDS.items()
        if (entries := getattr(trigger, name))
    ]
    return as_text(" ".join([_either(trigger.on), *fields]))


def _either(words: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def applies(memory: Memory) -> str:
    return f"Applies to: {'; '.join(map(describe, memory.triggers))}."


def section(memory: Memory, level: int) -> str:
    disputed = "[DISPUTED] " if memory.status == "contested" else ""
    heading = f"{'#' * level} {disputed}[{label(memory.kind)}] {title_of(memory)}"
    parts = [heading, applies(memory), as_text(memory.body)]
    if memory.check:
        parts.append(f"Watch for: {as_text(memory.check.say)}")
    return "\n\n".join(parts)


def unenforced(memory: Memory) -> Iterator[Unexpressed]:
    if memory.check:
        yield Unexpressed(memory.topic, "its check", "its message is written, but nothing runs it")
    if memory.hold:
        yield Unexpressed(memory.topic, "hold", "no call is held")
