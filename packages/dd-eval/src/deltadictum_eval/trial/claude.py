"""One headless session of Claude Code, as a process."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from attrs import Factory, define, frozen

from deltadictum_core.api.system import DDError
from deltadictum_eval.trial import billing
from deltadictum_eval.trial.stream import Stream, read_line
from deltadictum_eval.workspace.process import (
    callers_environment,
    scratch_folder,
    stop_with_children,
)

_ALWAYS = (
    *("-p", "--output-format", "stream-json", "--verbose"),
    *("--no-session-persistence", "--strict-mcp-config"),
)
# These would switch off a channel, override a pinned setting, or show where the suite lies.
_DROPPED = {
    "ANTHROPIC_MODEL",
    "CLAUDECODE",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS",
    "CLAUDE_CODE_EFFORT_LEVEL",
    "CLAUDE_CODE_SAFE_MODE",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_SIMPLE",
    "CLAUDE_CODE_SUBAGENT_MODEL",
    "CLAUDE_PROJECT_DIR",
    "DD_OFF",
    "MAX_THINKING_TOKENS",
    "OLDPWD",
    "PWD",
}
_PINNED = {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1", "DISABLE_AUTOUPDATER": "1"}
_WATCH_SECONDS = 0.05


@frozen
class Session:
    stream: Stream
    output: str
    stderr: str
    seconds: float
    timed_out: bool


@define
class Claude:
    """Setting `stop` ends every session under way."""

    program: str
    allow_api_key: bool
    scripted: bool
    stop: threading.Event = Factory(threading.Event)

    def run(
        self,
        prompt: str,
        arguments: Sequence[str],
        folder: Path,
        timeout: float,
        budget: float,
        extra_env: Mapping[str, str] | None = None,
    ) -> Session:
        cap = [] if budget == float("inf") else ["--max-budget-usd", f"{budget:.6f}"]
        env = {name: value for name, value in callers_environment().items() if name not in _DROPPED}
        # Files, not pipes: nothing blocks, whatever the agent leaves running in the background.
        with (
            tempfile.TemporaryFile() as given,
            tempfile.TemporaryFile() as errors,
            scratch_folder() as scratch,
        ):
            given.write(prompt.encode("utf-8", "replace"))
            given.seek(0)
            printed = Path(scratch, "output")
            with printed.open("wb") as output, printed.open("rb") as reader:
                process = subprocess.Popen(
                    [self.program, *_ALWAYS, *cap, *arguments],
                    cwd=folder,
                    env={**env, **(extra_env or {}), **_PINNED},
                    stdin=given,
                    stdout=output,
                    stderr=errors,
                    start_new_session=True,
                )
                with _dying_with_us(process):
                    return self._follow(process, reader, errors, timeout)

    def _follow(
        self, process: "subprocess.Popen[bytes]", output: IO[bytes], errors: IO[bytes], limit: float
    ) -> Session:
        stream, started, lines, rest = Stream(), time.monotonic(), [], b""
        try:
            while True:
                seconds = time.monotonic() - started
                ended = process.poll() is not None
                if not ended and seconds > limit:
                    _interrupt(process)
                *whole, rest = (rest + output.read()).split(b"\n")
                for line in whole:
                    lines.append(line.decode("utf-8", "replace") + "\n")
                    read_line(stream, lines[-1])
                if not self.allow_api_key:
                    billing.refuse_metered_session(stream)
                if ended or seconds > limit:
                    break
                if self.stop.wait(_WATCH_SECONDS):
                    raise InterruptedError
        finally:
            _kill_tree(process)
        errors.seek(0)
        stderr = errors.read().decode("utf-8", "replace")
        return Session(stream, "".join(lines), stderr, seconds, timed_out=not ended)


def find_claude(program: str, *, allow_api_key: bool, scripted: bool) -> Claude:
    if not allow_api_key:
        billing.refuse_metered_environment()
    found = shutil.which(program)
    if found is None:
        raise DDError(f"There is no program {program}: install Claude Code, or pass --claude PATH.")
    return Claude(os.path.abspath(found), allow_api_key, scripted or billing.endpoint_is_local())


@contextmanager
def _dying_with_us(process: "subprocess.Popen[bytes]") -> Iterator[None]:
    """If this process is killed outright, a pipe closes and the session stops spending."""
    if sys.platform == "win32":
        yield
        return
    watch = ["/bin/sh", "-c", f"read line || kill -s TERM -- -{process.pid}"]
    with subprocess.Popen(
        watch,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as watcher:
        try:
            yield
        finally:
            watcher.kill()


def _interrupt(process: "subprocess.Popen[bytes]") -> None:
    """Interrupted, Claude Code still prints its result, with the cost and the refused calls."""
    if sys.platform != "win32":
        process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)


def _kill_tree(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform != "win32":
        # Given the chance, Claude Code ends its commands, which have groups of their own.
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(5)
    stop_with_children(process)
