"""No module imports itself through others, not even inside a function or only for its types."""

import ast
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name

from tests.support.project import REPOSITORY


def modules_in(source_folders):
    """Each module's file by its name. The shipped suite's projects are data, not source."""
    return {
        ".".join(file.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"): file
        for folder in source_folders
        for file in folder.rglob("*.py")
        if "shipped" not in file.relative_to(folder).parts
    }


def imported_by(name, modules):
    file = modules[name]
    package = name if file.stem == "__init__" else name.rpartition(".")[0]
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                yield f"{source}.{alias.name}" if f"{source}.{alias.name}" in modules else source


def cycles_in(source_folders):
    modules = modules_in(source_folders)
    imports = {name: sorted(set(imported_by(name, modules))) for name in sorted(modules)}
    found = []
    while True:
        try:
            TopologicalSorter(imports).prepare()
        except CycleError as error:
            cycle = error.args[1][::-1]
            found.append(" -> ".join(cycle))
            imports[cycle[0]].remove(cycle[1])
        else:
            return found


def test_the_source_has_no_import_cycle():
    folders = list(REPOSITORY.glob("packages/*/src"))
    assert "deltadictum_hooks.entry" in modules_in(folders)
    cycles = cycles_in(folders)
    assert not cycles, "\n".join(cycles)


def test_a_cycle_is_found_however_its_imports_are_written(tmp_path):
    (tmp_path / "p").mkdir()
    sources = {
        "__init__": "",
        "a": "def f():\n    import p.b",
        "b": "from . import c",
        "c": "if TYPE_CHECKING:\n    from p.a import f",
        "d": "from p import a",
    }
    for name, text in sources.items():
        (tmp_path / f"p/{name}.py").write_text(text, "utf-8")

    [cycle] = cycles_in([tmp_path])

    assert cycle in "p.a -> p.b -> p.c -> p.a -> p.b -> p.c"
