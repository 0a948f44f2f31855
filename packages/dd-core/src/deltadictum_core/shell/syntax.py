"""Parsing a command line into commands and words.

Without `re`, the way to cross long text quickly is a mask: one byte for each character, 1 where
the character is special, so that `find` jumps from one special character to the next.
"""

BARE, QUOTED, VARIABLE, QUOTED_VARIABLE, SUBSTITUTION, QUOTED_SUBSTITUTION, OPAQUE = range(7)
MAX_DEPTH = 40
MAX_WORK = 200_000
_MAX_NEAR_MISSES = 5000

_SEPARATORS = ("&&", "||", "|&", ";;&", ";;", ";&", "|", ";", "&")
_REDIRECTIONS = ("<<<", "<<-", "&>>", "<<", ">>", "&>", ">&", "<&", ">|", "<>", "<", ">")
_CLOSERS = {"{": "}", "if": "fi", "while": "done", "until": "done"}
_NAME = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"


class Unreadable(Exception):
    """The text is not shell, or is too deep or too long to follow."""


class Word:
    """`parts` are (kind, text); `scripts` are (start, end, commands), one per substitution."""

    __slots__ = ("end", "parts", "scripts", "start")

    def __init__(self, start: int) -> None:
        self.start = self.end = start
        self.parts: list[tuple[int, str]] = []
        self.scripts: list[tuple[int, int, list[Command]]] = []

    def text(self) -> str:
        """The word without its quotes, and with nothing expanded."""
        return "".join([text for _, text in self.parts])


class Command:
    """A simple command, or with a `kind` a compound one: `(`, `{`, `if`, `for`, `function`.

    `if` stands for every condition, with all its branches in one body. `then` is the operator
    that follows. A redirection is (descriptor, operator, target or heredoc body). In a branch,
    `only_if` has the place of the condition in that body, and whether it must have passed.
    """

    __slots__ = ("body", "kind", "only_if", "redirections", "then", "words")

    def __init__(self) -> None:
        self.kind = self.then = ""
        self.only_if: tuple[int, bool] | None = None
        self.words: list[Word] = []
        self.body: list[Command] = []
        self.redirections: list[tuple[str, str, Word]] = []


def mask(text: str, special: bytes) -> bytes:
    table = bytearray(256)
    for byte in special:
        table[byte] = 1
    return text.encode("ascii", "replace").translate(table) + b"\1"


class Bounded:
    """Something that gives up on a line once it has done too much `work`, or gone too deep."""

    work: int
    depth: int

    def spend(self, work: int = 1) -> None:
        self.work -= work
        if self.work < 0 or self.depth > MAX_DEPTH:
            raise Unreadable


