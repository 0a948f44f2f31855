"""A package uses only what the packages below it publish, in a version that publishes it."""

import ast
import tomllib
from importlib import import_module

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

from tests.support.project import REPOSITORY
from tests.support.sources import MEMBERS, modules

ABOVE_CORE = [member for member in MEMBERS if member != "core"]


def names_used(nodes):
    """Each dotted name that a module imports, or reads from a module that it imports."""
    nodes, bound = list(nodes), {}
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                name = f"{node.module}.{alias.name}"
                if node.module == "deltadictum_core.api":
                    bound[alias.asname or alias.name] = name
                else:
                    yield name
    for node in nodes:
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in bound:
            yield f"{bound[node.value.id]}.{node.attr}"


def is_published(name):
    module, _, last = name.rpartition(".")
    return module.split(".")[1:2] == ["api"] and last in import_module(module).__all__


def unpublished(nodes, member):
    others = tuple(f"deltadictum_{other}" for other in ("core", "hooks") if other != member)
    return {
        name for name in names_used(nodes) if name.startswith(others) and not is_published(name)
    }


@pytest.mark.parametrize("member", ABOVE_CORE)
def test_a_package_uses_only_published_names(member):
    found = {path: unpublished(nodes, member) for path, nodes in modules(member).items()}

    assert {path: names for path, names in found.items() if names} == {}


@pytest.mark.parametrize(
    "source",
    [
        "import deltadictum_core.events",
        "from deltadictum_core import events",
        "def late():\n    from deltadictum_core.events import Event",
        "from deltadictum_core.api.events import unlisted",
        "from deltadictum_core.api import events\nevents.unlisted",
    ],
)
def test_each_way_round_the_seam_is_seen(source):
    assert unpublished(ast.walk(ast.parse(source)), "hooks")


@pytest.mark.parametrize("member", ABOVE_CORE)
def test_a_package_asks_for_the_minor_version_that_it_is_tested_with(member):
    text = (REPOSITORY / f"packages/dd-{member}/pyproject.toml").read_text("utf-8")
    needed = map(Requirement, tomllib.loads(text)["project"]["dependencies"])
    ours = [each for each in needed if each.name.startswith("deltadictum")]

    assert ours
    for each in ours:
        now = Version(import_module(each.name.replace("-", "_")).__version__)
        assert now in each.specifier
        assert f"{now.major}.{now.minor - 1}.99" not in each.specifier
        assert f"{now.major}.{now.minor + 1}" not in each.specifier
