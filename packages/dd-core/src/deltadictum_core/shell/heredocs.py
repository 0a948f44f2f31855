"""Finding and parsing the body of a heredoc. On the fast path, loaded only for one."""

from deltadictum_core.shell.syntax import BARE, OPAQUE, QUOTED, Parser, Unreadable, Word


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
    while at < len(text) and (found := text.find(delimiter, at)) >= 0:
        start, end = text.rfind("\n", 0, found) + 1, parser.find("\n", found)
        after = found + len(delimiter)
        if start == found or (indented and not text[start:found].strip("\t")):
            if text[after:end] in ("", "\r"):
                return start, min(end + 1, len(text))
            if parser.depth and text[after:end].rstrip() in (")", ')"'):
                return start, after
        at = end + 1
    return len(text), len(text)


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
    for index, (kind, text) in enumerate(word.parts):
        first, *others = text.split("\n")
        lines = [first if index else first.lstrip("\t"), *[line.lstrip("\t") for line in others]]
        word.parts[index] = (kind, "\n".join(lines))
