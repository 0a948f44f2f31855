"""PowerShell and Windows' Python, which `scripts/install-windows-tools` installs."""

import os
import shlex
import shutil
import subprocess

from tests.support.harnesses import unavailable
from tests.support.project import REPOSITORY

# Keeps PowerShell from looking for a newer version, and from reporting its use.
QUIET = {"POWERSHELL_UPDATECHECK": "Off", "POWERSHELL_TELEMETRY_OPTOUT": "1"}


def windows_tool(name):
    path = REPOSITORY / ".tools/windows" / name
    if not path.exists():
        unavailable(f"{name} is not installed: run scripts/install-windows-tools")
    return path.resolve()


def pwsh():
    return windows_tool("linux/powershell/pwsh")


def with_pwsh_as_login_shell(folder, *argv):
    """A program that runs `argv` as a user whose shell is PowerShell, in a mount namespace."""
    folder.mkdir()
    (folder / "passwd").write_text(f"root:x:0:0::{folder}:{pwsh()}\n")
    inside = f'mount --bind {shlex.quote(str(folder / "passwd"))} /etc/passwd && exec "$@"'
    words = ["unshare", "--map-root-user", "--mount", "sh", "-c", inside, "sh", *map(str, argv)]
    (folder / "run").write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
    (folder / "run").chmod(0o755)
    return folder / "run"


class Wine:
    """A new Windows, whose drive C: is `self.drive`."""

    def __init__(self, folder):
        if not shutil.which("wine"):
            unavailable("wine is not on PATH")
        self.drive = folder / "prefix/drive_c"
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=",  # Wine would offer to download two.
        }
        self.drive.mkdir(parents=True)
        # Wine's services outlive the program that starts them, and would keep its pipes open.
        for argv in (["wineserver", "--persistent=60"], ["wine", "winecfg", "-v", "win10"]):
            self._start_quietly(argv)

    def _start_quietly(self, argv):
        nothing = subprocess.DEVNULL
        streams = {"stdin": nothing, "stdout": nothing, "stderr": nothing}
        subprocess.run(argv, env=self.env, timeout=150, check=True, **streams)

    def name(self, path):
        """A path as Windows' programs know it."""
        on_c = path.is_relative_to(self.drive)
        return (f"C:/{path.relative_to(self.drive)}" if on_c else f"Z:{path}").replace("/", "\\")

    def run(self, *argv, cwd=None, input=""):
        return subprocess.run(
            ["wine", *map(str, argv)], cwd=cwd or self.drive, env=self.env, input=input,
            capture_output=True, encoding="utf-8", timeout=150, check=False,
        )  # fmt: skip

    def stop(self):
        """End the processes of this prefix."""
        self._start_quietly(["wineserver", "--kill"])
