"""Parsing PowerShell into statements and values.

It accepts more than PowerShell does, and gives operators no precedence: the reader only needs
the commands, and the values that are plain to see.
"""

from deltadictum_core.shell.syntax import MAX_WORK, Bounded, Unreadable, mask

# PowerShell takes typographic quotes, dashes and spaces for the plain ones.
_PLAIN = str.maketrans(
    "\u2018\u2019\u201a\u201b\u201c\u201d\u201e\u2013\u2014\u2015\xa0\ufeff", "''''\"\"\"---  "
)
_ESCAPES = dict(zip("0abefnrtv", "\0\a\b\x1b\f\n\r\t\v", strict=True))
_ENDS = ("", "\n", "\r", ";", "|", "&", ")", "}")
_GAPS = (*_ENDS, " ", "\t", ",", "(", "{")
_KEYWORDS = (
    " if elseif else while until do for foreach switch try catch finally trap begin process end"
    " clean param function filter class enum "
)


class Node:
    """A value or a statement, from `start` to `end` of the text.

    | `kind`                      | `text`          | `parts`                                  |
    | bare, text, operator, type  | itself          |                                          |
    | variable, splat             | its name        |                                          |
    | parameter                   | `-Name`         | the value after a colon                  |
    | word, list                  |                 | the pieces or elements                   |
    | string                      | its first quote | the pieces                               |
    | expression                  |                 | operands and operators                   |
    | member, method              | its name        | the object, then any arguments           |
    | group, block                | its opener      | the statements in `( )` or `{ }`         |
    | table                       |                 | each key, then its group                 |
    | command                     | `&`, `.` or none| the name and arguments                   |
    | value                       |                 | the one value that it prints             |
    | assignment                  | `=`, `+=` ...   | the target and a group                   |
    | keyword                     | `if`, `try` ... | what follows, up to the end of its block |

    `then` is the operator after a statement. A redirection is (stream, operator, target).
    """

    __slots__ = ("end", "kind", "parts", "redirections", "start", "text", "then")

    def __init__(self, kind: str, text: str = "", parts: "list[Node] | None" = None) -> None:
        self.kind, self.text, self.parts = kind, text, parts or []
        self.start = self.end = 0
        self.then = ""
        self.redirections: list[tuple[str, str, Node]] = []


