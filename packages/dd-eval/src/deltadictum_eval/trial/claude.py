"""One headless session of Claude Code: running it, and whether it finished."""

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
from deltadictum_eval.trial.billing import is_local, refuse_metered_session, require_subscription
from deltadictum_eval.trial.records import Source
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
class ClaudeSession:
    stream: Stream
    output: str
    stderr: str
    seconds: float
    timed_out: bool


@define
class Claude:
    """Starts Claude Code sessions. Setting `stop` ends all that are running."""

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
    ) -> ClaudeSession:
        cap = [] if budget == float("inf") else ["--max-budget-usd", f"{budget:.6f}"]
        env = _session_environment(extra_env or {})
        if not self.allow_api_key:  # Asked for each session, since a project can change the answer.
            require_subscription(self.program, folder, env)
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
                    env=env,
                    stdin=given,
                    stdout=output,
                    stderr=errors,
                    start_new_session=True,
                )
                with _killed_if_we_are(process):
                    return self._follow(process, reader, errors, timeout)

    def _follow(
        self, process: "subprocess.Popen[bytes]", output: IO[bytes], errors: IO[bytes], limit: float
    ) -> ClaudeSession:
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
                    refuse_metered_session(stream)
                if ended or seconds > limit:
                    break
                if self.stop.wait(_WATCH_SECONDS):
                    raise InterruptedError
        finally:
            _kill_tree(process)
        errors.seek(0)
        stderr = errors.read().decode("utf-8", "replace")
        return ClaudeSession(stream, "".join(lines), stderr, seconds, timed_out=not ended)


def find_claude(program: str, *, allow_api_key: bool, scripted: bool) -> Claude:
    found = shutil.which(program)
    if found is None:
        raise DDError(f"There is no program {program}: install Claude Code, or pass --claude PATH.")
    found = os.path.abspath(found)
    if not allow_api_key:
        with scratch_folder() as empty:
            require_subscription(found, Path(empty), _session_environment({}))
    local = is_local(os.environ.get("ANTHROPIC_BASE_URL", ""))
    return Claude(found, allow_api_key, scripted or local)


def _session_environment(extra: Mapping[str, str]) -> dict[str, str]:
    kept = {name: value for name, value in callers_environment().items() if name not in _DROPPED}
    return {**kept, **extra, **_PINNED}


@contextmanager
def _killed_if_we_are(process: "subprocess.Popen[bytes]") -> Iterator[None]:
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
    """Stop Claude Code in the way that still lets it print its cost and the refused calls."""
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


_LIMIT_PAUSE_SECONDS, _OVERLOAD_PAUSE_SECONDS = 300, 60


class HarnessError(Exception):
    """The attempt says nothing about the agent."""

    def __init__(self, message: str, session: ClaudeSession | None = None) -> None:
        super().__init__(message)
        self.session = session


class UsageLimit(HarnessError):
    def __init__(self, message: str, session: ClaudeSession, until: float) -> None:
        super().__init__(message, session)
        self.until = until


class OverBudget(HarnessError):
    """The session used up its share of the cost ceiling."""


def require_finished(session: ClaudeSession) -> None:
    """Raise unless the agent finished.

    Running out of turns or time is its own failure, and counts.
    """
    stream, result = session.stream, session.stream.result
    if session.timed_out:
        if stream.retrying or not stream.replies:
            raise HarnessError("time ran out while waiting for the model", session)
    elif not result:
        said = session.stderr.strip().splitlines() or ["nothing"]
        raise HarnessError(f"Claude Code gave no result, and said: {said[-1][:300]}", session)
    elif result.get("is_error") and result.get("subtype") != "error_max_turns":
        raise _error_of(session)
    elif not stream.replies:
        raise HarnessError("the prompt never reached the model", session)


def _error_of(session: ClaudeSession) -> HarnessError:
    result = session.stream.result
    message = str(result.get("result") or result.get("errors") or result.get("subtype"))[:300]
    if result.get("subtype") == "error_max_budget_usd":
        return OverBudget("stopped at its share of the cost ceiling", session)
    if result.get("api_error_status") == 529:
        return UsageLimit(message, session, time.time() + _OVERLOAD_PAUSE_SECONDS)
    if result.get("api_error_status") == 429 or result.get("api_error") == "usage_limit_reached":
        resets_at = session.stream.limit_resets_at or 0
        until = resets_at + 1 if resets_at > time.time() else time.time() + _LIMIT_PAUSE_SECONDS
        return UsageLimit(message, session, until)
    return HarnessError(message, session)


def source_of(stream: Stream, *, scripted: bool) -> Source:
    """A run counts as real only when Claude Code itself says that Anthropic served it."""
    if scripted:
        return "scripted"
    return "anthropic" if stream.init.get("served_by_anthropic") is True else "unverified"
