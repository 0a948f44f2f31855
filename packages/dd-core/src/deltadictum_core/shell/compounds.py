"""Parsing the rarer compound commands. On the fast path, loaded only for them."""

from deltadictum_core.shell.syntax import Command, Parser, Unreadable


def parse_compound(parser: Parser, command: Command, keyword: str) -> None:
    command.kind = "if"
    if keyword == "(":
        parser.balanced("(", ")")
        return
    parser.at += len(keyword)
    parsers = {"case": _case, "function": _function, "[[": _test, "time": _timed}
    parsers.get(keyword, _loop)(parser, command)


def _loop(parser: Parser, command: Command) -> None:
    if parser.peek() == "(":
        parser.balanced("(", ")")
    else:
        command.kind, command.words = "for", [parser.word()]
        if parser.peek(skip_lines=True) == "in":
            parser.at += 2
            while parser.peek() not in (";", "\n"):
                command.words.append(parser.word())
    parser.peek()
    parser.take((";",))
    command.body = parser.script("done")


def _case(parser: Parser, command: Command) -> None:
    parser.peek()
    command.words.append(parser.word())
    if parser.peek(skip_lines=True) != "in":
        raise Unreadable
    parser.at += 2
    while parser.peek(skip_lines=True) != "esac":
        while parser.peek() != ")":
            if not parser.take(("(", "|")):
                parser.word()
        parser.at += 1
        command.body += parser.script("esac")
        parser.take((";;&", ";;", ";&", ";"))
    parser.at += 4


def _function(parser: Parser, command: Command) -> None:
    parser.peek()
    command.kind, command.words = "function", [parser.word()]
    parser.peek()
    parser.take(("()", "( )"))
    command.body = [parser.command()]


def _test(parser: Parser, command: Command) -> None:
    """Inside `[[ ]]`, operators compare: they neither redirect nor separate."""
    while parser.peek(skip_lines=True) != "]]":
        if not parser.take(("&", "|", "<", ">", "(", ")")):
            command.words.append(parser.word())
    parser.at += 2


def _timed(parser: Parser, command: Command) -> None:
    while parser.peek() in ("-p", "-v"):
        parser.at += 2
    command.body = [parser.command()]
