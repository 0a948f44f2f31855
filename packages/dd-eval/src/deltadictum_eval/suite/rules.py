"""What must hold between the fields of a project or a task."""

import re
from pathlib import Path

from deltadictum_core.api.model import Faults, did_you_mean, live_memories, shown
from deltadictum_eval.suite.model import Changes, Project, Task, TaskCheck

_DECIDERS = ("command", "python", "node", "answer", "not_answer", "ran", "not_ran", "unchanged")


def project_faults(project: Project, home: Path) -> Faults:
    if bool(project.folder) == bool(project.repository):
        yield "folder", "give either `folder` or `repository`"
    elif bool(project.repository) != bool(project.commit):
        yield "commit", "goes with `repository`; give both or neither"
    for key in ("folder", "memories_folder", "repository"):
        is_remote = key == "repository" and is_url(project.repository)
        if not is_remote and not (home / getattr(project, key)).is_dir():
            yield key, f"{shown(getattr(project, key))} is not a folder, seen from this file"
    if project.failure_pattern and not re.compile(project.failure_pattern).groups:
        yield "failure_pattern", "needs a (group) around the test's name"


def is_url(repository: str) -> bool:
    return bool(re.match(r"\w[\w+.-]*://|[\w.-]+@[\w.-]+:", repository))


def task_faults(task: Task) -> Faults:
    yield from _memory_faults(task)
    parts: dict[str, Task | Changes | None] = {"": task}
    parts |= {
        f"{key}.": getattr(task, key) for key in ("check", "memory_check", "correct", "naive")
    }
    for number, requirement in enumerate(task.requirements):
        parts[f"requirements[{number}].check."] = requirement.check
        if requirement.check and requirement.decided_by != "judge":
            yield f"requirements[{number}].decided_by", "give this or `check`, not both"
        elif requirement.decided_by == "memory_check" and not task.memory_check:
            yield f"requirements[{number}].decided_by", "the task has no [memory_check]"
    for prefix, part in parts.items():
        if part and part.commit and not task.project.repository:
            yield f"{prefix}commit", "needs a project with a `repository`"
        if isinstance(part, Changes) and part.paths and not part.commit:
            yield f"{prefix}paths", "needs the `commit` to take them from"
        if isinstance(part, TaskCheck) and not any(getattr(part, key) for key in _DECIDERS):
            yield prefix[:-1], f"cannot fail; give it one of {', '.join(_DECIDERS)}"


def _memory_faults(task: Task) -> Faults:
    memories = task.project.memories
    topics = {memory.topic for memory in live_memories(memories)}
    # What a task needs of a guide may have stayed in the guide, where it has no topic.
    if not task.control and not task.key_memories and not task.project.guide:
        yield "key_memories", "name the memories that the task needs, or set `control = true`"
    for key, known, what in (
        ("key_memories", topics, "live memory's topic"),
        ("absent_memories", {memory.id for memory in memories}, "memory's id"),
    ):
        for number, name in enumerate(getattr(task, key)):
            if name not in known:
                yield f"{key}[{number}]", f"{shown(name)} is no {what}{did_you_mean(name, known)}"
