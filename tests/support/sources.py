"""The packages' source, for tests of rules that hold in all of it."""

import ast
from functools import cache

from tests.support.project import REPOSITORY

MEMBERS = sorted(folder.name.removeprefix("dd-") for folder in REPOSITORY.glob("packages/dd-*"))


@cache
def modules(member):
    """Each module's syntax nodes by its path, without the projects that eval ships for agents."""
    source = REPOSITORY / f"packages/dd-{member}/src"
    files = {file.relative_to(source).as_posix(): file for file in source.rglob("*.py")}
    return {
        path: list(ast.walk(ast.parse(file.read_bytes())))
        for path, file in files.items()
        if not path.startswith("deltadictum_eval/shipped/")
    }


def imported_names(nodes):
    """The top-level names that a module's import statements ask for, in functions too."""
    names = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names.add(node.module)
    return {name.partition(".")[0] for name in names}
