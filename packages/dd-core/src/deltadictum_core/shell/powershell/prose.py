"""PowerShell as the POSIX commands in which `shell.prose` would find the same prose."""

from deltadictum_core.shell.powershell.parameters import PRINTERS, TEXTS, Binding, cmdlet_named
from deltadictum_core.shell.powershell.programs import native_words
from deltadictum_core.shell.powershell.syntax import Node, PowerShellParser
from deltadictum_core.shell.syntax import QUOTED, Command, Word

_MOST_ARGUMENTS = 1000


def parse_for_prose(text: str) -> tuple[list[Command], list[tuple[int, int]]]:
    """The commands, and where the comments are."""
    parser = PowerShellParser(text)
    return _commands(parser.script(), printed=True), parser.comments


def _commands(statements: list[Node], printed: bool) -> list[Command]:
    """A string that stands alone is `printed`, unless it is a value on its way elsewhere."""
    commands = []
    for statement in statements:
        commands.append(command := Command())
        command.then, parts = statement.then, statement.parts
        texts: list[Node] = []
        if statement.kind == "command":
            name = _word(parts[0]).text()
            cmdlet = cmdlet_named(name)
            if cmdlet == "Invoke-Expression":
                command.words = [_named("eval")]
                continue
            if cmdlet and len(parts) <= _MOST_ARGUMENTS:
                given = [
                    (it.text, [""] if it.parts else None) if it.kind == "parameter" else ("", [""])
                    for it in parts[1:]
                ]
                places = Binding(cmdlet, given).places
                texts = [it for it, place in zip(parts[1:], places, strict=True) if place in TEXTS]
            elif name.lower() in PRINTERS:
                texts = parts[1:]
            else:
                command.words = [_named(native_words([name])[0]), *map(_word, parts[1:])]
                continue
        elif statement.kind == "value" and parts[0].kind == "string" and printed:
            texts = parts
        command.words = [_named("echo"), *map(_word, texts)]
        prose = set(texts)
        for inner in [inner for part in parts if part not in prose for inner in _scripts(part)]:
            command.body += _commands(inner.parts, printed and inner.kind == "block")
    return commands


def _named(program: str) -> Word:
    word = Word(0)
    word.parts = [(QUOTED, program)]
    return word


def _word(node: Node) -> Word:
    word = _named(_written(node))
    quotes = len(node.text) if node.kind == "string" else 0  # Kept, so the line still parses.
    word.start, word.end = node.start + quotes, node.end - quotes
    for inner in _scripts(node):
        only = inner.parts[0] if len(inner.parts) == 1 else inner
        if not (only.kind == "value" and only.parts[0].kind == "string" and not _scripts(only)):
            word.scripts.append((inner.start, inner.end, _commands(inner.parts, printed=False)))
    return word


def _written(node: Node) -> str:
    own = "" if node.kind in ("string", "list") else node.text
    return own + "".join(map(_written, node.parts)) if node.kind != "group" else "()"


def _scripts(node: Node) -> list[Node]:
    """The outermost groups and blocks in a value."""
    if node.kind in ("group", "block"):
        return [node]
    return [inner for part in node.parts for inner in _scripts(part)]
