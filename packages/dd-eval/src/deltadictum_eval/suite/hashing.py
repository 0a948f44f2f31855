"""Hashes that change when a task does, and not when its suite moves."""

import json
from hashlib import sha256
from pathlib import Path

from attrs import asdict

from deltadictum_core.api.model import to_data
from deltadictum_eval.suite.model import Project, Task
from deltadictum_eval.workspace.clone import folder_files

_PLACES = ("project", "folder", "repository", "memories_folder", "memories")
_TIMED = {"created", "updated", "review"}


def task_hash(task: Task) -> str:
    """Covers the task, its project's settings and files (or commit), and the memories."""
    memories = [to_data(memory) for memory in task.project.memories]
    if task.project.guide:  # Its memories are made anew at each loading, with that moment's time.
        memories = [{key: data[key] for key in data.keys() - _TIMED} for data in memories]
    parts = [_keys(task), _keys(task.project), memories, _files(task.project)]
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def _keys(part: Task | Project) -> dict[str, object]:
    # Without what is empty, so that a new optional key leaves old hashes as they were.
    return asdict(part, filter=lambda field, value: bool(value) and field.name not in _PLACES)


def _files(project: Project) -> dict[str, str]:
    return {
        name: sha256(_content(Path(project.folder, name))).hexdigest()
        for name in (folder_files(project) if project.folder else ())
    }


def _content(file: Path) -> bytes:
    return (
        bytes(file.readlink()) if file.is_symlink() else file.read_bytes().replace(b"\r\n", b"\n")
    )
