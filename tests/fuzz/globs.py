"""Path patterns, against a naive matcher. An input is a pattern, a line break and a path."""

from functools import cache

from deltadictum_core.index.reader import path_keys
from deltadictum_core.index.writer import glob_choices
from deltadictum_core.matching.globs import MOST_ALTERNATIVES, covers, expand

SEEDS = [
    "src/**/*.py\nsrc/a/b.py",
    "**/test_*.{ts,tsx}\nweb/test_a.tsx",
    "./docs/\ndocs/a/b.md",
    "app/[id]/(x)/?a*b*.js\napp/[id]/(x)/1aabb.js",
    "{a,b/{c,d}}/**/e/**\nb/d/x/e",
    "a*a\na",
]
WORDS = [*"*?{},/.ab ", "**", "/**/", "{a,b}", "*a"]
FINDINGS = []


def check(data):
    pattern, _, path = data.decode("utf-8", "replace").partition("\n")
    globs = expand(pattern)
    assert len(globs) <= MOST_ALTERNATIVES
    if len(pattern) > 100 or len(path) > 100:  # Too deep for the naive matcher's recursion.
        return
    if pattern.count(",") < 10 and " " not in pattern and pattern.isprintable():
        assert set(globs) == {_tidy(choice) for choice in _choices(pattern)}
    names = tuple(name for name in path.split("/") if name)
    path = "/".join(names)
    for glob in globs[:20] if path else ():
        covered = covers([glob], path)
        assert covered == _naive(tuple(glob.split("/")), names, "**")
        # The index may file the pattern under any of these, and must still find it.
        assert not covered or all(key in path_keys(path) for (key,) in glob_choices(glob))
    _naive.cache_clear()


def _choices(pattern):
    """Outermost braces first, as a shell expands them."""
    for start in (at for at, char in enumerate(pattern) if char == "{"):
        depth, cuts = 0, [start]
        for at in range(start, len(pattern)):
            depth += {"{": 1, "}": -1}.get(pattern[at], 0)
            if depth == 0 or (depth == 1 and pattern[at] == ","):
                cuts.append(at)
            if depth == 0:
                break
        if depth == 0 and len(cuts) > 2:
            pieces = [pattern[cuts[n] + 1 : cuts[n + 1]] for n in range(len(cuts) - 1)]
            return [
                pattern[:start] + middle + tail
                for piece in pieces
                for middle in _choices(piece)
                for tail in _choices(pattern[at + 1 :])
            ]
    return [pattern]


def _tidy(pattern):
    names = (pattern + "**" * pattern.endswith("/")).split("/")
    return "/".join(name for name in names if name not in ("", "."))


@cache
def _naive(pattern, items, star):
    if not pattern:
        return not items
    if pattern[0] == star:
        return any(_naive(pattern[1:], items[cut:], star) for cut in range(len(items) + 1))
    if not items:
        return False
    fits = _naive(pattern[0], items[0], "*") if star == "**" else pattern[0] in ("?", items[0])
    return fits and _naive(pattern[1:], items[1:], star)
