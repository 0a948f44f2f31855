"""The files and tests that a failing output names."""

from deltadictum_capture.outcomes.output import Output

MAX_BLAMED = 20
_MAX_SUMMARY = 300
_REASONS = "*Error: *|expect(*|Expected*|Cannot find *|assertion *"
_SOURCES = " py pyi js jsx mjs cjs ts tsx mts vue svelte go rs java kt cs fs rb c cc cpp h css "
_FOREIGN = (
    "site-packages",
    "node_modules",
    "/lib/python",
    "/rustc/",
    "/gems/",
    "node:",
    "/lib/ruby",
)
_PLACES = (
    '--> *:1:1|File "*", line 1*|*.py:1: *|at *.*:1:1*|at * in *:line 1|❯ *:1:1|location: *'
    "|test at *|/*.js|/*.ts|/*.jsx|/*.tsx|/*.mjs|*.rb:1:in *|*_test.go:1: *|● *|*.*:1:1:"
)
# What stands before and after a test's name.
_TEST_NAMES = (
    ("FAILED ", " - "),
    ("--- FAIL: ", " ("),
    ("FAIL: ", " ("),
    ("ERROR: test", " ("),
    ("test ", " ... FAILED"),
    ("● ", "\n"),
    ("✖ ", " ("),
    ("Failed ", " ["),
)


def blamed(output: Output, telling: list[int]) -> list[str]:
    """Files first, then tests, from the `telling` lines and those that give a place."""
    lines = [output.lines[at] for at in (telling[:100] + output.find(_PLACES)[:100])]
    files = dict.fromkeys(path for line in lines for path in _files(line))
    tests = dict.fromkeys(name for line in lines if (name := _test_name(line)))
    return [*list(files)[: MAX_BLAMED // 2], *[name for name in tests if name not in files]][
        :MAX_BLAMED
    ]


def summary(output: Output, telling: list[int]) -> str:
    """The first of the `telling` lines, or else the last line of the output."""
    if not telling:
        return "".join(output.lines[-1:])[:_MAX_SUMMARY]
    line = output.lines[at := telling[0]]
    if line.startswith("--> ") and at:  # A place, below its message.
        line = output.lines[at - 1]
    elif line.startswith(("FAIL ", "● ", "⎯")) or line.endswith(("]:", "FAILED")):  # A heading.
        below = [place for place in output.find(_REASONS) if at < place < at + 12]
        line = output.lines[min(below, default=at)]
    return line[:_MAX_SUMMARY]


def _files(line: str) -> list[str]:
    if any(mark in line for mark in _FOREIGN):
        return []
    for mark in "\"'()[],":
        line = line.replace(mark, " ")
    paths = [word[:2] + word[2:].partition(":")[0] for word in line.replace("file://", "").split()]
    return [
        path.removeprefix("./")
        for path in paths
        if "." in path[1:] and f" {path.rpartition('.')[2]} " in _SOURCES and path != "Node.js"
    ]


def _test_name(line: str) -> str:
    if (
        line.startswith(("FAILED (", "● Test suite", "● Console", "Failed to "))
        or " problem" in line[:16]
    ):
        return ""
    if line.startswith("FAIL ") and " > " in line:
        return line.partition(" > ")[2][:200]
    if line.startswith(("not ok ", "rspec ./")):
        return line.partition(" - " if line[0] == "n" else " # ")[2][:200]
    if "#test_" in line.partition(" ")[0]:
        return line.split()[0].rstrip(":")[:200]
    if line.startswith("[ERROR]   ") and ":" in line:
        return line.split()[1].partition(":")[0][:200]
    if " > " in line and line.endswith(" FAILED"):
        return line.removesuffix(" FAILED")[:200]
    for before, after in _TEST_NAMES:
        if line.startswith(before) and (after in line or before in ("FAILED ", "● ")):
            return line[len(before.removesuffix("test")) :].partition(after)[0][:200]
    return ""
