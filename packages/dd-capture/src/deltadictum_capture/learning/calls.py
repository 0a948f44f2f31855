"""What a recorded call is an instance of, as a trigger would name it."""

import re

from deltadictum_capture.learning.lesson import TriggerData
from deltadictum_capture.outcomes.jobs import job_of
from deltadictum_core.api.shell import simple_commands
from deltadictum_core.api.transcripts import RecordedCall, text_in

_CHANGING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_PLAIN_WORD = re.compile(r"[\w][\w.:+-]*")


def changed_file(call: RecordedCall) -> str:
    """The file that a call of a file tool changed, or would have; empty for any other call."""
    if call.events is not None:
        return next((it.path for it in call.events if it.kind in ("edit", "write")), "")
    return text_in(call.input, "file_path", "notebook_path") if call.tool in _CHANGING_TOOLS else ""


def commands_run(command: str) -> dict[str, str]:
    """Each job of a command line, with its `commands` entry: `npm lint` has `bun run lint`."""
    entries = {}
    for step in simple_commands(command, "/")[:50]:
        if job := job_of(step):
            last = job.name.split()[-1]
            spelt = (it[: it.index(last) + 1] for it in step.layers if last in it[:4])
            words = next(spelt, job.name.split()[:1])
            if not all(map(_PLAIN_WORD.fullmatch, words)):  # As in `pnpm --filter web lint`.
                tool, *verbs = job.name.split()
                words = [words[0] if verbs and _PLAIN_WORD.fullmatch(words[0]) else tool, *verbs]
            entries[job.name] = " ".join(words)
    return entries


def job_words(command: str, job: str) -> list[str]:
    """The words of the first simple command that runs `job`, with its wrappers."""
    steps = simple_commands(command, "/")[:50]
    return next((it.layers[0] for it in steps if (own := job_of(it)) and own.name == job), [])


def mcp_tool(call: RecordedCall) -> str:
    """The `tools` entry for a call of an MCP tool; empty for any other call."""
    prefix, _, rest = call.tool.partition("__")
    return rest.replace("__", "/", 1) if prefix == "mcp" else ""


def on_edits(globs: list[str]) -> TriggerData:
    return {"on": ["edit", "write"], "paths": globs}


def as_glob(path: str) -> str:
    return re.sub(r"[*{}]", "?", path)  # A glob cannot quote these.


def on_commands(entries: list[str]) -> TriggerData:
    return {"on": ["run"], "commands": entries}


def on_tools(entries: list[str]) -> TriggerData:
    return {"on": ["tool"], "tools": entries}
