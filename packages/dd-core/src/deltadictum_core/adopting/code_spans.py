"""Reading a guide's code spans and code blocks as commands and identifiers."""

import re
from collections.abc import Iterator

from deltadictum_core.adopting.vocabulary import PROGRAMS, SOURCE_SUFFIXES
from deltadictum_core.importing.markdown import outline

SPAN = re.compile(r"`([^`]+)`")
_INCLUDE = re.compile(
    r"(?<!\S)@((?:\.{1,2}/|~/)*\.?\w(?:[\w./-]|\\ )*\.(?:md|mdc|markdown|txt))\b", re.IGNORECASE
)
_SHELLS = {"", "sh", "bash", "zsh", "shell", "console", "fish"}
_SCRIPT = re.compile(r"(?:\./|(?:[\w.-]+/)*(?:bin|scripts?)/)[\w./-]*\w")
_RUNS_ANOTHER = {"run", "exec", "artisan", "compose", "pr", "dev"}
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_CALL = re.compile(r"\b(?:[A-Za-z_]\w*(?:\.|::))?[A-Za-z_]\w*(?=\()", re.ASCII)
_PHRASE = re.compile(r"((?:import|from|use|using|require|export|except|rescue|as) [\w. :]+\w):?")
_PRAGMA = re.compile(r"(?:# |// ?)?(#\[\w+\(\w+|(?<=[ /])@?[a-z][\w-]+(?:: ?[a-z ]+[a-z])?$)")
_SYMBOL = re.compile(r"[@$#]?(?!\d)\w(?:[\w/-]|\.(?=\w)|::(?=\w))*(?:\.|::|!)?", re.ASCII)
_SHORT_EXAMPLE_LINES = 3
_LABEL = r"^\W*(?:{})\b|{}"
_BAD = re.compile(
    _LABEL.format("wrong|bad|incorrect|avoid|don't(?=:| do this|\\W*$)", "\u274c"), re.IGNORECASE
)
_GOOD = re.compile(
    _LABEL.format("correct|good|right|better|do(?=:| this|\\W*$)", "\u2705"), re.IGNORECASE
)
_COMMENT = re.compile(r"(?:^|\s)(?://|#|<!--|/\*)\s(.*)")


def prose_and_code(text: str) -> tuple[str, list[tuple[str, str]]]:
    """The text without its code blocks, and each block's language and content."""
    lines, blocks = text.split("\n"), []
    for fence in outline(text).fences if "```" in text or "~~~" in text else ():
        start, end = fence.lines
        blocks.append(
            (fence.opening.strip(" \t>`~").lower(), "\n".join(lines[start + 1 : end - 1]))
        )
        lines[start:end] = [""] * (end - start)
    return "\n".join(lines), blocks


def includes_in(text: str) -> list[str]:
    """The text files that `text` has a harness load, by naming them with `@`."""
    prose = SPAN.sub(" ", prose_and_code(text)[0]) if "@" in text else ""
    return [path.replace("\\ ", " ") for path in _INCLUDE.findall(prose)]


def comments(code: str) -> list[str]:
    return _COMMENT.findall(code)


def has_shell_block(blocks: list[tuple[str, str]]) -> bool:
    """Whether a block is marked as shell, as one that runs the project's own program is."""
    return any(language and language in _SHELLS for language, _ in blocks)


def command_of(line: str, *, with_options: bool = False) -> str:
    """The words of a command line that a trigger should match; empty if it is no command."""
    words = re.sub(r"""^\s*(?:\$ )?(?:\w+=(?:"[^"]*"|\S*) +)*""", "", line).split()
    if not words or not (words[0] in PROGRAMS or _SCRIPT.fullmatch(words[0])):
        return ""
    entry = [words[0].rpartition("/")[2]]
    for word in words[1:]:
        is_option = re.fullmatch(r"--?\w[\w-]*", word)
        is_subcommand = re.fullmatch(r"[a-z][\w:-]*\w", word)
        has_room = len(entry) == 1 or entry[-1] in _RUNS_ANOTHER
        if not (with_options and (is_option or is_subcommand)) and not (is_subcommand and has_room):
            break
        entry.append(word)
    return " ".join(entry)


