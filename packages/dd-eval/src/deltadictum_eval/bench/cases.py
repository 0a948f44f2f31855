"""The tool calls that are timed, and the project that they are made in."""

import random
from itertools import cycle
from typing import Literal

import tomli_w
from attrs import frozen

from deltadictum_core.api.extensions import Json
from deltadictum_core.api.store import MEMORIES

Moment = Literal["prompt", "before call", "after call", "after reply", "turn end"]

FIRING_TITLE = "Round tax per line"
PROMPT = "Tidy up."
CONTENT = "def discount(lines):\n    return sum(lines) // 10\n" * 40
EDIT = ("return sum(prices)", "return sum(lines)")


@frozen
class Case:
    """`argument` is a path in the project for a file tool, and a command for a run.

    The time of a case is that of the hooks at all its `moments`, one after another.
    """

    name: str
    kind: Literal["read", "edit", "write", "run"]
    argument: str
    fires: bool = False
    moments: tuple[Moment, ...] = ("before call",)
    output: str = ""
    claude_code_target: float | None = None  # Times a bare Python.


_COMPOUND = "cd src/{0} && grep -n 'def total' {1} | head -20; git status --short && pytest -q 2>&1"
_QUIET = _COMPOUND.format("shop", "cart.py")
_FAILED = "E   assert 3 == 4\n" * 20 + "FAILED tests/test_cart.py::test_total\n1 failed in 0.12s"
_AFTER: tuple[Moment, ...] = ("after call",)
_ALL: tuple[Moment, ...] = ("before call", "after call", "after reply")
CASES = (
    Case("Read, quiet", "read", "src/shop/cart.py"),
    Case("Read, firing", "read", "src/billing/invoice.py", fires=True),
    Case("Write, quiet", "write", "src/shop/cart.py"),
    Case("Write, firing", "write", "src/billing/invoice.py", fires=True),
    Case("Bash, quiet", "run", _QUIET),
    Case("Bash, firing", "run", _COMPOUND.format("billing", "invoice.py"), fires=True),
    Case("After Read", "read", "src/shop/cart.py", moments=_AFTER),
    Case("After Edit", "edit", "src/shop/cart.py", moments=_AFTER),
    Case("After Bash, failing test", "run", _QUIET, moments=_AFTER, output=_FAILED),
    Case("All hooks of a Read", "read", "src/shop/cart.py", moments=_ALL, claude_code_target=1.8),
    Case(
        "All hooks of a Bash", "run", _QUIET, moments=_ALL, output=_FAILED, claude_code_target=3.2
    ),
)

_AREAS = ("api", "auth", "cache", "export", "mail", "orders", "search", "storage", "web")
_NOUNS = ("token", "ledger", "queue", "schema", "session", "upload", "report", "webhook")
_PROGRAMS = ("git", "pytest", "npm run", "make", "docker compose", "alembic", "cargo")
_TOUCHES = ["read", "edit", "write"]


def project_files(memories: int) -> dict[str, str]:
    """Sources, the one memory that the firing cases get, and others that share its folders."""
    source = "def total(lines):\n    return sum(lines)\n"
    chance = random.Random(0)
    firing = _memory("billing/rounding", FIRING_TITLE, [_paths("src/billing/**")], chance)
    files = {"src/shop/cart.py": source, "src/billing/invoice.py": source}
    files[".dd/memories/rounding.toml"] = firing
    for number in range(1, memories):
        area, noun = chance.choice(_AREAS), chance.choice(_NOUNS)
        triggers = chance.sample(_triggers(area, f"{noun}{number}", chance), chance.randint(1, 2))
        topic, title = f"{area}/{noun}-{number}", f"Mind {noun} {number} in {area}"
        files[f".dd/memories/{area}-{number}.toml"] = _memory(topic, title, triggers, chance)
    return files


def in_four_sources(files: dict[str, str], personal_folder: str) -> dict[str, str]:
    """The same memories, dealt out in turn to a package, the project, a pack and a person.

    The package is `src`, so every timed call is in it. It gets the memory that fires.
    """
    folders = cycle(["src/.dd/memories", MEMORIES, ".dd/packs/shared/memories", personal_folder])
    dealt = {path: text for path, text in files.items() if not path.startswith(MEMORIES)}
    for path in [path for path in files if path not in dealt]:
        folder = next(folders)
        text = files[path].replace('"src/', '"') if folder.startswith("src/") else files[path]
        dealt[folder + path.removeprefix(MEMORIES)] = text
    return dealt


def _triggers(area: str, name: str, chance: random.Random) -> list[Json]:
    return [
        _paths(f"src/{area}/{name}/**"),
        _paths(f"src/{area}/{name}.py", f"tests/{area}/test_{name}.py"),
        _paths(f"src/{chance.choice(['shop', 'billing'])}/{name}.py"),
        _paths(f"src/{area}/{name}/**/*.{{py,sql}}"),
        _paths(f"**/{name}.yaml"),
        _paths(f"src/**/{name}_*.py"),
        {"on": ["edit", "write", "search"], "symbols": [f"load_{name}"]},
        {"on": ["run"], "commands": [f"{chance.choice(_PROGRAMS)} {name}"]},
        {"on": ["prompt", "search"], "keywords": [f"{area} {name}"]},
        {"on": ["failure"], "output": [f"cannot open the {area} {name}"]},
        {"on": ["tool"], "tools": [f"{area}*/create_{name}"]},
        {"on": ["run"], "commands": [f"git push {name}"], "branches": ["release/*"]},
    ]


def _paths(*globs: str) -> Json:
    return {"on": _TOUCHES, "paths": list(globs)}


def _memory(topic: str, title: str, triggers: list[Json], chance: random.Random) -> str:
    return tomli_w.dumps(
        {
            "topic": topic,
            "kind": chance.choice(["trap", "decision", "procedure", "fact"]),
            "title": title,
            "body": " ".join(chance.choices(_AREAS + _NOUNS, k=chance.randint(20, 80))) + ".",
            "not_derivable": "Only production shows it.",
            "triggers": triggers,
        }
    )
