"""Translating the globs of other tools' rule files into DD's."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from attrs import frozen

from deltadictum_core.errors import DDError
from deltadictum_core.lint.coverage import PathFinder
from deltadictum_core.matching.globs import MOST_ALTERNATIVES, expand

_QUOTES = "\"'`“”‘’ \t"
_COMMAS = ",;\uff0c\u3001"
_CATCH_ALL = re.compile(r"(\*\*/)*\*+(\.\*)?(/\*+)*")
# The last form is `*.(ts|tsx)`: without a bar, parentheses are part of a name.
_EXTENDED = re.compile(r"([@+?]|(?=\([^()/]*\|))\(([^()/]*)\)")
_ALL_BUT = re.compile(r"!\(([^()/]*)\)")
# A list's dash, and VS Code's name for the root.
_LEAD = re.compile(r"^(?:- +|\$\{workspace(?:Folder|Root)\}(?=[/\\]))")
_CLASS = re.compile(r"\[((?:\w-\w|\w)+)\]")
_STARS_BEFORE_TEXT = re.compile(r"(^|/)\*\*+(?=[^/*])")
_ONE_CHOICE = re.compile(r"\{([\w.*-]+)\}")


@frozen
class Scope:
    """The files that a rule applies to. The last three fields hold globs as they were written.

    `unmatched` cover no file, and of those, `outside` never can. `widened` have no folder, and
    were taken to apply in every folder.
    """

    paths: tuple[str, ...]
    not_paths: tuple[str, ...] = ()
    unmatched: tuple[str, ...] = ()
    outside: tuple[str, ...] = ()
    widened: tuple[str, ...] = ()

    @property
    def is_catch_all(self) -> bool:
        globs = [glob for path in self.paths for glob in expand(path)]
        return not globs or any(_CATCH_ALL.fullmatch(glob) for glob in globs)


def split_globs(values: list[str]) -> list[str]:
    """Each glob of lists and comma strings, without its quotes."""
    parts = [part.strip() for value in values for part in _parts(_unbracketed(value))]
    words = [word for part in parts for word in (part.split() if _is_spaced(part) else [part])]
    globs = [_LEAD.sub("", word).strip(_QUOTES) for word in words]
    return list(dict.fromkeys(each for glob in filter(None, globs) for each in _with_all_but(glob)))


def _is_spaced(part: str) -> bool:
    """Whether spaces separate globs here. Each must have a star, as a name may hold a space."""
    words = part.split()
    return len(words) > 1 and all("*" in word for word in words) and ", " not in part


def _with_all_but(glob: str) -> list[str]:
    """`!(*.test).ts` is `*.ts` without `*.test.ts`."""
    if not (found := _ALL_BUT.search(glob, 1)):
        return [glob]
    head, tail = glob[: found.start()], glob[found.end() :]
    return [f"{head}*{tail}", *(f"!{head}{each}{tail}" for each in found[1].split("|"))]


def _unbracketed(value: str) -> str:
    """`[a, b]` is a list, but `[id]/[slug]` is a path."""
    value = value.strip(_QUOTES)
    inner = value[1:-1]
    is_list = value[:1] + value[-1:] == "[]" and inner.find("[") <= inner.find("]")
    return inner if is_list else value


def _parts(value: str) -> Iterator[str]:
    depth = parentheses = start = 0
    for at, char in enumerate(value):
        depth = max(depth + (char == "{") - (char == "}"), 0)
        parentheses = max(parentheses + (char == "(") - (char == ")"), 0)
        if char == "\n" or (not depth and (char in _COMMAS or (char == "|" and not parentheses))):
            yield value[start:at]
            start = at + 1
    yield value[start:]


def scope_of(globs: list[str], package: str, files: PathFinder) -> Scope:
    wanted = {glob: _translated(glob, package, files) for glob in globs if glob[0] != "!"}
    unwanted = [_translated(glob[1:], package, files) for glob in globs if glob[0] == "!"]
    unmatched = tuple(glob for glob, path in wanted.items() if not files.covered([path]))
    outside = tuple(glob for glob in unmatched if _leads_outside(glob, wanted[glob]))
    widened = tuple(
        glob
        for glob, path in wanted.items()
        if ("/" not in glob.replace("\\", "/") or _STARS_BEFORE_TEXT.search(glob)) and "**/" in path
    )
    return Scope(
        tuple(dict.fromkeys(wanted.values())), tuple(unwanted), unmatched, outside, widened
    )


def _leads_outside(written: str, translated: str) -> bool:
    elsewhere = re.match(r"~[/\\]|[A-Za-z]:[/\\]|\$\{?\w+\}?/|/(home|Users)/", written)
    return bool(elsewhere) or all(".." in glob.split("/") for glob in expand(translated))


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
    placed = [_within(package, glob)]
    if package and glob.startswith(f"{package}/"):
        placed.append(glob)
    readings = [each for path in placed for each in _readings(path)]
    return next((path for path in readings if files.covered([path])), readings[0])


def _within(package: str, glob: str) -> str:
    while package and glob.startswith("../"):
        package, glob = package.rpartition("/")[0], glob[3:]
    return f"{package}/{glob}" if package else glob


def _tidied(glob: str) -> str:
    if "\\]" in glob or "\\)" in glob:
        glob = re.sub(r"\\+([][()])", r"\1", glob)
    glob = re.sub(r"\[([][])\]", r"\1", re.sub(r"\\+", "/", glob))
    glob = _EXTENDED.sub(_alternatives_as_braces, glob)
    glob = _ONE_CHOICE.sub(r"\1", glob)
    return _STARS_BEFORE_TEXT.sub(r"\1**/*", glob)


def _alternatives_as_braces(found: re.Match[str]) -> str:
    alternatives = found[2].replace("|", ",")
    return f"{{{alternatives},}}" if found[1] == "?" else f"{{{alternatives}}}"


def _readings(path: str) -> list[str]:
    """What a glob may mean, the likeliest first.

    `[id]` may be a route's name or a class of letters, `docs` a file or a folder, and `.py` a
    whole name or a suffix.
    """
    classes = _CLASS.sub(_as_braces, path)
    in_suffix = "[" in PurePosixPath(path).suffix
    folder = [] if path.endswith(("*", "/")) else [f"{path}/**"]
    suffix = [re.sub(r"\*\*/(\.\w+)$", r"**/*\1", path)]
    return [*([classes, path] if in_suffix else [path, classes]), *folder, *suffix]


def _as_braces(found: re.Match[str]) -> str:
    spans = re.findall(r"\w-\w|\w", found[1])
    letters = [chr(code) for span in spans for code in range(ord(span[0]), ord(span[-1]) + 1)]
    if not 0 < len(letters) <= 62:
        return found[0]
    return f"{{{','.join(letters)}}}" if len(letters) > 1 else letters[0]