def commands_in(prose: str, blocks: list[tuple[str, str]]) -> list[str]:
    spans = [span for span in SPAN.findall(prose) if " " in span or _SCRIPT.fullmatch(span)]
    lines = [line for language, code in blocks if language in _SHELLS for line in code.split("\n")]
    return [
        found for line in spans + lines for part in line.split("&&") if (found := command_of(part))
    ]


def symbols_of(span: str) -> list[str]:
    """How code that uses a span would spell it: `os.Getwd()` is `os.Getwd`."""
    plain = re.sub(r"\(.*\)$|\(\)|=\S*$", "", span.strip()).lstrip(".").removesuffix("*")
    plain = re.sub(r"^([\w.]*[._]\w+)[?!]?/\d$", r"\1", plain)  # Elixir's `Enum.at/2`
    if re.fullmatch(r"\.[a-z]{3,}", span):  # An ending or a method, and not that word.
        return [] if span.endswith(SOURCE_SUFFIXES) else [span]
    if phrase := _PHRASE.fullmatch(plain) or _PRAGMA.match(span):
        return [phrase[1]]
    if len(plain) < 3 or not _SYMBOL.fullmatch(plain) or plain.endswith(SOURCE_SUFFIXES):
        return []
    if "/" not in plain and (span.endswith(")") or "::" in plain):
        # An import makes `a::B::new` into `B::new`.
        plain = re.sub(r"^.+(?:\.|::)(?=\w+(?:\.|::)\w+!?$)", "", plain)
    if (several := re.fullmatch(r"(\w+\.)(\w+(?:/\w+)+)", plain)) and span.endswith(")"):
        return [several[1] + name for name in several[2].split("/")]  # log.Info/Warn()
    last = re.split(r"\.|::", plain)[-1]
    # The receiver of a method is often just the example's variable.
    if not span.endswith(")") or last == plain or not (is_distinctive(last) or len(last) > 7):
        return [plain]
    return [f".{last}" if last.isalpha() and last.islower() else last]


def is_distinctive(name: str) -> bool:
    """Whether a name could not be a plain word: `open_store`, `SilentError`, `os.Getwd`."""
    return len(name) > 4 and bool(re.search(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}|\w[_.:]+\w", name))


def names_in(text: str) -> list[str]:
    return _NAME.findall(text)


def calls_in(code: str) -> set[str]:
    found = {symbol for call in _CALL.findall(code) for symbol in symbols_of(f"{call}()")}
    return set(filter(is_distinctive, found))


def wrong_calls(text: str, prose: str) -> set[str]:
    """What the examples marked as wrong call, and the others do not.

    A longer example calls much that is beside its point, so there the `prose` must name the call.
    """
    lines = list(_marked_code_lines(text))
    bad = [line for line, is_bad in lines if is_bad]
    good = [line for line, is_bad in lines if not is_bad]
    calls = calls_in("\n".join(bad)) - calls_in("\n".join(good))
    is_short = sum(is_bad and bool(line.strip()) for line, is_bad in lines) <= _SHORT_EXAMPLE_LINES
    return {call for call in calls if is_short or call in prose}


def _marked_code_lines(text: str) -> Iterator[tuple[str, bool]]:
    in_code = is_bad = False
    for line in text.split("\n"):
        remark = " ".join(comments(line)) if in_code else line
        if line.lstrip().startswith(("```", "~~~")):
            in_code, is_bad = not in_code, is_bad and not in_code
        elif _BAD.search(remark) or _GOOD.search(remark):
            is_bad = not _GOOD.search(remark)
        if in_code:
            yield _COMMENT.sub("", line), is_bad
