"""The POSIX shell that hook commands run in."""

import os
from pathlib import Path

from deltadictum_core.api.system import WINDOWS, DDError


def shell_path() -> str:
    """A whole path, since Windows would take a bare `sh` from the project if it had one."""
    if not WINDOWS:
        return "/bin/sh"
    folders = [folder for folder in map(Path, os.get_exec_path()) if folder.is_absolute()]
    # Git for Windows puts only its cmd folder on PATH.
    of_git = [folder.parent / "bin" for folder in folders if (folder / "git.exe").is_file()]
    for folder in [*of_git, *folders]:
        if (folder / "sh.exe").is_file():
            return (folder / "sh.exe").as_posix()
    raise DDError("Hooks run in `sh`, and there is none here: install Git for Windows.")
