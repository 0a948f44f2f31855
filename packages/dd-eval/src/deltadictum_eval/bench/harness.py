"""All that the benchmarks know of a harness. To time another, add it to `HARNESSES`."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path

from attrs import frozen

from deltadictum_core.harness_settings import Json
from deltadictum_eval.bench.cases import EDIT, PROMPT, Case, Moment
from deltadictum_hooks.install import probe
from deltadictum_hooks.install.hosts import CLAUDE_CODE, Host
from deltadictum_hooks.install.scratch import Scratch


@frozen
class Harness:
    """`events` names the harness's event for each moment at which it runs a hook.

    `payload` is given the root, the session, the event and, around a tool call, the case.
    """

    host: Host
    events: Mapping[Moment, str]
    payload: Callable[[Path, str, str, Case | None], Json]
    read_answer: Callable[[bytes], probe.Answer]

    def hook(
        self, project: Scratch, session: str, moment: Moment, case: Case | None = None
    ) -> tuple[str, bytes]:
        """The installed command, and what the harness would send it."""
        event = self.events[moment]
        sent = self.payload(project.root, session, event, case)
        return project.command(event), json.dumps(sent).encode()


def claude_code_call(root: Path, case: Case) -> tuple[str, Json]:
    """The tool's name and input."""
    if case.kind == "run":
        return "Bash", {"command": case.argument}
    file = {"file_path": str(root / case.argument)}
    if case.kind == "edit":
        return "Edit", file | {"old_string": EDIT[0], "new_string": EDIT[1]}
    return "Read", file


def _claude_code_payload(root: Path, session: str, event: str, case: Case | None) -> Json:
    if not case:
        fields: Json = {"stop_hook_active": False} if event == "Stop" else {"prompt": PROMPT}
        return probe.payload(root, session, event, **fields)
    tool, given = claude_code_call(root, case)
    fields = {"tool_name": tool, "tool_input": given, "tool_use_id": "toolu_bench"}
    if event == "PostToolUse":
        fields["tool_response"] = {"stdout": case.output}
    return probe.payload(root, session, event, **fields)


_CLAUDE_CODE_EVENTS: Mapping[Moment, str] = {
    "prompt": "UserPromptSubmit",
    "before call": "PreToolUse",
    "after call": "PostToolUse",
    "after reply": "PostToolBatch",
    "turn end": "Stop",
}

HARNESSES = {
    harness.host.name: harness
    for harness in [
        Harness(CLAUDE_CODE, _CLAUDE_CODE_EVENTS, _claude_code_payload, probe.read_answer),
    ]
}
