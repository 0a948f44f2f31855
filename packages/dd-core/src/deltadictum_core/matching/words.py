"""Identifiers and phrases in text. On the fast path."""

_PUNCTUATION = "!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~"
_BETWEEN_IDENTIFIERS = str.maketrans(_PUNCTUATION, " " * len(_PUNCTUATION))
_CHUNK = 1 << 20
# Scripts written without spaces, or with particles attached: each letter counts as a word.
_UNSPACED = ((0x0E00, 0x109F), (0x1780, 0x17FF), (0x2E80, 0xD7AF), (0xF900, 0xFAFF))
# Latin, Greek and Cyrillic accents, the optional vowel points of Hebrew and Arabic, and the
# selectors that follow an emoji.
_ACCENTS = ((0x0300, 0x036F), (0x0591, 0x05BD), (0x064B, 0x065F), (0xFE00, 0xFE0F))


def _among(char: str, ranges: tuple[tuple[int, int], ...]) -> bool:
    return any(low <= ord(char) <= high for low, high in ranges)


def in_identifier(char: str) -> bool:
    return char == "_" or (char.isalnum() and (char.isascii() or not _among(char, _UNSPACED)))


def identifiers(text: str) -> set[str]:
    pieces: set[str] = set()
    start = 0
    while start < len(text):  # In chunks, or a huge text would take ten times its size.
        end = text.find("\n", start + _CHUNK) + 1 or len(text)
        pieces.update(text[start:end].translate(_BETWEEN_IDENTIFIERS).split())
        start = end
    for piece in [piece for piece in pieces if not (piece.isascii() and piece.isprintable())]:
        pieces.remove(piece)
        pieces.update("".join([char if in_identifier(char) else " " for char in piece]).split())
    return pieces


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
    found = []
    for piece in text.translate(_BETWEEN_IDENTIFIERS).replace("_", " ").split():
        found += [piece] if piece.isascii() else _foreign_words(piece)
    return found


def _foreign_words(piece: str) -> list[str]:
    from unicodedata import category, normalize

    bare = "".join([char for char in normalize("NFKD", piece) if not _among(char, _ACCENTS)])
    spaced = []
    plain = str.maketrans("łøđħ\u0131", "lodhi")  # Unicode does not take these letters apart.
    for char in normalize("NFC", bare).casefold().translate(plain):
        if category(char) == "So":
            spaced.append(f" {char} ")
        elif category(char)[0] not in "LMN":
            spaced.append(" ")
        else:
            spaced.append(f" {char} " if _among(char, _UNSPACED) else char)
    return "".join(spaced).split()


def has_phrase(found: list[str], phrase: list[list[str]]) -> bool:
    """Whether consecutive words are each one of the forms that the phrase allows there."""
    return bool(phrase) and any(
        all(found[start + at] in forms for at, forms in enumerate(phrase))
        for start in range(len(found) - len(phrase) + 1)
        if found[start] in phrase[0]
    )
