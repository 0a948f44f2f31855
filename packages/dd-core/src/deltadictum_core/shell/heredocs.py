"""Finding and parsing the body of a heredoc. On the fast path, loaded only for one."""

from deltadictum_core.shell.syntax import BARE, OPAQUE, QUOTED, Parser, Unreadable, Word

_MAX_NEAR_MISSES = 5000


def read_heredoc(parser: Parser, word: Word, indented: bool) -> None:
    """Turn `word`, which holds the delimiter, into the body that starts where `parser` is."""
    start, expands = parser.at, all(kind == BARE for kind, _ in word.parts)
    end, parser.at = _find_end(parser, word.text(), indented)
    body = parser.text[start:end]
    word.start, word.end = parser.offset + start, parser.offset + end
    word.parts, word.scripts = [(QUOTED, body)], []
    if expands and ("$" in body or "`" in body or "\\" in body):
        _parse_expansions(parser, word, body)
    if indented:
        _strip_tabs(word)


def _find_end(parser: Parser, delimiter: str, indented: bool) -> tuple[int, int]:
    """Where the body ends, and where the commands go on. An unclosed body takes all the rest."""
    text, at = parser.text, parser.at
    for _ in range(_MAX_NEAR_MISSES):
        if at >= len(text) or (found := text.find(delimiter, at)) < 0:
            return len(text), len(text)
        start, end = text.rfind("\n", 0, found) + 1, parser.find("\n", found)
        after = found + len(delimiter)
        if start == found or (indented and not text[start:found].strip("\t")):
            if text[after:end] in ("", "\r"):
                return start, min(end + 1, len(text))
            if parser.depth and text[after:end].rstrip() in (")", ')"'):
                return start, after
        at = end + 1
    parser.work -= _MAX_NEAR_MISSES
    return _find_exact_end(text, at - 1, delimiter, indented)


def _find_exact_end(text: str, at: int, delimiter: str, indented: bool) -> tuple[int, int]:
    """For a body so full of its delimiter that looking at each such line would take seconds."""
    lines = ["\n" + "\t" * tabs + delimiter + "\n" for tabs in range(8 if indented else 1)]
    text += "\n"
    ends = [(found + 1, found + len(line)) for line in lines if (found := text.find(line, at)) >= 0]
    start, end = min(ends, default=(len(text), len(text)))
    return min(start, len(text) - 1), min(end, len(text) - 1)


def _parse_expansions(parser: Parser, word: Word, body: str) -> None:
    """A body that cannot be followed is still a heredoc, only its exact text is unknown."""
    allowance = parser.work // 2
    inner = Parser(body, allowance, parser.depth + 1, word.start)
    word.parts = []
    try:
        inner.quoted(word, "")
    except Unreadable:
        word.parts, word.scripts = [(OPAQUE, body)], []
    parser.work -= allowance - inner.work


def _strip_tabs(word: Word) -> None:
    """Long runs go first, so that even the deepest indent takes few passes."""
    for index, (kind, text) in enumerate(word.parts):
        for tabs in (1 << 20, 1 << 16, 4096, 256, 16, 4, 1):
            while tabs < len(text) and (indent := "\n" + "\t" * tabs) in text:
                text = text.replace(indent, "\n")
        word.parts[index] = (kind, text if index else text.lstrip("\t"))
