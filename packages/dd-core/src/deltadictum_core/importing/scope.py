"""Other tools' globs as DD's."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from attrs import frozen

from deltadictum_core.errors import DDError
from deltadictum_core.lint.coverage import PathFinder
from deltadictum_core.matching.globs import MOST_ALTERNATIVES, expand

_QUOTES = "\"'`“”‘’ \t"
_CATCH_ALL = re.compile(r"(\*\*/)*\*+(\.\*)?(/\*+)*")
_EXTENDED = re.compile(r"([@+?])\(([^()/]*)\)")
_CLASS = re.compile(r"\[((?:\w-\w|\w)+)\]")
_ONE_CHOICE = re.compile(r"\{([\w.*-]+)\}")


@frozen
class Scope:
    """`unmatched` has the globs, as their author wrote them, that cover no file."""

    paths: tuple[str, ...]
    not_paths: tuple[str, ...] = ()
    unmatched: tuple[str, ...] = ()

    @property
    def is_catch_all(self) -> bool:
        globs = [glob for path in self.paths for glob in expand(path)]
        return not globs or any(_CATCH_ALL.fullmatch(glob) for glob in globs)


def split_globs(values: list[str]) -> list[str]:
    """Each glob of lists and comma strings, without its quotes."""
    globs = [part.strip(_QUOTES) for value in values for part in _parts(_unbracketed(value))]
    return list(dict.fromkeys(filter(None, globs)))


def _unbracketed(value: str) -> str:
    """`[a, b]` is a list, but `[id]/[slug]` is a path."""
    value = value.strip(_QUOTES)
    inner = value[1:-1]
    is_list = value[:1] + value[-1:] == "[]" and inner.find("[") <= inner.find("]")
    return inner if is_list else value


def _parts(value: str) -> Iterator[str]:
    depth = start = 0
    for at, char in enumerate(value):
        depth = max(depth + (char == "{") - (char == "}"), 0)
        if char == "\n" or (char in ",;" and not depth):
            yield value[start:at]
            start = at + 1
    yield value[start:]


def scope_of(globs: list[str], package: str, files: PathFinder) -> Scope:
    wanted = {glob: _translated(glob, package, files) for glob in globs if glob[0] != "!"}
    unwanted = [_translated(glob[1:], package, files) for glob in globs if glob[0] == "!"]
    unmatched = tuple(glob for glob, path in wanted.items() if not files.covered([path]))
    return Scope(tuple(dict.fromkeys(wanted.values())), tuple(unwanted), unmatched)


def _translated(written: str, package: str, files: PathFinder) -> str:
    """The first reading of a glob that covers a file, or else the plainest."""
    glob = _tidied(written)
    if not glob.isprintable() or not expand(glob or "**"):
        raise DDError(
            f"the glob {written[:60]!r} has a control character, "
            f"or over {MOST_ALTERNATIVES:,} alternatives; simplify it"
        )
    anchored = "/" in glob
    glob = re.sub(r"^(\.?/)+|^\.$", "", glob) or "**"
    glob = glob if anchored or glob == "**" else f"**/{glob}"
    placed = [f"{package}/{glob}"] if package else [glob]
    if package and glob.startswith(f"{package}/"):
        placed.append(glob)
    readings = [each for path in placed for each in _readings(path)]
    return next((path for path in readings if files.covered([path])), readings[0])


def _tidied(glob: str) -> str:
    if "\\]" in glob or "\\)" in glob:
        glob = re.sub(r"\\+([][()])", r"\1", glob)
    glob = re.sub(r"\[([][])\]", r"\1", re.sub(r"\\+", "/", glob))
    glob = _EXTENDED.sub(lambda m: f"{{{m[2].replace('|', ',')}{',' * (m[1] == '?')}}}", glob)
    glob = _ONE_CHOICE.sub(r"\1", glob)
    return re.sub(r"(^|/)\*\*+(?=[^/*])", r"\1**/*", glob)


def _readings(path: str) -> list[str]:
    """Brackets are a route's name or a class of letters, and a name may be a folder's."""
    classes = _CLASS.sub(_as_braces, path)
    in_suffix = "[" in PurePosixPath(path).suffix
    folder = [] if path.endswith(("*", "/")) else [f"{path}/**"]
    return [*([classes, path] if in_suffix else [path, classes]), *folder]


def _as_braces(found: re.Match[str]) -> str:
    spans = re.findall(r"\w-\w|\w", found[1])
    letters = [chr(code) for span in spans for code in range(ord(span[0]), ord(span[-1]) + 1)]
    if not 0 < len(letters) <= 62:
        return found[0]
    return f"{{{','.join(letters)}}}" if len(letters) > 1 else letters[0]
