"""Calling an installed hook command as a harness does: for `doctor`, the demo and benchmarks."""

import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from attrs import frozen

from deltadictum_core.api.extensions import Json
from deltadictum_core.api.system import DDError
from deltadictum_hooks.install.hosts import COPILOT_CLI, OPENCODE, Host
from deltadictum_hooks.install.installation import commands_of
from deltadictum_hooks.install.shells import posix_shell, shell_of

_TIMEOUT_SECONDS = 120


@frozen
class HookOutput:
    """What a hook's output shows to the model, and what to the person."""

    for_agent: str = ""
    for_person: str = ""


def payload(root: Path, session: str, event: str, **fields: object) -> Json:
    return {
        "session_id": session,
        "transcript_path": str(root / f"{session}.jsonl"),
        "cwd": str(root),
        "hook_event_name": event,
        **fields,
    }


def session_start(host: Host, root: Path, session: str) -> Json:
    if host is COPILOT_CLI:
        return {"sessionId": session, "cwd": str(root), "source": "new"}
    if host is not OPENCODE:
        return payload(root, session, "SessionStart", source="startup")
    event = {"type": "session.created", "properties": {"sessionID": session}}
    return {"hook": "event", "input": {"event": event}, "cwd": str(root)}


def command_of(groups: Mapping[str, Json], event: str) -> str:
    return commands_of(groups)[event]


def in_shell(command: str) -> list[str]:
    return [posix_shell(), "-c", command]


def hook_environment() -> dict[str, str]:
    """This process's variables, less those that silence the hook or point git elsewhere."""
    return {k: v for k, v in os.environ.items() if not k.startswith(("DD_", "GIT_", "GROK_"))}


def call_hook(host: Host, command: str, sent: Json) -> HookOutput:
    shell = shell_of(host)
    try:
        done = subprocess.run(
            [*shell, command],
            input=json.dumps(sent).encode(),
            cwd=sent["cwd"],
            env=hook_environment(),
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise DDError(f"The hook command gave no answer in {_TIMEOUT_SECONDS} s.") from None
    except OSError as error:
        raise DDError(f"{shell[0]} cannot be started ({error.strerror}).") from None
    if done.returncode:
        last_line = done.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2]
        raise DDError(f"The hook command exited with status {done.returncode}. {last_line}".strip())
    return read_answer(done.stdout)


def read_answer(printed: bytes) -> HookOutput:
    try:
        answer = json.loads(printed.strip() or "{}")
        said = answer | answer.get("hookSpecificOutput", {})
        texts = [
            said.get(key) for key in ("permissionDecisionReason", "additionalContext", "reason")
        ]
        return HookOutput("\n".join(filter(None, texts)), answer.get("systemMessage", ""))
    except (ValueError, AttributeError, TypeError):
        raise DDError(f"The hook command printed {printed[:80]!r}, not a JSON object.") from None