class PowerShellParser(Bounded):
    """Parses one text. After a failure, `simple` still holds the commands it had met."""

    def __init__(self, text: str, work: int = MAX_WORK, depth: int = 0) -> None:
        self.source, self.work, self.depth = text, work, depth
        self.text = text if text.isascii() else text.translate(_PLAIN)
        self.at = 0
        self.stops = mask(self.text, b" \t\r\n;&|(){},'\"$`")
        self.quoted_stops = mask(self.text, b'"$`')
        self.comments: list[tuple[int, int]] = []
        self.simple: list[Node] = []

    def ahead(self, size: int = 1) -> str:
        return self.text[self.at : self.at + size]

    def take(self, *choices: str) -> str:
        for choice in choices:
            if self.text.startswith(choice, self.at):
                self.at += len(choice)
                return choice
        return ""

    def past(self, closer: str) -> int:
        """Move past the next `closer`, and give where it starts."""
        if (found := self.text.find(closer, self.at)) < 0:
            raise Unreadable
        self.at = found + len(closer)
        return found

    def name(self, also: str = "_") -> str:
        start = self.at
        while (char := self.ahead()) and (char.isalnum() or char in also):
            self.spend()
            self.at += 1
        return self.text[start : self.at]

    def peek(self, skip_lines: bool = False) -> str:
        """Move to the next token, and give its first character."""
        while True:
            self.spend()
            start, char = self.at, self.ahead()
            if char in (" ", "\t") or (skip_lines and char in ("\r", "\n")):
                self.at += 1
            elif char == "#":
                end = self.text.find("\n", start)
                self.at = len(self.text) if end < 0 else end
                self.comments.append((start, self.at))
            elif char == "<" and self.take("<#"):
                self.comments.append((start, self.past("#>") + 2))
            elif char != "`" or not self.take("`\r\n", "`\n", "` "):
                return char

    def placed(self, node: Node, start: int) -> Node:
        node.start, node.end = start, self.at
        return node

    def script(self, closer: str = "") -> list[Node]:
        """The statements up to `closer`, which is consumed."""
        statements: list[Node] = []
        while (char := self.peek(skip_lines=True)) != closer:
            if char == ";":
                self.at += 1
            else:
                statements += self.chain()
                statements[-1].then = self.take(";", "&")
        self.at += len(closer)
        return statements

    def chain(self) -> list[Node]:
        """Statements joined by pipes, `&&` and `||`, or the clauses of one `if` or `try`."""
        self.depth += 1
        statements = [self.statement()]
        while statements[-1].kind != "keyword" and (then := self.joiner()):
            statements[-1].then = then
            statements.append(self.statement(piped=then == "|"))
        while statements[-1].kind == "keyword" and self.at_next_clause():
            statements.append(self.statement())
        self.depth -= 1
        return statements

    def first_word(self) -> str:
        return self.text[self.at : self.stops.find(1, self.at)].lower()

    def at_next_clause(self) -> bool:
        end = self.at
        self.peek(skip_lines=True)
        found, self.at = self.first_word() in ("else", "elseif", "catch", "finally"), end
        return found

    def joiner(self) -> str:
        self.peek()
        end = self.at
        if self.peek(skip_lines=True) != "|":  # A pipe may open the next line.
            self.at = end
        return self.take("&&", "||", "|")

    def statement(self, piped: bool = False) -> Node:
        char = self.peek(skip_lines=True)
        start, first = self.at, self.first_word()
        if char in _ENDS and char != "&":
            raise Unreadable
        if not piped and f" {first} " in _KEYWORDS:
            self.at += len(first)
            return self.keyword(first)
        if first in ("return", "throw", "exit"):
            self.at += len(first)
            given = [] if self.peek() in _ENDS else [Node("group", "", self.chain())]
            if first == "return":
                return Node("value", "", given or [Node("group")])
            return Node("command", "", [Node("bare", "exit"), *given])
        is_number = first[:1].isdigit() and not first.strip("0123456789.+-*/")
        if (char in "$'\"([{@!-+," or is_number) and self.ahead(2) != "-/":
            return self.expression_statement()
        command = Node("command", self.take("&") or (self.take(".") if first == "." else ""))
        self.simple.append(command)
        while self.peek() not in _ENDS:
            if self.redirection(command):
                continue
            if self.take("--% "):
                command.parts += self.verbatim()
            else:
                command.parts.append(self.argument())
        if not command.parts:
            raise Unreadable
        return self.placed(command, start)

    def verbatim(self) -> list[Node]:
        """The words after `--%`, where only double quotes mean anything."""
        start = self.at
        while self.ahead() not in ("", "\r", "\n", "|"):
            self.spend()
            self.at += 1
        pieces = self.source[start : self.at].split('"')
        words = [w for at, it in enumerate(pieces) for w in ([it] if at % 2 else it.split())]
        return [Node("text", word) for word in words]

    def expression_statement(self) -> Node:
        value = self.expression()
        if operator := self.take("=", "+=", "-=", "*=", "/=", "%=", "??="):
            return Node("assignment", operator, [value, Node("group", "", self.chain())])
        statement = Node("value", "", [value])
        while self.peek() not in _ENDS:
            if not self.redirection(statement):
                raise Unreadable
        return statement

    def keyword(self, name: str) -> Node:
        """One clause. The `else` of an `if` is the next statement, and so is a `catch`."""
        node = Node("keyword", name)
        while (char := self.peek(skip_lines=True)) != "{":
            if char != "(":
                node.parts.append(self.operand() if char == "[" else self.argument())
                continue
            self.at += 1
            if name == "foreach":
                self.peek(skip_lines=True)
                node.parts.append(self.variable())
                self.peek(skip_lines=True)
                self.name()
            node.parts.append(Node("group", "", self.script(")")))
            is_last = name in ("param", "while", "until")
            if is_last and (name != "while" or self.peek(skip_lines=True) != "{"):
                return node
        if name in ("class", "enum"):
            self.skip_brackets("{", "}")
        elif name == "switch":
            self.at += 1
            while self.peek(skip_lines=True) != "}":
                node.parts += [] if self.take(";") else [self.argument()]
            self.at += 1
        else:
            node.parts.append(self.bracketed())
        return node

    def skip_brackets(self, opener: str, closer: str) -> None:
        level = 1
        self.at += 1
        while level:
            self.spend()
            start = self.at
            level += self.text.count(opener, start, self.past(closer)) - 1

    def at_redirection(self) -> bool:
        return self.ahead() == ">" or (self.ahead(2)[1:] == ">" and self.ahead() in "123456*")

    def redirection(self, statement: Node) -> bool:
        if self.ahead() == "<":
            raise Unreadable
        if not self.at_redirection():
            return False
        stream = self.take(*"123456*")
        if not self.take(">&1", ">&2"):
            operator = self.take(">>", ">")
            self.peek()
            statement.redirections.append((stream, operator, self.argument()))
        return True

    def argument(self) -> Node:
        """A parameter's name, a value, or values with commas between them."""
        start = self.at
        if self.take("-") and self.ahead().isalpha():
            name = "-" + self.name("_-")
            if self.take(":"):
                self.peek()
                return self.placed(Node("parameter", name, [self.values()]), start)
            if self.ahead() in _GAPS and self.ahead() != ",":
                return self.placed(Node("parameter", name), start)
        self.at = start
        return self.values()

    def values(self) -> Node:
        start, elements = self.at, [self.element()]
        while self.peek() == ",":
            self.at += 1
            self.peek(skip_lines=True)
            elements.append(self.element())
        if len(elements) == 1:
            return elements[0]
        values = Node("list", "", elements)
        values.start, values.end = start, elements[-1].end
        if " " not in self.text[start : values.end]:
            values.text = ","  # A program gets these as one argument.
        return values

    def element(self) -> Node:
        start, char, two = self.at, self.ahead(), self.ahead(2)
        if char in _ENDS or char == ",":
            raise Unreadable
        if char in "'\"({" or two in ("$(", "@(", "@{", "@'", '@"'):
            return self.operand()
        if char == "@" and self.take("@") and (name := self.name()) and self.ahead() in _GAPS:
            return self.placed(Node("splat", name.lower()), start)
        self.at = start
        if char == "$" and self.variable().kind == "variable":
            is_whole = self.ahead() in (*_GAPS, "[") or self.at_member()
            self.at = start
            if is_whole:
                return self.operand()
        self.at = start
        return self.word()

    def word(self) -> Node:
        start, parts = self.at, []
        while (char := self.ahead()) not in _GAPS:
            self.spend()
            if char in "'\"":
                parts.append(self.string())
            elif char in "$`":
                parts.append(self.expansion())
            else:
                begin, self.at = self.at, self.stops.find(1, self.at)
                parts.append(Node("bare", self.source[begin : self.at]))
        is_plain = len(parts) == 1 and parts[0].kind == "bare"
        return self.placed(parts[0] if is_plain else Node("word", "", parts), start)

    def expression(self, in_call: bool = False) -> Node:
        """Operands and operators. In a method's brackets, a comma ends it."""
        self.depth += 1
        parts: list[Node] = []
        while True:
            is_open = not parts or (parts[-1].kind == "operator" and parts[-1].text != "++")
            char = self.peek(skip_lines=is_open or in_call)
            assigns = char == "=" or self.ahead(3).startswith(("+=", "-=", "*=", "/=", "%=", "??="))
            ends = char in _ENDS or char == "]" or (in_call and char == ",")
            if ends or assigns or (not is_open and self.at_redirection()):
                break
            if self.take("++", "--"):
                parts.append(Node("operator", "++"))
            elif char in "+-*/%!,?:.":
                self.at += 1
                parts.append(Node("operator", char + (self.name() if char == "-" else "")))
            else:
                parts.append(self.operand())
        self.depth -= 1
        if not parts:
            raise Unreadable
        return parts[0] if len(parts) == 1 else Node("expression", "", parts)

    def at_member(self) -> bool:
        rest = self.ahead(3)
        after = rest[2:] if rest[:2] in ("::", "?.") else rest[1:2] if rest[:1] == "." else ""
        return after.isalpha() or after == "_"

    def operand(self) -> Node:
        start, depth = self.at, self.depth
        node = self.placed(self.primary(), start)
        while True:
            self.spend()
            if self.at_member():
                self.take("::", "?.", ".")
                node = Node("member", self.name().lower(), [node])
                if self.ahead() in ("(", "{"):
                    node.kind = "method"
                    node.parts += self.call_arguments()
            elif node.kind != "type" and self.take("["):
                node = Node("member", "[]", [node, self.expression()])
                if not self.take("]"):
                    raise Unreadable
            else:
                self.depth = depth
                return self.placed(node, start)
            self.depth += 1

    def call_arguments(self) -> list[Node]:
        if not self.take("("):
            return [self.bracketed()]
        arguments = []
        while self.peek(skip_lines=True) != ")":
            arguments.append(self.expression(in_call=True))
            self.take(",")
        self.at += 1
        return arguments

    def primary(self) -> Node:
        start, char, two = self.at, self.ahead(), self.ahead(2)
        if char in ("(", "{") or two in ("$(", "@(", "@{"):
            return self.bracketed()
        if two in ("@'", '@"'):
            return self.here_string()
        if char in ("'", '"'):
            return self.string()
        if char == "$":
            return self.variable()
        if char == "[":
            self.skip_brackets("[", "]")
            return Node("type", self.text[start + 1 : self.at - 1].lower().removeprefix("system."))
        if not char.isdigit():
            raise Unreadable
        return Node("bare", self.name())

    def bracketed(self) -> Node:
        start, opener = self.at, self.take("(", "$(", "@(", "{", "@{")
        if opener != "@{":
            kind, closer = ("block", "}") if opener == "{" else ("group", ")")
            return self.placed(Node(kind, opener, self.script(closer)), start)
        table = Node("table")
        self.depth += 1
        while (char := self.peek(skip_lines=True)) != "}":
            if self.take(";"):
                continue
            key = Node("bare", self.name("_-")) if char.isalpha() or char == "_" else self.operand()
            if self.peek() != "=":
                raise Unreadable
            self.at += 1
            table.parts += [key, Node("group", "", self.chain())]
        self.depth -= 1
        self.at += 1
        return table

    def variable(self) -> Node:
        """What starts at a `$`, which without a name is only itself."""
        if self.take("${"):
            name = self.text[self.at : self.past("}")]
        elif not self.take("$"):
            raise Unreadable
        elif not (name := self.take("?", "$", "^")):
            name = self.name()
            if name and self.ahead() == ":" and self.ahead(2)[1:].isidentifier():
                name += self.take(":") + self.name()
        for scope in ("script:", "global:", "local:", "using:", "private:"):
            name = name.lower().removeprefix(scope)
        return Node("variable", name) if name else Node("text", "$")

    def expansion(self) -> Node:
        """What starts at a `$` or a backtick inside a word or a string."""
        if self.ahead(2) == "$(":
            return self.bracketed()
        if not self.take("`"):
            return self.variable()
        if self.take("u{"):
            digits = self.text[self.at : self.past("}")]
            if not digits or digits.strip("0123456789abcdefABCDEF") or int(digits, 16) > 0x10FFFF:
                raise Unreadable
            return Node("text", chr(int(digits, 16)))
        char = self.source[self.at : self.at + 1]
        self.at += len(char)
        return Node("text", _ESCAPES.get(char, char))

    def string(self) -> Node:
        quote, parts = self.take("'", '"'), []
        while True:
            self.spend()
            start = self.at
            if quote == "'":
                parts.append(Node("text", self.source[start : self.past("'")]))
            else:
                self.at = self.quoted_stops.find(1, start)
                parts.append(Node("text", self.source[start : self.at]))
                if not self.ahead():
                    raise Unreadable
                if not self.take('"'):
                    parts.append(self.expansion())
                    continue
            if not self.take(quote):
                return Node("string", quote, parts)
            parts.append(Node("text", self.source[self.at - 1]))

    def here_string(self) -> Node:
        quote = self.take("@'", '@"')[1]
        if self.text[self.at : self.past("\n")].strip():
            raise Unreadable
        start, self.at = self.at, self.at - 1
        end = self.past(f"\n{quote}@")
        after, parts = self.at, []
        if self.text[end - 1] == "\r":
            end -= 1
        self.at = start
        while self.at < end:
            self.spend()
            begin = self.at
            self.at = end if quote == "'" else min(self.quoted_stops.find(1, begin), end)
            parts.append(Node("text", self.source[begin : self.at]))
            if self.at < end:
                is_quote = self.take('"')
                parts.append(
                    Node("text", self.source[self.at - 1]) if is_quote else self.expansion()
                )
        self.at = max(after, self.at)
        return Node("string", f"@{quote}", parts)
