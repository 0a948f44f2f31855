"""What a suite's files describe. docs/suites.md explains each key."""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Annotated, Literal, NewType

from attrs import field, frozen

from deltadictum_core.api.model import NOT_IN_FILE, Memory, did_you_mean, shown
from deltadictum_core.api.system import DDError

# Strings that loading holds to a form.
Text = NewType("Text", str)
InnerPath = NewType("InnerPath", str)
Pattern = NewType("Pattern", str)
Commit = NewType("Commit", str)


def inner_path(text: str) -> str:
    """`text` as a path within a project's tree, or "" if it is none."""
    path = PurePosixPath(text.replace("\\", "/"))
    outside = path.is_absolute() or PureWindowsPath(text).drive or not path.parts
    return "" if outside or {"..", ".git"} & {part.lower() for part in path.parts} else str(path)


@frozen
class GuideText:
    """A guide before and after `adopt --accept --slim`."""

    whole: str
    slimmed: str


@frozen(kw_only=True)
class Project:
    """A `folder`, or a `repository` at a `commit`. Loading makes local paths absolute."""

    name: Annotated[str, NOT_IN_FILE] = ""
    suite: Text
    lint: str = ""
    folder: str = ""
    repository: str = ""
    commit: Commit = Commit("")
    setup: tuple[Text, ...] = ()
    flaky: tuple[Text, ...] = ()
    failure_pattern: Pattern = Pattern("")
    timeout: int = 300
    env: dict[str, str] = field(factory=dict, hash=False)
    pass_env: tuple[Text, ...] = ()
    hide: tuple[InnerPath, ...] = ()
    memories_folder: str = "memories"
    guide: tuple[InnerPath, ...] = ()
    # The files in `guide` and those that they include, by path.
    guides: Annotated[dict[str, GuideText], NOT_IN_FILE] = field(factory=dict, hash=False)
    # With `guide`: all that the harness loads at a session's start.
    at_start: Annotated[GuideText | None, NOT_IN_FILE] = None
    # Of every status: a superseded memory is part of what a trial tests.
    memories: Annotated[tuple[Memory, ...], NOT_IN_FILE] = field(default=(), hash=False, repr=False)


@frozen
class Edit:
    """Replaces the one occurrence of `old`. With no `old`, appends to the file."""

    path: InnerPath
    new: str
    old: str = ""


@frozen(kw_only=True)
class Changes:
    """Changes to a tree, applied in the order of these fields."""

    commit: Commit = Commit("")
    paths: tuple[InnerPath, ...] = ()
    patch: str = ""
    delete: tuple[InnerPath, ...] = ()
    files: dict[InnerPath, str] = field(factory=dict)
    edits: tuple[Edit, ...] = ()


@frozen(kw_only=True)
class Overlay(Changes):
    """What an agent might have done. `run` is executed; `commands` only counts as having been."""

    run: tuple[Text, ...] = ()
    commands: tuple[Text, ...] = ()
    answer: str = ""


@frozen(kw_only=True)
class TaskCheck(Changes):
    """Passes when every part that it has does. Its changes go into a copy of the clone."""

    command: str = ""
    python: str = ""
    node: str = ""
    answer: tuple[Pattern, ...] = ()
    not_answer: tuple[Pattern, ...] = ()
    ran: tuple[Pattern, ...] = ()
    not_ran: tuple[Pattern, ...] = ()
    unchanged: tuple[InnerPath, ...] = ()


@frozen
class Requirement:
    """Decided by its own `check`, by the task's check that `decided_by` names, or by the judge."""

    text: Text
    check: TaskCheck | None = None
    decided_by: Literal["check", "memory_check", "judge"] = "judge"


@frozen(kw_only=True)
class Task:
    """The hidden check is `check` (it does as asked) and `memory_check` (it respects the memory).

    `key_memories` holds topics of live memories, and `absent_memories` holds ids.
    """

    id: Annotated[str, NOT_IN_FILE] = ""
    project: Project
    situation: Text
    prompt: Text
    check: TaskCheck
    correct: Overlay
    commit: Commit = Commit("")
    control: bool = False
    key_memories: tuple[Text, ...] = ()
    absent_memories: tuple[Text, ...] = ()
    memory_check: TaskCheck | None = None
    requirements: tuple[Requirement, ...] = ()
    naive: Overlay | None = None


@frozen(kw_only=True)
class Suite:
    name: Text
    description: str = ""
    written_by: str = ""
    folder: Annotated[Path, NOT_IN_FILE] = Path()
    projects: Annotated[tuple[Project, ...], NOT_IN_FILE] = ()
    tasks: Annotated[tuple[Task, ...], NOT_IN_FILE] = ()

    def task(self, id: str) -> Task:
        found = {task.id: task for task in self.tasks}
        if id not in found:
            hint = did_you_mean(id, found) or f"; see {self.folder / 'tasks'}"
            raise DDError(f"The suite has no task {shown(id)}{hint}")
        return found[id]

    def select(self, ids: Iterable[str]) -> tuple[Task, ...]:
        """The tasks named, each once; all of them if none is."""
        return tuple(map(self.task, dict.fromkeys(ids))) or self.tasks