class Parser(Bounded):
    """Parses one text. After a failure, `simple` still holds the simple commands it had met."""

    def __init__(self, text: str, work: int = MAX_WORK, depth: int = 0, offset: int = 0) -> None:
        self.text, self.work, self.depth, self.offset = text, work, depth, offset
        self.at = 0
        self.stops = mask(text, b" \t\r\n;&|<>()'\"\\$`")
        self.quoted_stops = b""
        self.in_backticks = False
        self.heredocs: list[tuple[Word, bool]] = []
        self.comments: list[tuple[int, int]] = []
        self.simple: list[Command] = []

    def script(self, closer: str = "") -> list[Command]:
        """The commands up to `closer`, which is consumed unless it ends a branch of `case`."""
        commands: list[Command] = []
        only_if, negated = None, False
        while True:
            token = self.peek(skip_lines=True)
            if closer == "esac" and token in ("esac", ";"):
                return commands
            if token == closer:
                if commands and commands[-1].then in ("|", "|&", "&&", "||"):
                    raise Unreadable
                self.at += len(token)
                return commands
            if token in ("then", "else", "elif", "do", "!") and (closer or token == "!"):
                self.at += len(token)
                if token == "then" and commands:
                    only_if = len(commands) - 1, not negated
                elif token in ("else", "elif") and only_if:
                    only_if = only_if[0], not only_if[1]
                negated = token == "!"
            elif token in ("", "fi", "done", "esac", "}", "then", "do"):
                raise Unreadable
            else:
                commands.append(command := self.command())
                command.only_if = only_if
                command.then = self.take(_SEPARATORS) if self.peek() in ";&|" else ""
                if command.then in (";;", ";&", ";;&"):
                    self.at -= 2 if command.then.endswith("&") else 1

    def take(self, choices: tuple[str, ...]) -> str:
        for choice in choices:
            if self.text.startswith(choice, self.at):
                self.at += len(choice)
                return choice
        return ""

    def find(self, wanted: str, start: int) -> int:
        found = self.text.find(wanted, start)
        return len(self.text) if found < 0 else found

    def peek(self, skip_lines: bool = False) -> str:
        """Move to the next token; give its plain start, or else its first character."""
        while True:
            self.spend()
            at = self.at
            char = self.text[at : at + 1]
            if char in (" ", "\t", "\r"):
                self.at += 1
            elif char == "\\" and self.take(("\\\n", "\\\r\n")):
                continue
            elif char == "#":
                self.at = self.find("\n", at)
                self.comments.append((self.offset + at, self.offset + self.at))
            elif char == "\n" and skip_lines:
                self.at += 1
                waiting, self.heredocs = self.heredocs, []
                for word, indented in waiting:
                    _read_heredoc(self, word, indented)
            else:
                return self.text[at : self.stops.find(1, at)] or char

    def command(self) -> Command:
        command = Command()
        self.depth += 1
        token = self.peek(skip_lines=True)
        if token in _CLOSERS or (token == "(" and not self.text.startswith("((", self.at)):
            self.at += len(token)
            command.kind = token if token in "({" else "if"
            command.body = self.script(_CLOSERS.get(token, ")"))
        elif token in ("for", "select", "case", "function", "[[", "(", "time"):
            _parse_compound(self, command, token)
        else:
            self.simple.append(command)
        self.arguments(command)
        self.depth -= 1
        if not (command.kind or command.words or command.redirections):
            raise Unreadable
        return command

    def arguments(self, command: Command) -> None:
        while True:
            token = self.peek()
            if token in ("", "\n", ";", "|", ")") or (token == "`" and self.in_backticks):
                return
            if token[0] in "<>&0123456789" and self.redirection(command, token):
                continue
            if token == "&" or command.kind:
                return
            if token != "(":
                command.words.append(self.word())
                continue
            self.at += 1
            if len(command.words) != 1 or self.peek() != ")":
                raise Unreadable
            self.at += 1
            command.kind, command.body = "function", [self.command()]

    def redirection(self, command: Command, token: str) -> bool:
        descriptor = token if token.isdigit() else ""
        at = self.at + len(descriptor)
        ahead = self.text[at : at + 2]
        if not ahead.startswith(("<", ">", "&>")) or ahead[1:] == "(":
            return False
        self.at = at
        operator = self.take(_REDIRECTIONS)
        self.peek()
        target = self.word()
        if operator in ("<<", "<<-"):
            self.heredocs.append((target, operator == "<<-"))
        command.redirections.append((descriptor, operator, target))
        return True

    def word(self) -> Word:
        text, word = self.text, Word(self.offset + self.at)
        while True:
            self.spend()
            stop = self.stops.find(1, self.at)
            if stop > self.at:
                word.parts.append((BARE, text[self.at : stop]))
            self.at, char = stop, text[stop : stop + 1]
            if char in " \n" or not self.special(word, char):
                break
        if not word.parts:
            raise Unreadable
        word.end = self.offset + self.at
        return word

    def special(self, word: Word, char: str) -> bool:
        """Add what starts at the special character `char` to `word`; False if that ends it."""
        text, at = self.text, self.at
        if char == "'":
            self.at = text.find("'", at + 1) + 1
            if not self.at:
                raise Unreadable
            word.parts.append((QUOTED, text[at + 1 : self.at - 1]))
        elif char == '"':
            self.at += 1
            self.quoted(word, '"')
        elif char == "\\":
            self.at = min(at + 2, len(text))
            if text[at + 1 : at + 2] != "\n":
                word.parts.append((QUOTED, text[at + 1 : at + 2]))
        elif char == "$" or (char == "`" and not self.in_backticks):
            self.expansion(word, quoted=False)
        elif char in ("<", ">") and text.startswith("(", at + 1) and not word.parts:
            self.substitution(word, char + "(", ")", QUOTED_SUBSTITUTION)
        elif char == "(" and word.parts and text[at - 1] in "=@!+*?":
            word.parts.append((OPAQUE, self.balanced("(", ")")))
        else:
            return False
        return True

    def quoted(self, word: Word, closer: str) -> None:
        """Text in double quotes, or with no `closer` the body of a heredoc."""
        text = self.text
        self.quoted_stops = self.quoted_stops or mask(text, b"\\$`" + closer.encode())
        while True:
            self.spend()
            stop = self.quoted_stops.find(1, self.at)
            word.parts.append((QUOTED, text[self.at : stop]))
            char, following = text[stop : stop + 1], text[stop + 1 : stop + 2]
            self.at = stop
            if char == closer:
                self.at += len(closer)
                return
            if not char:
                raise Unreadable
            if char != "\\":
                self.expansion(word, quoted=True)
            elif following and following in "\\$`\n" + closer:
                word.parts.append((QUOTED, following.strip("\n")))
                self.at += 2
            else:
                word.parts.append((QUOTED, char))
                self.at += 1

    def expansion(self, word: Word, quoted: bool) -> None:
        text, at = self.text, self.at
        ahead = text[at : at + 2]
        variable = QUOTED_VARIABLE if quoted else VARIABLE
        substitution = QUOTED_SUBSTITUTION if quoted else SUBSTITUTION
        if text.startswith("$((", at):
            word.parts.append((OPAQUE, self.balanced("(", ")")))
        elif ahead[0] == "`":
            self.substitution(word, "`", "`", substitution)
        elif ahead == "$(":
            self.substitution(word, "$(", ")", substitution)
        elif ahead == "${":
            word.parts.append((variable, self.balanced("{", "}")))
        elif ahead == "$'" and not quoted:
            word.parts.append((QUOTED, _read_escaped_string(self)))
        elif ahead == '$"' and not quoted:
            self.at += 1
        else:
            rest = text[at + 1 : at + 129]
            size = len(rest) - len(rest.lstrip(_NAME))
            if rest and rest[0] in "0123456789@*#?$!-":
                size = 1
            self.at += 1 + size
            word.parts.append((variable if size else QUOTED, text[at : self.at]))

    def substitution(self, word: Word, opener: str, closer: str, kind: int) -> None:
        start, outer = self.at, (self.in_backticks, self.heredocs, self.quoted_stops)
        self.at += len(opener)
        self.in_backticks, self.heredocs = closer == "`", []
        if self.offset:  # In a heredoc's body, where the mask leaves double quotes out.
            self.quoted_stops = b""
            self.work -= len(self.text) >> 10
        commands = self.script(closer)
        self.in_backticks, self.heredocs = outer[0], outer[1] + self.heredocs
        self.quoted_stops = outer[2] or self.quoted_stops
        word.scripts.append((self.offset + start, self.offset + self.at, commands))
        word.parts.append((kind, self.text[start : self.at]))

    def balanced(self, opener: str, closer: str) -> str:
        """The text from here through the bracket that closes the next one."""
        start, level = self.at, 0
        while True:
            self.spend()
            end = self.text.find(closer, self.at) + 1
            if not end:
                raise Unreadable
            level += self.text.count(opener, self.at, end) - 1
            self.at = end
            if level <= 0:
                return self.text[start:end]


def _read_escaped_string(parser: Parser) -> str:
    """The value of the `$'...'` at which `parser` stands."""
    from deltadictum_core.shell.escapes import unescape

    text = parser.text
    start = at = parser.at + 2
    while (end := text.find("'", at)) >= 0:
        parser.spend()
        piece = text[at:end]
        at = end + 1
        if (len(piece) - len(piece.rstrip("\\"))) % 2 == 0:
            parser.at = at
            return unescape(text[start:end])
    raise Unreadable


def _parse_compound(parser: Parser, command: Command, keyword: str) -> None:
    command.kind = "if"
    if keyword == "(":
        parser.balanced("(", ")")
        return
    parser.at += len(keyword)
    if keyword == "[[":  # Inside, operators compare: they neither redirect nor separate.
        while parser.peek(skip_lines=True) != "]]":
            if not parser.take(("&", "|", "<", ">", "(", ")")):
                command.words.append(parser.word())
        parser.at += 2
    elif keyword == "time":
        while parser.peek() in ("-p", "-v"):
            parser.at += 2
        command.body = [parser.command()]
    else:
        {"case": _case, "function": _function}.get(keyword, _loop)(parser, command)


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


def _read_heredoc(parser: Parser, word: Word, indented: bool) -> None:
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
