"""Compiling the fast path's modules into the one file that `entry` loads them from.

The fast path is worked out from imports. It is each module that the hook can reach, also through
an import in a function, and whose top-level imports lead only to such modules and built-in ones.
"""

import ast
import gc
import marshal
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from types import CodeType
from typing import Any

from deltadictum_core.api.local import replace_file

_API = "deltadictum_core.api."
_BUILT_IN = {*sys.builtin_module_names, "_json"}

_Stamp = Callable[[str], tuple[str, int, int]]


def write_bundle(path: str, stamp: _Stamp) -> None:
    """`stamp` gives what `entry` compares to tell whether a source file has changed."""
    gc.disable()  # Searching the syntax trees for garbage would take a third of the time.
    try:
        modules = fast_path_modules(stamp)
    finally:
        gc.enable()
    table, records = {}, b""
    for name, module in modules.items():
        record = marshal.dumps((tuple(module.sources), module.code()))
        table[name] = (len(records), len(record))
        records += record
    head = marshal.dumps((path, table))
    with suppress(OSError):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        replace_file(path, len(head).to_bytes(4, "little") + head + records)


def fast_path_modules(stamp: _Stamp) -> "dict[str, LinkedModule]":
    """The fast path's modules by name, with the packages that hold them."""
    link = cache(partial(LinkedModule, stamp))

    @cache
    def is_fast(name: str) -> bool:
        if not _source_file(name):
            return name in _BUILT_IN
        return all(map(is_fast, link(name).top_level_imports()))

    # The hook imports its adapter, and capture if that is installed, by a computed name.
    adapters = sorted(Path(__file__).parent.glob("adapters/[!_]*.py"))
    waiting = [f"deltadictum_hooks.adapters.{file.stem}" for file in adapters]
    waiting += ["deltadictum_capture.hook", "deltadictum_hooks.process"]
    found = {}
    while waiting:
        name = waiting.pop()
        if name not in found and _source_file(name) and is_fast(name):
            found[name] = link(name)
            waiting += [name.rpartition(".")[0], *link(name).imports]
    return found


@cache
def _source_file(name: str) -> Path | None:
    """The file of one of DD's modules, found without importing it."""
    top, *parts = name.split(".")
    spec = find_spec(top) if top.startswith("deltadictum_") else None
    if not spec or not spec.origin:
        return None
    path = Path(spec.origin).parent.joinpath(*parts)
    return next(filter(Path.is_file, [path / "__init__.py", path.with_suffix(".py")]), None)


@cache
def _origins(api_module: str) -> dict[str, tuple[str, str]]:
    """For each name that a module of core's `api` passes on, its own module and its name there."""
    file = _source_file(api_module) if api_module.startswith(_API) else None
    return {
        alias.asname or alias.name: (node.module or "", alias.name)
        for node in (ast.parse(file.read_bytes()).body if file else ())
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }


class _StatementTransformer(ast.NodeTransformer):
    """Does not look inside expressions, which are most of a tree."""

    def visit(self, node: ast.AST) -> Any:
        return node if isinstance(node, ast.expr) else super().visit(node)


class _WithoutTypes(_StatementTransformer):
    """Leaves out annotations and `if TYPE_CHECKING:` blocks."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.annotation = None
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        bare = ast.Assign([node.target], node.value) if node.value else ast.Pass()
        return ast.copy_location(bare, node)

    def visit_If(self, node: ast.If) -> object:
        self.generic_visit(node)
        return node.orelse if getattr(node.test, "id", "") == "TYPE_CHECKING" else node


class LinkedModule(_StatementTransformer):
    """A module's syntax tree, rewritten so that it loads quickly.

    A name from core's `api` is imported from the module that defines it, so a hook loads no more
    of core than it uses. Types, the imports that only they need, and column numbers are left out.
    `sources` has the stamp of each file that the tree was made from, its own first.
    """

    def __init__(self, stamp: _Stamp, name: str) -> None:
        self.stamp, self.file = stamp, str(_source_file(name))
        self.sources = {stamp(self.file): None}
        self.imports: list[str] = []
        tree = _WithoutTypes().visit(ast.parse(Path(self.file).read_bytes()))
        self.used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        self.tree: ast.Module = self.visit(tree)

    def code(self) -> CodeType:
        for node in ast.walk(self.tree):
            if hasattr(node, "lineno"):
                vars(node).update(end_lineno=node.lineno, col_offset=-1, end_col_offset=-1)
        return compile(self.tree, self.file, "exec", optimize=2)

    def top_level_imports(self) -> list[str]:
        body = self.tree.body
        plain = [it.name for node in body if isinstance(node, ast.Import) for it in node.names]
        return plain + [node.module or "" for node in body if isinstance(node, ast.ImportFrom)]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt]:
        statements: dict[str, ast.Import | ast.ImportFrom] = {}
        given = node.module or ""
        for alias in node.names:
            # Other modules may import a name only if `__all__` or an `as` passes it on.
            if not (alias.asname or {alias.name, "__all__"} & self.used):
                continue
            module, name = _origins(given).get(alias.name, (given, alias.name))
            if module != given:
                self.sources[self.stamp(str(_source_file(given)))] = None
            local_name = alias.asname or alias.name
            # Python imports a submodule in a `from` list without asking `entry`.
            if name.islower() and _source_file(f"{module}.{name}"):
                module = name = f"{module}.{name}"
                statements[module] = ast.Import([])
            statement = statements.setdefault(module, ast.ImportFrom(module, [], 0))
            statement.names.append(ast.copy_location(ast.alias(name, local_name), node))
        self.imports += statements
        return [ast.copy_location(each, node) for each in statements.values() or [ast.Pass()]]
