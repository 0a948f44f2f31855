"""Each live memory's closest duplicate, kept up to date as memories come and go.

`SearchIndex.duplicates` answers for one memory. Asking it of every one would take minutes in a
large store, so this applies its measure to the few memories that share the rarest words.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice

from deltadictum_core.api.store import DUPLICATE_SIMILARITY, Entry, overlap, stems_of

_HOLDERS_COUNTED, _COMPARED = 300, 8


class Duplicates:
    def __init__(self) -> None:
        self._entries: dict[str, Entry] = {}
        self._stems: dict[str, set[str]] = {}
        self._holders: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._closest: dict[str, tuple[float, str]] = {}

    def update(self, live: Iterable[Entry]) -> None:
        old, self._entries = self._entries, {entry.path: entry for entry in live}
        same = {n for n, e in self._entries.items() if n in old and old[n].version == e.version}
        gone, fresh = old.keys() - same, [name for name in self._entries if name not in same]
        for name in gone:
            for stem in self._stems.pop(name):
                del self._holders[stem][name]
            self._closest.pop(name, None)
        for name in fresh:
            self._stems[name] = stems_of(self._entries[name].memory)
            for stem in self._stems[name]:
                self._holders[stem][name] = None
        orphaned = [name for name, (_, other) in self._closest.items() if other in gone]
        for name in fresh + orphaned:
            self._closest.pop(name, None)
            score, other = max(self._scored(name), default=(0.0, ""))
            if score >= DUPLICATE_SIMILARITY:
                self._closest[name] = score, other

    def _scored(self, name: str) -> list[tuple[float, str]]:
        stems, topic = self._stems[name], self._entries[name].memory.topic
        shared: Counter[str] = Counter()
        room = _HOLDERS_COUNTED
        for stem in sorted(stems, key=lambda stem: (len(self._holders[stem]), stem)):
            shared.update(islice(self._holders[stem], room))
            if (room := room - len(self._holders[stem])) <= 0:
                break
        return [
            (overlap(stems, self._stems[other]), other)
            for other, _ in shared.most_common(_COMPARED)
            if self._entries[other].memory.topic != topic  # Those are a topic conflict.
        ]

    def pairs(self) -> list[tuple[Entry, Entry, float]]:
        """Each pair once: the newer memory, the older, and their share of words in common."""
        pairs = {}
        for name, (score, other) in self._closest.items():
            older, newer = sorted((self._entries[name], self._entries[other]), key=_age)
            pairs[newer.path, older.path] = newer, older, score
        return list(pairs.values())


def _age(entry: Entry) -> tuple[str, str]:
    return entry.memory.created or "", entry.path
