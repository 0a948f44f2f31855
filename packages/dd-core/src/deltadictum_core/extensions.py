"""The one list of optional packages, through which they add commands, doctor checks and skills.

Each package has a module `<import name>.extension` with any of these:

    COMMANDS       a command's name -> "module:attribute" of its click command, loaded when run
    DOCTOR_CHECKS  functions of the project's root (a Path) that yield `Diagnosis`
    SKILLS         `Skill`s to install in a harness

Packages are found by import name, since the `deltadictum` distribution has no entry point for each.
"""

from collections.abc import Callable, Iterable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, NamedTuple

from deltadictum_core.errors import DDError

COMMAND_PLACEHOLDER, INBOX_PLACEHOLDER = "{deltadictum}", "{inbox}"
# The import names of core's dependencies. A hook starts without `site`, so `install` records
# the folders that hold them.
DEPENDENCIES = (
    "ast_grep_py",
    "attrs",
    "cattrs",
    "click",
    "filelock",
    "markdown_it",
    "regex",
    "rich",
    "tomli_w",
    "tomlkit",
    "yaml",
)


class Diagnosis(NamedTuple):
    """One line of `doctor`'s report. Only a `problem` makes it exit 1."""

    level: Literal["ok", "warning", "problem"]
    message: str
    fix: str = ""


DoctorCheck = Callable[[Path], Iterable[Diagnosis]]


class Skill(NamedTuple):
    """Instructions for an agent. `body` may hold the placeholders for the command and the inbox."""

    name: str
    description: str
    body: str

    def body_for(self, command: str, root: Path | None = None) -> str:
        """The instructions, for the project at `root` or for any."""
        inbox = f"{root.as_posix() if root else 'PROJECT_ROOT'}/.dd/inbox"
        return self.body.replace(COMMAND_PLACEHOLDER, command).replace(INBOX_PLACEHOLDER, inbox)


class Package(NamedTuple):
    """An optional package. `commands` has a line of help for each, so `--help` imports none."""

    import_name: str
    folder: str
    commands: dict[str, str]
    needs: tuple[str, ...] = ("packages/dd-core",)

    @property
    def distribution(self) -> str:
        return self.import_name.replace("_", "-")

    @property
    def installed(self) -> bool:
        spec = find_spec(self.import_name)
        # A folder left behind by an uninstall is found too, as a namespace with no origin.
        return spec is not None and spec.origin is not None

    @property
    def install_hint(self) -> str:
        # Without what it needs beside it, pip would ask an index for a name that anyone can take.
        folders = " ".join(f"./{folder}" for folder in (*self.needs, self.folder))
        return f"in a clone of DD, run `pip install {folders}`"


HOOKS = Package(
    "deltadictum_hooks",
    "packages/dd-hooks",
    {
        "install": "Connect DD to a coding agent's harness.",
        "uninstall": "Remove DD's hooks from a harness.",
        "demo": "Watch DD work in a throwaway project.",
    },
)
PACKAGES = (
    HOOKS,
    Package(
        "deltadictum_capture",
        "packages/dd-capture",
        {
            "learn": "List the lessons in past sessions and git history.",
            "ui": "Review memories in a browser.",
            "health": "Show which memories help and which are noise.",
            "maintain": "Count sessions and retire memories that never fire.",
        },
    ),
    Package("deltadictum_lsp", "packages/dd-lsp", {"lsp": "Serve memories to an editor."}),
    Package(
        "deltadictum_eval",
        "packages/dd-eval",
        {"eval": "Measure whether memories help."},
        needs=("packages/dd-core", HOOKS.folder),
    ),
)


def load_object(target: str) -> Any:
    """The object that "module:attribute" names."""
    module, _, attribute = target.partition(":")
    return getattr(import_module(module), attribute)


def load_command(package: Package, name: str) -> Any:
    if not package.installed:
        raise DDError(f"`{name}` needs a package that is not installed: {package.install_hint}.")
    target = dict(_offered(package, "COMMANDS")).get(name)
    if target is None:
        raise DDError(f"This {package.distribution} has no `{name}`: {package.install_hint}.")
    return load_object(target)


def doctor_checks(package: Package) -> list[DoctorCheck]:
    return list(_offered(package, "DOCTOR_CHECKS"))


def skills() -> list[Skill]:
    """The skills of every installed package."""
    return [skill for package in PACKAGES for skill in _offered(package, "SKILLS")]


def _offered(package: Package, name: str) -> Any:
    module = f"{package.import_name}.extension"
    if not package.installed or find_spec(module) is None:
        return ()
    return getattr(import_module(module), name, ())


def overlap_diagnosis() -> Diagnosis | None:
    """A warning if DD's packages are installed both singly and as part of `deltadictum`."""
    # importlib.metadata would double the start-up time of every command.
    site = Path(__file__).parents[1]
    found = {info.name.partition("-")[0] for info in site.glob("deltadictum*.dist-info")}
    members = " ".join(sorted(name.replace("_", "-") for name in found - {"deltadictum"}))
    if not members or "deltadictum" not in found:
        return None
    return Diagnosis(
        "warning",
        f"The deltadictum bundle is installed beside {members}, and they own the same files.",
        f"Run `pip uninstall deltadictum {members}`, then install one or the other.",
    )
