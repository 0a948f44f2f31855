"""A project's commands, run under a time limit and away from the caller's settings."""

import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from attrs import frozen

from deltadictum_eval.suite.model import Project

_KEPT = ("PATH", "SYSTEMROOT", "COMSPEC", "PATHEXT", "TMPDIR", "TEMP", "TMP")
_OUTPUT_LIMIT = 8 << 20


@frozen
class Finished:
    """`status` is None after a time-out. `output` holds both streams."""

    status: int | None
    output: str

    @property
    def passed(self) -> bool:
        return self.status == 0

    @property
    def ending(self) -> str:
        """The last of the output, where a runner says what went wrong."""
        how = "timed out" if self.status is None else f"exit status {self.status}"
        return f"{self.output.strip()[-1500:]}\n({how})".strip()

    @property
    def short_ending(self) -> str:
        """The same, short enough for a one-line error."""
        return " ".join(self.ending.split())[-300:]


def scratch_folder() -> "TemporaryDirectory[str]":
    return TemporaryDirectory(prefix="work-", ignore_cleanup_errors=True)


def clean_environment(project: Project, home: Path | str) -> dict[str, str]:
    fixed = {
        "HOME": str(home),
        "USERPROFILE": str(home),
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "NO_COLOR": "1",
        "PYTHONUTF8": "1",
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    kept = {name: os.environ[name] for name in (*_KEPT, *project.pass_env) if name in os.environ}
    return fixed | kept | project.env


def callers_environment() -> dict[str, str]:
    """The caller's environment, for fetching and set-up, which need its proxies and caches."""
    # Inside a git hook these would turn every git command on the caller's own repository.
    aimed = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
    return {name: value for name, value in os.environ.items() if name not in aimed}


def expand(command: str) -> str:
    """`command` with `{python}` replaced by the interpreter that runs DD."""
    python = f'"{sys.executable}"' if os.name == "nt" else shlex.quote(sys.executable)
    return command.replace("{python}", python)


def run_clean(command: str, folder: Path, project: Project, input: str = "") -> Finished:
    with scratch_folder() as home:
        return run_shell(command, folder, clean_environment(project, home), project.timeout, input)


def run_shell(
    command: str, folder: Path, env: Mapping[str, str], timeout: int, input: str = ""
) -> Finished:
    # Files, not pipes: a child left running would hold a pipe open.
    with TemporaryFile() as given, TemporaryFile() as output:
        given.write(input.encode())
        given.seek(0)
        process = subprocess.Popen(
            expand(command),
            shell=True,
            cwd=folder,
            env=env,
            stdin=given,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        try:
            status: int | None = process.wait(timeout)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            stop_with_children(process)
        output.seek(max(output.seek(0, os.SEEK_END) - _OUTPUT_LIMIT, 0))
        return Finished(status, output.read().decode("utf-8", "replace").replace("\r\n", "\n"))


def stop_with_children(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        if process.poll() is None:
            stop = ["taskkill", "/T", "/F", "/PID", str(process.pid)]
            subprocess.run(stop, capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
