"""Blanking the parts of a command line that are only text."""

from deltadictum_core.events import PowerShellLine
from deltadictum_core.shell.messages import find_messages, git_subcommand
from deltadictum_core.shell.steps import is_assignment, program_name, split_options, values
from deltadictum_core.shell.syntax import MAX_DEPTH, Command, Parser, Unreadable, Word
from deltadictum_core.shell.tools import GREPS, SHELLS, SPEAKERS, WRAPPERS, listed, split_grep

Span = tuple[int, int]

# Text that reaches one of these is code.
_INTERPRETERS = SHELLS + (
    "fish pwsh powershell eval source xargs parallel ssh at crontab python py pypy ipython node"
    " deno bun ruby irb rails perl php lua Rscript R osascript psql mysql mariadb sqlite duckdb"
    " sqlplus sqlcmd mongo mongosh redis-cli cqlsh clickhouse clickhouse-client bq snowsql "
)
_BLANK = b" " * 10 + b"\n" + b" " * 245


class _Argument(str):
    """A word's text that still knows its word after the options have been sorted out."""

    word: Word


def blank_prose(command: str) -> str:
    """`command` with spaces for its prose, and so of the same length and lines. Never raises.

    Prose is messages, comments, search patterns, and printed text or heredocs that no interpreter
    gets. A command that cannot be parsed is given back whole.
    """
    try:
        commands, comments = _parse(command)
        spans = _prose(commands, executed=False)
    except (Unreadable, RecursionError):
        return command
    pieces, at = [], 0
    for start, end in sorted(spans + comments):
        if end > (start := max(start, at)):
            blank = command[start:end].encode("ascii", "replace").translate(_BLANK).decode()
            pieces += [command[at:start], blank]
            at = end
    return "".join(pieces) + command[at:]


def _parse(command: str) -> tuple[list[Command], list[Span]]:
    if isinstance(command, PowerShellLine):
        from deltadictum_core.shell.powershell.prose import parse_for_prose

        return parse_for_prose(command)
    parser = Parser(command)
    return parser.script(), parser.comments


def _prose(commands: list[Command], executed: bool) -> list[Span]:
    """The prose in commands whose output is `executed` or not. Goes up each pipeline."""
    spans: list[Span] = []
    downstream = executed
    for command in reversed(commands):
        if command.then not in ("|", "|&"):
            downstream = executed
        layers = _layers(command)
        interprets = _interprets(command, layers)
        downstream |= any(_feeds_interpreter(word) for _, _, word in command.redirections)
        prose = {} if downstream or not layers else _prose_words(layers[-1])
        for index, word in enumerate(command.words):
            is_program = index == 0 and not command.kind and not is_assignment(word.text())
            code = downstream or (word not in prose and (interprets or is_program))
            spans += _word_prose(word, prose.get(word), code)
        for _, operator, word in command.redirections:
            code = downstream or interprets
            spans += _word_prose(word, 0 if operator[:2] == "<<" and not code else None, code)
        spans += _prose(command.body, downstream)
        downstream = downstream or interprets
    return spans


def _word_prose(word: Word, kept: int | None, executed: bool) -> list[Span]:
    """The prose in a word's substitutions and, unless `kept` is None, all else after that many."""
    spans, at = [], word.start + (kept or 0)
    for start, end, commands in word.scripts:
        spans += _prose(commands, executed)
        if kept is not None:
            spans.append((at, start))
        at = end
    return spans if kept is None else [*spans, (at, word.end)]


def _layers(command: Command) -> list[list[str]]:
    words: list[str] = []
    for word in [] if command.kind else command.words:
        argument = _Argument(word.text())
        argument.word = word
        if words or not is_assignment(argument):
            words.append(argument)
    layers: list[list[str]] = []
    while words and len(layers) < MAX_DEPTH:
        layers.append([name := program_name(words[0]), *words[1:]])
        if not listed(name.rstrip("0123456789."), WRAPPERS):
            break
        from deltadictum_core.shell.wrappers import unwrap

        words = unwrap(layers[-1])[1]
    return layers


def _interprets(command: Command, layers: list[list[str]]) -> bool:
    if any(name == "." or listed(name.rstrip("0123456789."), _INTERPRETERS) for name, *_ in layers):
        return True
    return any(_interprets(inner, _layers(inner)) for inner in command.body)


def _feeds_interpreter(target: Word) -> bool:
    """Whether a redirection's target is one such as `>(sh)`."""
    inner = [command for _, _, commands in target.scripts for command in commands]
    is_fed = bool(inner) and target.parts[0][1].startswith(">(")
    return is_fed and any(_interprets(command, _layers(command)) for command in inner)


def _prose_words(words: list[str]) -> dict[Word, int]:
    """The words of a simple command that are prose, each with the length of an option in front."""
    name = words[0]
    found: list[tuple[str, int]] = []
    if name in ("echo", "printf"):
        found = [(word, 0) for word in words[1:]]
    elif listed(name, SPEAKERS):
        found = [(words[at], len(option)) for at, option in find_messages(words).items()]
    found += [(pattern, 0) for pattern in _patterns(words)]
    if listed(name, GREPS) or name == "git":
        joined = [word for word in words if word.startswith(("--regexp=", "--grep="))]
        found += [(word, word.index("=") + 1) for word in joined]
    return {text.word: kept for text, kept in found if isinstance(text, _Argument)}


def _patterns(words: list[str]) -> list[str]:
    if words[0] == "git":
        words = words[git_subcommand(words) :]
        if words[:1] == ["log"]:
            return values(split_options(words, "SG", "grep")[0], "S", "G", "grep")
    return split_grep(words[0], words[1:])[1] if words and listed(words[0], GREPS) else []
