"""Identifiers and phrases in text."""

import sys

from deltadictum_core.index.reader import Index

_PUNCTUATION = "!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~"
_BETWEEN_IDENTIFIERS = str.maketrans(_PUNCTUATION, " " * len(_PUNCTUATION))
_CHUNK, _COMPOSED = 1 << 20, 128
_STROKES = str.maketrans("łøđħ\u0131", "lodhi")  # Unicode does not take these letters apart.
# Scripts written without spaces, or with particles attached: each letter counts as a word.
_UNSPACED = ((0x0E00, 0x109F), (0x1780, 0x17FF), (0x2E80, 0xD7AF), (0xF900, 0xFAFF))
# Latin, Greek and Cyrillic accents, the optional vowel points of Hebrew and Arabic, and the
# selectors that follow an emoji.
_ACCENTS = ((0x0300, 0x036F), (0x0591, 0x05BD), (0x064B, 0x065F), (0xFE00, 0xFE0F))


def _among(char: str, ranges: tuple[tuple[int, int], ...]) -> bool:
    return any(low <= ord(char) <= high for low, high in ranges)


def in_identifier(char: str) -> bool:
    return char == "_" or (char.isalnum() and (char.isascii() or not _among(char, _UNSPACED)))


def _chunks(text: str, size: int, gap: str) -> list[str]:
    """`text` cut at the first `gap` after each `size` characters."""
    chunks, start = [], 0
    while start < len(text):
        end = text.find(gap, start + size) + 1 or len(text)
        chunks.append(text[start:end])
        start = end
    return chunks


def identifiers(text: str) -> set[str]:
    found: set[str] = set()
    # In chunks, or a huge text would take ten times its size.
    for chunk in _chunks(text.translate(_BETWEEN_IDENTIFIERS), _CHUNK, " "):
        found.update(chunk.split())
    if not (text.isascii() and "".join(found).isprintable()):
        odd = [piece for piece in found if not (piece.isascii() and piece.isprintable())]
        found.difference_update(odd)
        rest = " ".join(odd)
        gaps = {ord(char): " " for char in set(rest) if not in_identifier(char)}
        found.update(rest.translate(gaps).split())
    return found


def has_symbol(text: str, symbol: str) -> bool:
    """Whether `symbol`, which may be dotted, stands in `text` as no part of a longer name."""
    at = text.find(symbol) if symbol else -1
    while at >= 0:
        end = at + len(symbol)
        joined_before = at > 0 and in_identifier(symbol[0]) and in_identifier(text[at - 1])
        joined_after = end < len(text) and in_identifier(symbol[-1]) and in_identifier(text[end])
        if not joined_before and not joined_after:
            return True
        at = text.find(symbol, at + 1)
    return False


def without_escapes(text: str) -> str:
    r"""`text` without the escapes that stick to a word, as in `grep '\bname\b'`."""
    for letter in "bBsSwWnt":
        text = text.replace("\\" + letter, " ")
    return text


def words(text: str) -> list[str]:
    """The words of a text in any script, without case or accents."""
    text = text.casefold().replace("c++", "cplusplus ").replace("c#", "csharp ")
    text = text.translate(_BETWEEN_IDENTIFIERS).replace("_", " ")
    found: list[str] = []
    for chunk in _chunks(text if text.isascii() else _spaced(text), _CHUNK, " "):
        found += map(sys.intern, chunk.split())  # A huge text repeats most of its words.
    return found


def _spaced(text: str) -> str:
    """`text` without accents, and with spaces between its words. Looks at each letter once."""
    from unicodedata import normalize

    bare = text.translate({ord(char): _unaccented(char) for char in set(text)})
    # Composing takes quadratic time in a run of marks, so even a word is cut if it is that long.
    pieces = [
        normalize("NFC", chunk[at : at + 2 * _COMPOSED])
        for chunk in _chunks(bare, _COMPOSED, " ")
        for at in range(0, len(chunk), 2 * _COMPOSED)
    ]
    plain = "".join(pieces).casefold()
    return plain.translate({ord(char): _set_apart(char) for char in set(plain)})


def _unaccented(char: str) -> str:
    from unicodedata import normalize

    return "".join([part for part in normalize("NFKD", char) if not _among(part, _ACCENTS)])


def _set_apart(char: str) -> str:
    from unicodedata import category

    if category(char) == "So":
        return f" {char} "
    if category(char)[0] not in "LMN":
        return " "
    return f" {char} " if _among(char, _UNSPACED) else char.translate(_STROKES)


def has_phrase(found: list[str], phrase: list[list[str]]) -> bool:
    """Whether consecutive words are each one of the forms that the phrase allows there."""
    return bool(phrase) and any(
        all(found[start + at] in forms for at, forms in enumerate(phrase))
        for start in range(len(found) - len(phrase) + 1)
        if found[start] in phrase[0]
    )


class EventText:
    """An event's text. It may be huge and shared by many events, so its answers are kept."""

    def __init__(self, text: str) -> None:
        self._text = f"{text}\n{without_escapes(text)}" if "\\" in text else text
        self._words: list[str] | None = None
        self._answers: dict[str, bool] = {}
        self._offsets: dict[str, set[int]] = {}

    def words(self) -> list[str]:
        if self._words is None:
            self._words = words(self._text)
        return self._words

    def has(self, entry: "str | list[list[str]]") -> bool:
        """Whether it holds a symbol, or a phrase."""
        if (key := repr(entry)) not in self._answers:
            self._answers[key] = (
                has_symbol(self._text, entry)
                if isinstance(entry, str)
                else has_phrase(self.words(), entry)
            )
        return self._answers[key]

    def offsets(self, index: Index, family: str) -> set[int]:
        if family not in self._offsets:
            names = identifiers(self._text) if family == "s" else set(self.words())
            self._offsets[family] = index.offsets_of_family(family, names)
        return self._offsets[family]
