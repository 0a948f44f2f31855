"""Spelling out the characters that a person cannot see.

A terminal acts on control characters, and a model reads Unicode tags that no screen shows. All
text from a repository passes through `spell_out`, so a person and a model read the same thing.
"""

# Python calls these printable, but they draw nothing: fillers and variation selectors.
_BLANK = (
    (0x034F, 0x034F),
    (0x115F, 0x1160),
    (0x17B4, 0x17B5),
    (0x180B, 0x180F),
    (0x3164, 0x3164),
    (0xFE00, 0xFE0F),
    (0xFFA0, 0xFFA0),
    (0xE0100, 0xE01EF),
)
_EMOJI_STYLES = "\ufe0e\ufe0f"
_JOINERS_AND_DIRECTIONS = "\u200c\u200d\u200e\u200f"
_SPACES = "\xa0\u2002\u2003\u2007\u2009\u202f\u3000"


def spell_out(text: str, keep: str = "\t\n") -> str:
    """`text` with each unseen character written as in `\\x1b`, except those in `keep`."""
    if "\n" in keep:
        text = text.replace("\r\n", "\n")
    unseen = {char for char in set(text) if char not in keep and not _is_seen(char)}
    if not unseen:
        return text
    spelt = []
    for at, char in enumerate(text):
        hidden = char in unseen and not _shapes_writing(char, text[max(at - 2, 0) : at])
        spelt.append(ascii(char)[1:-1] if hidden else char)
    return "".join(spelt)


def printable(text: str) -> str:
    """`spell_out` for a name or a path, in which a tab or a line break is spelt out too."""
    return text if text.isascii() and text.isprintable() else spell_out(text, keep="")


def one_line(text: str) -> str:
    """`spell_out` for prose that must fit one line: each line break becomes a space."""
    for line_break in "\r\u2028\u2029":
        text = text.replace(line_break, "\n")
    return spell_out(" ".join([line.lstrip(" \t") for line in text.split("\n") if line]).strip())


def _is_seen(char: str) -> bool:
    if not char.isprintable():
        return char in _SPACES
    return char.isascii() or not any(low <= ord(char) <= high for low, high in _BLANK)


def _shapes_writing(char: str, before: str) -> bool:
    """Emoji, Persian and Hebrew need one such mark after a letter. A run of them hides a text."""
    if char in _JOINERS_AND_DIRECTIONS:
        before = before.removesuffix("\ufe0f")
    elif char not in _EMOJI_STYLES:
        return False
    return not before[-1:].isascii() and _is_seen(before[-1])
