"""The shell in which a harness starts its hooks."""

import os
from pathlib import Path

from deltadictum_core.api.system import WINDOWS, DDError, login_shell
from deltadictum_hooks.install.hosts import CLAUDE_CODE, GROK_BUILD, Host

_POWERSHELL_OPTIONS = ("-NoProfile", "-NonInteractive", "-Command")


def may_be_powershell(host: Host) -> bool:
    """Whether the harness could start a hook in PowerShell on this machine, now or later."""
    return WINDOWS or host.uses_login_shell


def shell_of(host: Host) -> list[str]:
    """The words before a hook's command when the harness starts it on this machine."""
    if program := powershell_of(host):
        return [program, *_POWERSHELL_OPTIONS]
    return [posix_shell(), "-c"]


def powershell_of(host: Host) -> str | None:
    """PowerShell's whole path, if that is the harness's shell."""
    if not WINDOWS:
        shell = login_shell() if host.uses_login_shell else ""
        return shell if Path(shell).name == "pwsh" else None
    wants_bash = host is GROK_BUILD and os.environ.get("GROK_SHELL") == "bash"
    if (host is CLAUDE_CODE or wants_bash) and _git_bash():
        return None
    built_in = Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "System32/WindowsPowerShell/v1.0")
    return _find("pwsh.exe", _path_folders()) or (built_in / "powershell.exe").as_posix()


def posix_shell() -> str:
    if found := _git_bash() if WINDOWS else "/bin/sh":
        return found
    raise DDError("This needs `sh`, and there is none here: install Git for Windows.")


def _git_bash() -> str | None:
    folders = _path_folders()
    # Git for Windows puts only its cmd folder on PATH.
    of_git = [folder.parent / "bin" for folder in folders if (folder / "git.exe").is_file()]
    return _find("sh.exe", [*of_git, *folders])


def _path_folders() -> list[Path]:
    """Never the working folder, where Windows would find a program that came with the project."""
    return [folder for folder in map(Path, os.get_exec_path()) if folder.is_absolute()]


def _find(program: str, folders: list[Path]) -> str | None:
    files = (folder / program for folder in folders)
    return next((file.as_posix() for file in files if os.path.isfile(file)), None)
