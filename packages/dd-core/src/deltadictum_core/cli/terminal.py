"""Making text from a repository safe to print."""

import re

# Control characters but tab and line feed, marks that reorder a line, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LINE_BREAK = re.compile("[\r\n\u2028\u2029]+[ \t]*")


def printable(text: str) -> str:
    """`text` with whatever a terminal would act on spelled out, as in `\\x1b[2J`."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return printable(_LINE_BREAK.sub(" ", text).strip())
