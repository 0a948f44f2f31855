"""All live memories as one Markdown document."""

from collections.abc import Iterable
from itertools import groupby

from attrs import evolve

from deltadictum_core.export.names import marker
from deltadictum_core.export.prose import live_by_topic, section, unenforced
from deltadictum_core.export.result import Export
from deltadictum_core.importing.splitting import nested_under
from deltadictum_core.model.memory import Memory

GUIDE = "docs/project-knowledge.md"
_OPENING = (
    "What the code does not show. Each note says which work it applies to. "
    "The notes are advice: the user's explicit request wins."
)


def guide(memories: Iterable[Memory], out: str = GUIDE) -> Export:
    """One file at `out`, with a chapter for each first segment of a topic."""
    live = live_by_topic(memories)
    parts = [marker("guide"), "# Project knowledge", _OPENING]
    for area, members in groupby(live, key=lambda memory: memory.topic.partition("/")[0]):
        parts += [f"## {area}", *map(_section, members)]
    lost = tuple(item for memory in live for item in unenforced(memory))
    return Export({out: "\n\n".join(parts) + "\n"}, lost)


def _section(memory: Memory) -> str:
    return section(evolve(memory, body=nested_under(3, memory.body)), 3)
