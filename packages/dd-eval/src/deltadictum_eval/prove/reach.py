"""Which memories the matcher would deliver on the way to a task's solutions."""

import re
from collections.abc import Iterator
from pathlib import Path

from deltadictum_core.api.events import Event, prompt_events
from deltadictum_core.api.index import match
from deltadictum_core.api.shell import read_command
from deltadictum_core.api.store import index_of
from deltadictum_core.api.system import relative
from deltadictum_eval.suite.model import Overlay, Task
from deltadictum_eval.workspace.overlay import changed_in_commit, commands_of
from deltadictum_eval.workspace.verdict import baseline_of


def reached_memories(task: Task, *overlays: Overlay) -> dict[str, str]:
    """Topics by id, for the prompt and `overlays` (by default, the task's own)."""
    clone = baseline_of(task.project).clone
    root = clone.as_posix()
    events = prompt_events(task.prompt, root)
    for overlay in overlays or filter(None, (task.correct, task.naive)):
        events += _file_events(overlay, task, clone)
        events += [event for line in commands_of(overlay) for event in read_command(line, root)]
    inside = [event.at(event.path and (relative(event.path, root) or "")) for event in events]
    hits = match(index_of(task.project.memories, clone), inside)
    return {hit.memory.id: hit.memory.topic for hit in hits}


def _file_events(overlay: Overlay, task: Task, clone: Path) -> Iterator[Event]:
    texts: list[tuple[str, str]] = [(it.path, f"{it.old}\n{it.new}") for it in overlay.edits]
    texts += [*overlay.files.items(), *((path, "") for path in overlay.delete)]
    texts += [(path, overlay.patch) for path in re.findall(r"(?m)^\+\+\+ b/(.+)", overlay.patch)]
    if overlay.commit:
        texts += [(path, "") for path, _, _ in changed_in_commit(overlay, task.project)]
    for path, text in texts:
        file = clone / path
        if file.exists():
            yield Event("read", file.as_posix())
        yield Event("edit" if file.exists() else "write", file.as_posix(), text)
