"""Full-text search over memories, for `recall` and for finding duplicates. Never for delivery.

The index lives in memory: a database file under `.dd/` could have come with a clone.
"""

import re
import sqlite3
import threading
import unicodedata
from collections.abc import Iterable

from attrs import frozen

from deltadictum_core.errors import DDError
from deltadictum_core.model.memory import Memory

DUPLICATE_SIMILARITY = 0.6
_MOST_TERMS = 64
_NEIGHBOURS = 50

_SCHEMA = """CREATE VIRTUAL TABLE memories
    USING fts5(topic, title, body, rest, tokenize = 'porter unicode61 remove_diacritics 2')"""
_RANKED = """SELECT rowid, -bm25(memories, 4, 4, 1.5, 1) AS score FROM memories
    WHERE memories MATCH ? ORDER BY score DESC, rowid LIMIT ?"""

# Thai, Lao, kana, Han and Hangul do not set words or their endings apart with spaces.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(f"([{_UNSPACED}]+)|([^\\W_{_UNSPACED}]+)")
_HUMP = re.compile("(?<=[a-z0-9])(?=[A-Z])")
_ENDING = re.compile("(?<=...)(?:ing|ed|es|e|s)$")
_FILLER = frozenset(
    """a an and are as at be by can do does for from has have how i if in into is it its of on or
    our so that the their then there this to was we what when where which why will with you
    """.split()  # noqa: SIM905
)


@frozen
class SearchHit:
    """A higher `score` is a better match. From `similar` it runs from 0 to 1."""

    memory: Memory
    score: float


class SearchIndex:
    """A search index that `update` keeps current. Threads may share one."""

    def __init__(self, memories: Iterable[Memory] = ()) -> None:
        self._lock = threading.Lock()
        self._rows: dict[int, Memory] = {}
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        try:
            self._database.execute(_SCHEMA)
        except sqlite3.OperationalError as error:
            raise DDError("This Python's SQLite lacks FTS5: use another Python build.") from error
        self.update(memories)

    def __del__(self) -> None:
        self._database.close()

    def update(self, memories: Iterable[Memory]) -> None:
        """Hold exactly `memories`, indexing only those that are new or changed."""
        wanted = {memory.id: memory for memory in memories}
        with self._lock, self._database:
            gone = [row for row, memory in self._rows.items() if wanted.get(memory.id) != memory]
            self._database.executemany("DELETE FROM memories WHERE rowid = ?", zip(gone))
            for row in gone:
                del self._rows[row]
            held = {memory.id for memory in self._rows.values()}
            fresh = [memory for memory in wanted.values() if memory.id not in held]
            rows = dict(enumerate(fresh, max(self._rows, default=0) + 1))
            self._database.executemany(
                "INSERT INTO memories(rowid, topic, title, body, rest) VALUES (?, ?, ?, ?, ?)",
                [(row, *_columns(memory)) for row, memory in rows.items()],
            )
            self._rows |= rows

    def search(self, query: str, limit: int = 10) -> list[SearchHit]:
        """Memories with any word of `query`, those with every word first. There is no syntax."""
        terms = [f'"{w}"*' if len(w) > 2 else f'"{w}"' for w in _search_terms(_words(query))]
        ranked = self._ranked(" AND ".join(terms), limit)
        if len(terms) > 1 and len(ranked) < limit:
            seen = {found.memory.id for found in ranked}
            some = self._ranked(" OR ".join(terms), limit)
            ranked += [found for found in some if found.memory.id not in seen]
        return ranked[:limit]

    def similar(self, memory: Memory, limit: int = 5, minimum: float = 0.2) -> list[SearchHit]:
        """Other memories that say much the same, by the share of words they have in common."""
        words = _search_terms(_words(f"{memory.title} {memory.body}"))
        stems = stems_of(memory)
        near = self._ranked(" OR ".join(f'"{word}"' for word in words), _NEIGHBOURS + limit)
        others = [found.memory for found in near if found.memory.id != memory.id]
        scored = [SearchHit(other, overlap(stems, stems_of(other))) for other in others]
        scored.sort(key=lambda found: -found.score)
        return [found for found in scored if found.score >= minimum][:limit]

    def duplicates(self, memory: Memory) -> list[SearchHit]:
        return self.similar(memory, minimum=DUPLICATE_SIMILARITY)

    def _ranked(self, expression: str, limit: int) -> list[SearchHit]:
        if not expression:
            return []
        with self._lock:
            rows = self._database.execute(_RANKED, (expression, min(limit, len(self._rows))))
            return [SearchHit(self._rows[row], score) for row, score in rows]


def _columns(memory: Memory) -> list[str]:
    rest = [memory.kind, memory.not_derivable, memory.check.say if memory.check else ""]
    for trigger in memory.triggers:
        rest += [entry for entries in trigger.conditions.values() for entry in entries]
    for evidence in memory.evidence:
        rest += [evidence.summary, evidence.path or ""]
    return [_indexed(text) for text in (memory.topic, memory.title, memory.body, " ".join(rest))]


def _indexed(text: str) -> str:
    """`text` as FTS5 should see it: `openStore` is also found by `store`."""
    if text.isascii() and not _HUMP.search(text):
        return text
    words = _words(text)
    parts = [_HUMP.sub(" ", word) for word in words if _HUMP.search(word)]
    characters = [word[0] for word in words if _is_pair(word)]
    characters += [run[-1] for run, _ in _WORD.findall(text) if len(run) > 1]
    return " ".join(words + parts + characters)


def _is_pair(word: str) -> bool:
    found = _WORD.match(word)
    return len(word) == 2 and found is not None and found[1] is not None


def _words(text: str) -> list[str]:
    """Runs of letters and digits; in a script without spaces, each pair of characters."""
    words = []
    for run, word in _WORD.findall(unicodedata.normalize("NFKC", text)):
        words += [word] if word else [run[at : at + 2] for at in range(max(len(run) - 1, 1))]
    return words


def _search_terms(words: list[str]) -> list[str]:
    distinct = list(dict.fromkeys(word.lower() for word in words))
    return ([word for word in distinct if word not in _FILLER] or distinct)[:_MOST_TERMS]


def stems_of(memory: Memory) -> set[str]:
    words = {word.casefold() for word in _words(f"{memory.title} {memory.body}")}
    return {_ENDING.sub("", word) for word in words - _FILLER}


def overlap(ours: set[str], theirs: set[str]) -> float:
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)
