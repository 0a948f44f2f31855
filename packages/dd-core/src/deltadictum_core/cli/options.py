"""What commands share: `--json`, examples in help, and finding the project."""

import shutil
from pathlib import Path

import click

from deltadictum_core.errors import DDError
from deltadictum_core.machine import paths

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for a program.")


def examples(*commands: str) -> str:
    """An `epilog` that shows each of `commands`, given without the leading `deltadictum`."""
    lines = "\n".join(f"  deltadictum {command}" for command in commands)
    return f"\b\nExample{'s' if len(commands) > 1 else ''}:\n{lines}"


def working_folder() -> str:
    """The current folder, in the form that `paths` and the hooks use."""
    try:
        folder = Path.cwd().as_posix()
    except FileNotFoundError:
        raise DDError("The current folder no longer exists: `cd` to one that does.") from None
    return paths.absolute(folder, folder)


def find_project() -> Path | None:
    root = paths.find_root(working_folder())
    return None if root is None else Path(root)


def project_root() -> Path:
    root = find_project()
    if root is None:
        from deltadictum_core.layout import require_checked_out_here

        require_checked_out_here()
        raise DDError("There is no .dd/ in this folder or above it: run `deltadictum init`.")
    return root


def nearest_root() -> Path:
    """The package that the current folder is in, or else the project: where new files go."""
    return Path(paths.nearest_root(working_folder()) or project_root())


def require_git() -> None:
    """For a command that makes repositories, and would otherwise fail far from the cause."""
    if not shutil.which("git"):
        raise DDError("This command needs git, and there is none on PATH: install it.")
