"""Compiling the fast path's modules into the one file that `entry` loads them from.

A module belongs to it by saying "on the fast path" in its docstring. Its annotations and
docstrings are left out, since a hook would build them at every call and never look at them.
"""

import ast
import marshal
import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from deltadictum_core.api.local import replace_file
from deltadictum_hooks.entry import BUNDLE, close_bundle, source_stamp

_PACKAGES = ("deltadictum_core", "deltadictum_hooks", "deltadictum_capture")


def fast_path_modules() -> dict[str, Path]:
    """Each module's source by its name, the packages between it and its top one included."""
    modules = {}
    for top in _PACKAGES:
        spec = find_spec(top)
        for folder in map(Path, (spec and spec.submodule_search_locations) or ()):
            for file in filter(_says_fast_path, folder.rglob("*.py")):
                parts = [top, *file.relative_to(folder).with_suffix("").parts]
                modules[".".join(parts)] = file
                for depth in range(2, len(parts)):
                    modules[".".join(parts[:depth])] = folder.joinpath(
                        *parts[1:depth], "__init__.py"
                    )
    return modules


def _says_fast_path(file: Path) -> bool:
    docstring = "".join(file.read_text("utf-8").split('"""')[1:2])
    return file.name != "__init__.py" and "On the fast path" in " ".join(docstring.split())


def _without_annotations(tree: ast.Module) -> ast.Module:
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
    return tree


def write_bundle() -> None:
    """Where the installation cannot be written to, hooks do without."""
    if not os.access(Path(BUNDLE).parents[1], os.W_OK):
        return
    table, codes = {}, b""
    for name, file in fast_path_modules().items():
        stamp, tree = source_stamp(str(file)), _without_annotations(ast.parse(file.read_bytes()))
        code = marshal.dumps(compile(tree, file, "exec", optimize=2))
        table[name] = (str(file), stamp, len(codes), len(code))
        codes += code
    head = marshal.dumps((BUNDLE, table))
    close_bundle()
    with suppress(OSError):
        os.makedirs(os.path.dirname(BUNDLE), exist_ok=True)
        replace_file(BUNDLE, len(head).to_bytes(4, "little") + head + codes)
