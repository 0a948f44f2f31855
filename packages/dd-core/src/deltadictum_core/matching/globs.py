"""Path patterns: `*`, `?`, `**` and `{a,b}`; brackets are literal."""

MOST_ALTERNATIVES = 1000
# In a companion check, it stands for the same part of a name in every glob.
PLACEHOLDER = "<name>"


def expand(pattern: str) -> list[str]:
    """The brace-free patterns that `covers` takes; none if there would be too many."""
    done: list[str] = []
    waiting = [pattern]
    while waiting:
        if len(done) + len(waiting) > MOST_ALTERNATIVES:
            return []
        current = waiting.pop()
        choices = _first_choices(current)
        if choices:
            waiting += reversed(choices)
        else:
            done.append(_tidy(current))
    return list(dict.fromkeys(done))


def _first_choices(pattern: str) -> list[str]:
    """Split at the first closed braces that hold a comma. Other braces are literal."""
    opened: list[list[int]] = []
    for at, char in enumerate(pattern if "{" in pattern else ""):
        if char == "{":
            opened.append([at])
        elif char == "," and opened:
            opened[-1].append(at)
        elif char == "}" and opened and len(cuts := [*opened.pop(), at]) > 2:
            head, tail = pattern[: cuts[0]], pattern[at + 1 :]
            pieces = [pattern[cuts[n] + 1 : cuts[n + 1]] for n in range(len(cuts) - 1)]
            return [head + piece.strip() + tail for piece in pieces]
    return []


def _tidy(pattern: str) -> str:
    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    return "/".join([*parts, "**"] if pattern.endswith("/") else parts)


def comparable(path: str, fold_case: bool) -> str:
    """A path or pattern in the form in which the two are compared."""
    if not path.isascii():
        from unicodedata import normalize

        path = normalize("NFC", path)  # macOS hands out decomposed names.
    return path.lower() if fold_case else path


def covers(patterns: list[str], path: str) -> bool:
    """Whether any expanded pattern matches the whole of `path`."""
    names = path.split("/")
    return bool(path) and any(_fits(pattern.split("/"), names, "**") for pattern in patterns)


def _fits(pattern: list[str] | str, items: list[str] | str, star: str) -> bool:
    """Wildcard matching, for the names of a path and for the letters of a name.

    Only the latest star is ever retried, so no pattern takes exponential time.
    """
    at = item = resume = 0
    last_star = -1
    while item < len(items):
        if at < len(pattern) and pattern[at] == star:
            last_star, resume = at, item
            at += 1
        elif at < len(pattern) and _one_fits(pattern[at], items[item], star):
            at += 1
            item += 1
        elif last_star < 0:
            return False
        else:
            at = last_star + 1
            item = resume = resume + 1
    return all(rest == star for rest in pattern[at:])


def _one_fits(wanted: str, item: str, star: str) -> bool:
    if star == "*":
        return wanted in (item, "?")
    if "?" in wanted or wanted.count("*") > 1:
        return _fits(wanted, item, "*")
    head, found, tail = wanted.partition("*")
    if not found:
        return wanted == item
    return len(item) >= len(wanted) - 1 and item.startswith(head) and item.endswith(tail)


def compile_globs(patterns: list[str] | tuple[str, ...], fold_case: bool = False) -> list[str]:
    return [comparable(glob, fold_case) for pattern in patterns for glob in expand(pattern)]


class GlobSet:
    """Patterns as a person wrote them, ready to be tried on paths."""

    def __init__(self, patterns: list[str] | tuple[str, ...], fold_case: bool = False) -> None:
        self.patterns = compile_globs(patterns, fold_case)
        self.fold_case = fold_case

    def covers(self, path: str) -> bool:
        return covers(self.patterns, comparable(path, self.fold_case))
