"""A throwaway project with DD installed in it, for the demo and benchmarks."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from attrs import frozen

from deltadictum_core.api.extensions import Json
from deltadictum_hooks.install import probe
from deltadictum_hooks.install.actions import install
from deltadictum_hooks.install.hosts import CLAUDE_CODE, Host
from deltadictum_hooks.install.installation import Installation

_GIT = ("git", "-c", "user.name=DD", "-c", "user.email=dd@example.invalid")


@frozen
class Scratch:
    root: Path
    host: Host
    team: bool = False

    def write(self, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(text.encode())

    def command(self, event: str) -> str:
        """The hook command that the project's settings give for `event`."""
        return probe.command_of(self._groups(), event)

    def runs_hook(self, event: str, tool: str) -> bool:
        """Whether the settings' matcher for `event` lets `tool` through."""
        return bool(re.search(self._groups()[event].get("matcher", ""), tool))

    def _groups(self) -> dict[str, Json]:
        return Installation(self.host, self.root, self.team).installed_groups()

    def call(self, session: str, event: str, **fields: object) -> probe.HookOutput:
        sent = probe.payload(self.root, session, event, **fields)
        return probe.call_hook(self.host, self.command(event), sent)


@contextmanager
def scratch_project(
    files: Mapping[str, str], host: Host = CLAUDE_CODE, *, team: bool = False
) -> Iterator[Scratch]:
    with (
        _without_personal_memories(),
        tempfile.TemporaryDirectory(prefix="dd-", ignore_cleanup_errors=True) as folder,
    ):
        project = Scratch(Path(folder).resolve(), host, team)
        project.write(files)
        _commit(project.root)
        install([Installation(host, project.root, team)])
        yield project


@contextmanager
def _without_personal_memories() -> Iterator[None]:
    """Give this process and its hooks empty folders in place of the person's own."""
    earlier = {name: os.environ.get(name) for name in ("XDG_CONFIG_HOME", "XDG_CACHE_HOME")}
    with tempfile.TemporaryDirectory(prefix="dd-", ignore_cleanup_errors=True) as folder:
        os.environ.update({name: os.path.join(folder, name) for name in earlier})
        try:
            yield
        finally:
            for name, value in earlier.items():
                if value is None:
                    del os.environ[name]
                else:
                    os.environ[name] = value


def _commit(root: Path) -> None:
    # Without the user's configuration, whose hooks or signing could stop to ask something.
    absent = str(root / "no-such-file")
    env = probe.hook_environment() | {"GIT_CONFIG_GLOBAL": absent, "GIT_CONFIG_NOSYSTEM": "1"}
    with suppress(FileNotFoundError):  # Delivery works without git.
        for arguments in (["init"], ["add", "-A"], ["-c", "gc.auto=0", "commit", "-m", "Start"]):
            subprocess.run([*_GIT, *arguments], cwd=root, env=env, capture_output=True, check=False)
