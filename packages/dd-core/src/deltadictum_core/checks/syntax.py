"""Searching a text's syntax tree with ast-grep, which is loaded only when a text may match."""

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ast_grep_py import SgNode

    from deltadictum_core.index.reader import CompiledCheck

MISSING = "`if_syntax` needs ast-grep-py: install that library, or `deltadictum-core[syntax]`"
# The languages that ast-grep has built in, the commonest first, with their files' extensions.
EXTENSIONS = {
    "python": "py pyi pyw bzl ipynb",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "javascript": "js jsx mjs cjs",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "kotlin": "kt kts",
    "csharp": "cs",
    "c": "c h",
    "cpp": "cc cpp cxx c++ hh hpp hxx cu ino",
    "ruby": "rb rake gemspec",
    "php": "php",
    "swift": "swift",
    "scala": "scala sc sbt",
    "dart": "dart",
    "elixir": "ex exs",
    "haskell": "hs",
    "lua": "lua",
    "solidity": "sol",
    "bash": "sh bash zsh bats",
    "nix": "nix",
    "hcl": "hcl tf tfvars",
    "css": "css scss",
    "html": "html htm xhtml",
    "json": "json",
    "yaml": "yaml yml",
}
_BY_EXTENSION = {ending: name for name in EXTENSIONS for ending in EXTENSIONS[name].split()}
# These grammars misread a lone pattern: Go takes `f(x)` for a conversion and `a.B` for a type.
# For each such shape of pattern, the code to put around it, and the kind of node that it then is.
_C_CALL = ("void _() {{ {}; }}", "call_expression")
_SURROUNDINGS = {
    "go": {
        "call": [("func _() {{ {} }}", "call_expression")],
        "member": [("var _ = {}", "selector_expression"), ("var _ {}", "qualified_type")],
    },
    "c": {"call": [_C_CALL]},
    "cpp": {"call": [_C_CALL], "scoped": [("void _() {{ {}; }}", "qualified_identifier")]},
    "dart": {"call": [_C_CALL]},
    "solidity": {"member": [("function _() {{ {}; }}", "member_expression")]},
    "css": {"pair": [("a {{ {} }}", "declaration")]},
    "json": {"pair": [("{{ {} }}", "pair")]},
}

_last_tree: "tuple[str, str, SgNode] | None" = None


def is_installed() -> bool:
    from importlib.util import find_spec

    return find_spec("ast_grep_py") is not None


def language_of(path: str) -> str:
    """The language that a file's name, or a glob, tells; empty if it tells none."""
    _, dot, ending = path.rpartition("/")[2].rpartition(".")
    return _BY_EXTENSION.get(ending.lower(), "") if dot else ""


def could_match(check: "CompiledCheck", text: str) -> bool:
    """False when the text lacks a word that every match holds, which spares parsing it."""
    return all(any(map(text.__contains__, choices)) for choices in check.syntax_words)


def parse(text: str, language: str) -> "SgNode":
    """The tree of a text. The last is kept for the next check. Raises ImportError."""
    global _last_tree
    last = _last_tree
    if last is None or last[0] is not text or last[1] != language:
        from ast_grep_py import SgRoot

        whole = text if text.isascii() else text.encode("utf-8", "replace").decode()
        last = _last_tree = (text, language, SgRoot(whole, language).root())
    return last[2]


def search(tree: "SgNode", config: "Any", language: str) -> list[tuple[int, int]]:
    """The span of each match. Raises ValueError for a rule that the language cannot take."""
    try:
        nodes = tree.find_all(
            _surrounded(config, language) if language in _SURROUNDINGS else config
        )
    except Exception as error:  # A plain one, which lists its causes down to the real one.
        causes = str(error).partition("\n\nStack backtrace")[0].split("\n    ")
        numbered = [cause.partition(": ")[2] for cause in causes if cause[:1].isdecimal()]
        raise ValueError(" ".join((numbered or causes)[-1].split())) from None
    ranges = [node.range() for node in nodes]
    return sorted({(each.start.index, each.end.index) for each in ranges})


def without_match(
    checks: "list[CompiledCheck]", path: str, text: str, seconds: float
) -> "list[CompiledCheck]":
    """Checks that one walk of the tree shows to have no match, where a walk each costs far more.

    None are cleared by a walk that is slow, so that the slow check is found when it runs alone.
    """
    own = language_of(path)
    plain = [each for each in checks if own in each.languages and list(each.syntax) == ["rule"]]
    language = plain[0].languages[own] if plain else ""
    together = [it for it in plain if it.languages[own] == language and could_match(it, text)]
    if len(together) < 2:
        return []
    try:
        tree, began = parse(text, language), time.process_time()
        found = search(tree, {"rule": {"any": [it.syntax["rule"] for it in together]}}, language)
    except (ImportError, ValueError):
        return []
    return [] if found or time.process_time() > began + seconds else together


def _surrounded(rule: "Any", language: str) -> "Any":
    """The rule with each pattern placed where the grammar reads it as its writer means it."""
    if isinstance(rule, list):
        return [_surrounded(each, language) for each in rule]
    if not isinstance(rule, dict):
        return rule
    rule = {key: _surrounded(value, language) for key, value in rule.items()}
    pattern = rule["pattern"].strip() if isinstance(rule.get("pattern"), str) else ""
    if places := _SURROUNDINGS[language].get(_shape(pattern)):
        readings = [
            {"pattern": {"context": code.format(pattern), "selector": kind}}
            for code, kind in places
        ]
        del rule["pattern"]
        rule["all"] = [{"any": readings}, *rule.get("all", ())]
    return rule


def _shape(pattern: str) -> str:
    name = pattern.replace("$", "_")
    if _is_call(pattern):
        return "call"
    if name.count(".") == 1 and name.replace(".", "").isidentifier():
        return "member"
    if "::" in name and name.replace("::", "").isidentifier():
        return "scoped"
    return "pair" if ": " in pattern and "{" not in pattern.partition(": ")[0] else ""


def _is_call(pattern: str) -> bool:
    callee, _, rest = pattern.partition("(")
    name = callee.replace("$", "_").replace(".", "_").replace("::", "_")
    depth = 1
    for char in rest[:-1]:
        depth += {"(": 1, ")": -1}.get(char, 0)
        if not depth:
            return False
    return name.isidentifier() and rest.endswith(")")
