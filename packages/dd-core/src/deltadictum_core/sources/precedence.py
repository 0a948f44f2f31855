"""Which memory holds where several sources speak on one topic."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from deltadictum_core.settings import load_settings
from deltadictum_core.sources.source import PROJECT, SWITCHED_OFF, Source, Standing


class Precedence:
    """Judges live memories, which must come in the order of their sources.

    Unless `personal`, what one person muted does not count.
    """

    def __init__(self, root: Path, sources: Iterable[Source], *, personal: bool) -> None:
        self._switched_off = load_settings(root).packs_off
        self._muted = {
            source: load_settings(source.store_root(root)).muted
            for source in sources
            if personal and source.kind == "package"
        }
        self._speakers: defaultdict[str, list[Source]] = defaultdict(list)

    def standing(self, source: Source, topic: str) -> Standing:
        if source.kind == "pack" and topic in self._switched_off:
            return Standing(SWITCHED_OFF)
        earlier = [other for other in self._speakers[topic] if other != source]
        if winner := next((other for other in earlier if other.kind != "package"), None):
            return Standing(f"overridden by {'the ' if winner == PROJECT else ''}{winner.label}")
        self._speakers[topic].append(source)
        if topic in self._muted.get(source, ()):
            return Standing("muted in its package")
        inside = [it.name for it in earlier if source.kind != "package" or source.holds(it.name)]
        return Standing("", tuple(dict.fromkeys(inside)))


def distinct_id(id: str, source: Source, owners: dict[str, Source]) -> str:
    """An id is unique only in its own source. `owners` starts with the project's, and grows."""
    return id if owners.setdefault(id, source) == source else f"{source.label}:{id}"
