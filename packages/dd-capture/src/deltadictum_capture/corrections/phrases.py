"""Matching the phrases of `languages` against a sentence, word by word. On the fast path."""

from deltadictum_capture.corrections.speech import plain

_MAX_GAP = 6
_MAX_WORDS = 80


class Sentence:
    """A sentence as one language reads it. Commas stand between its clauses and at both ends."""

    __slots__ = ("asks", "known", "language", "text", "words")

    def __init__(self, text: str, language: dict[str, str]) -> None:
        self.text, self.language = text, language
        self.words = [","]
        fillers = [",", *language["fillers"].split()]
        for word in plain(text).split()[:_MAX_WORDS]:
            if self.words[-1] != "," or word not in fillers:
                self.words.append(word)
        self.words.append(",")
        self.known = {"~", *self.words}
        self.asks = "?" in text[-3:] or self.words[1] in language["questions"].split()

    def has(self, table: str) -> bool:
        return self._holds(table, range(len(self.words)))

    def opens(self, table: str) -> bool:
        return self._holds(table, range(1, 2))

    def _holds(self, table: str, starts: range) -> bool:
        for phrase in self.language[table].replace("^", ",").replace("$", ",").split("|"):
            parts = [part.split("/") for part in phrase.split()]
            if any(self.known.isdisjoint(part) for part in parts):
                continue
            if any(self._fits(parts, at) for at in starts):
                return True
        return False

    def _fits(self, parts: list[list[str]], at: int) -> bool:
        for place, part in enumerate(parts):
            if part == ["~"]:
                return any(self._fits(parts[place + 1 :], at + gap) for gap in range(_MAX_GAP + 1))
            if at >= len(self.words) or self.words[at] not in part:
                return False
            at += 1
        return True
