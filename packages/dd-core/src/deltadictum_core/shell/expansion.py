"""Braces, word splitting and globs, all bounded."""

from deltadictum_core.machine.paths import absolute, has_drive
from deltadictum_core.shell import syntax
from deltadictum_core.shell.state import ShellState
from deltadictum_core.shell.steps import UNKNOWN

MAX_WORDS = 1000
_MAX_LENGTH = 4096
_MAX_FOLDERS = 200

# While a word is expanded, control characters stand for its unquoted special characters.
_STAR, _ANY, _SET, _OPEN, _COMMA, _CLOSE, _GAP = "\1\2\3\4\5\6\7"
_ACTIVE = {
    syntax.BARE: str.maketrans("*?[{,}", "\1\2\3\4\5\6"),
    syntax.VARIABLE: str.maketrans("*?[ \t\n", "\1\2\3\7\7\7"),
    syntax.SUBSTITUTION: str.maketrans("*?[ \t\n", "\1\2\3\7\7\7"),
}
_LITERAL = str.maketrans("\1\2\3\4\5\6", "*?[{,}")


def expand_pieces(shell: ShellState, pieces: list[tuple[int, str]]) -> list[str]:
    whole = "".join([text for _, text in pieces])
    if len(whole) > _MAX_LENGTH:
        return [whole]
    marked = ""
    for kind, text in pieces:
        marked += text.translate(_ACTIVE[kind]) if kind in _ACTIVE and UNKNOWN not in text else text
    words: list[str] = []
    for choice in _expand_braces(shell, marked):
        for field in filter(None, choice.split(_GAP)):
            if len(words) < MAX_WORDS:
                words += _glob(shell, field) or [field.translate(_LITERAL)]
    shell.spend(len(words))
    return words


def _expand_braces(shell: ShellState, word: str) -> list[str]:
    done: dict[str, None] = {}
    waiting = [word]
    for _ in range(3 * MAX_WORDS):
        if not waiting:
            break
        shell.spend(1)
        before, closed, after = waiting.pop().partition(_CLOSE)
        head, opened, inside = before.rpartition(_OPEN)
        if not closed:
            done[before] = None
        elif opened and (choices := _choices(inside)):
            waiting += [head + choice + after for choice in reversed(choices)]
        else:
            waiting.append(head + ("{" if opened else "") + inside + "}" + after)
    return list(done) or [UNKNOWN + word.translate(_LITERAL)]


def _choices(inside: str) -> list[str]:
    if _COMMA in inside:
        return inside.split(_COMMA)[:MAX_WORDS]
    first, _, last = inside.partition("..")
    if first.isdecimal() and last.isdecimal() and len(inside) < 40:
        width = len(first) if first[0] == "0" else 0
        return [str(number).zfill(width) for number in _between(int(first), int(last))]
    if len(first) == len(last) == 1 and (first + last).isalpha():
        return [chr(code) for code in _between(ord(first), ord(last))]
    return []


def _between(first: int, last: int) -> range:
    step = 1 if first <= last else -1
    return range(first, last + step, step)[:MAX_WORDS]


def _is_pattern(text: str) -> bool:
    return _STAR in text or _ANY in text or (_SET in text and "]" in text)


def _glob(shell: ShellState, pattern: str) -> list[str]:
    """The paths that match, written as the pattern is. `**` crosses folders, as in zsh."""
    rooted = pattern.startswith("/") or has_drive(pattern)
    if not _is_pattern(pattern) or UNKNOWN in pattern or shell.remote or not (rooted or shell.cwd):
        return []
    *folders, last = pattern.split("/")
    found = [""]
    for part in folders:
        if part == _STAR * 2:
            level, found = found, []
            while level and len(found) < _MAX_FOLDERS:
                found += level
                level = _subfolders(shell, level, _STAR)
        elif _is_pattern(part):
            found = _subfolders(shell, found, part)
        else:
            shell.spend(len(found) >> 4)
            found = [f"{folder}{part}/" for folder in found]
    return sorted(_children(shell, found, last) if last else found)[:MAX_WORDS]


def _children(shell: ShellState, folders: list[str], pattern: str) -> list[str]:
    found = []
    for folder in folders[:_MAX_FOLDERS]:
        names = shell.effects.tree.names(absolute(folder or ".", shell.cwd))[:20_000]
        shell.spend(10 + (len(names) * (1 + len(pattern) // 16) >> 2))
        visible = [name for name in names if name[0] != "." or pattern[0] == "."]
        found += [folder + name for name in visible if _fits(name, pattern)]
    return sorted(found)


def _subfolders(shell: ShellState, folders: list[str], pattern: str) -> list[str]:
    is_folder = shell.effects.tree.is_folder
    children = _children(shell, folders, pattern)[:MAX_WORDS]
    return [f"{child}/" for child in children if is_folder(absolute(child, shell.cwd))]


def fits_wildcards(name: str, pattern: str) -> bool:
    return _fits(name, pattern.translate(str.maketrans("*?[", _STAR + _ANY + _SET)))


def _fits(name: str, pattern: str) -> bool:
    """Only the latest star is ever retried, so no pattern takes exponential time."""
    if not name.endswith(pattern[max(map(pattern.rfind, "\1\2\3\4\5\6]")) + 1 :]):
        return False
    at = used = 0
    retry = None
    while used < len(name):
        if pattern[at : at + 1] == _STAR:
            at += 1
            retry = at, used
        elif size := _fit_one(name[used], pattern, at):
            at, used = at + size, used + 1
        elif retry:
            at, used = retry = retry[0], retry[1] + 1
        else:
            return False
    return not pattern[at:].strip(_STAR)


def _fit_one(char: str, pattern: str, at: int) -> int:
    """How much of `pattern` from `at` the character takes up; 0 if it does not fit."""
    wanted = pattern[at : at + 1]
    end = pattern.find("]", at + 2) if wanted == _SET else -1
    if end < 0:
        return 1 if wanted in (char, _ANY) or wanted.translate(_LITERAL) == char else 0
    members = pattern[at + 1 : end].translate(_LITERAL)
    negated = members[0] in "!^"
    if negated:
        members = members[1:]
    ranges = [i for i in range(1, len(members) - 1) if members[i] == "-"]
    inside = char in members or any(members[i - 1] <= char <= members[i + 1] for i in ranges)
    return end + 1 - at if inside != negated else 0


def modified_variable(shell: ShellState, expression: str) -> str:
    """The value of `${name:-default}`, `${name%suffix}` and their like; empty if unknown."""
    size = next((at for at, char in enumerate(expression[:128]) if char in ":-%#/"), 0)
    value, change = shell.variables.get(expression[:size], UNKNOWN), expression[size:]
    if UNKNOWN in value or "$" in change or len(value) + len(change) > 512:
        return ""
    if change.startswith((":-", "-")):
        return value or change.partition("-")[2]
    if change[0] not in "%#":
        return ""
    shell.spend(len(value) ** 2 >> 4)
    pattern = change.lstrip("%#").translate(_ACTIVE[syntax.BARE])
    cuts = range(len(value) + 1)
    if change[0] == "%":
        kept = [value[:cut] for cut in cuts if _fits(value[cut:], pattern)]
    else:
        kept = [value[cut:] for cut in cuts if _fits(value[:cut], pattern)]
    return (min if change[:2] in ("%%", "##") else max)(kept, key=len, default=value)
