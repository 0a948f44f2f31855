"""Reading a suite's folder, with every bad field named."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from attrs import evolve

from deltadictum_core.api.model import (
    BadFields,
    Faults,
    FileConverter,
    InvalidFile,
    Memory,
    Problem,
    between,
    decode_text,
    did_you_mean,
    parse_document,
    placed,
    shown,
)
from deltadictum_core.api.model import text as plain_text
from deltadictum_core.api.store import parse_memory
from deltadictum_core.api.system import DDError
from deltadictum_eval.suite.adopting import with_guide_adopted
from deltadictum_eval.suite.model import (
    Commit,
    InnerPath,
    Pattern,
    Project,
    Suite,
    Task,
    Text,
    inner_path,
)
from deltadictum_eval.suite.rules import is_url, project_faults, task_faults

SHIPPED = Path(__file__).parents[1] / "shipped"

T = TypeVar("T")


class InvalidSuite(InvalidFile):
    """Every bad field of a suite."""

    def __str__(self) -> str:
        return "; ".join(map(str, self.problems))


def load_suite(path: Path | str | None = None) -> Suite:
    """The suite in a folder, or at its suite.toml; the shipped one if none is named."""
    folder = Path(path or SHIPPED).resolve()
    folder = folder.parent if folder.name == "suite.toml" else folder
    if not (folder / "suite.toml").is_file():
        raise DDError(f"There is no suite.toml in {folder}: `deltadictum eval init` starts one.")
    problems: list[Problem] = []
    plain = make_converter()
    head = _each([folder / "suite.toml"], lambda file: read_file(file, Suite, plain), problems)
    homes = [file.parent for file in folder.glob("projects/*/project.toml")]
    projects = _each(homes, _read_project, problems)
    projects = [with_guide_adopted(each) if each.guide else each for each in projects]
    # A task cannot be judged against a project that failed to load.
    files = list(folder.glob("tasks/*.toml")) if len(projects) == len(homes) else []
    named = make_converter({project.name: project for project in projects})
    tasks = _each(files, lambda f: _placed(read_file(f, Task, named, task_faults), f), problems)
    if problems:
        raise InvalidSuite(problems)
    if not tasks:
        raise DDError(f"The suite has no tasks: add a .toml file to {folder / 'tasks'}.")
    return evolve(head[0], folder=folder, projects=tuple(projects), tasks=tuple(tasks))


def _each(files: Iterable[Path], read: Callable[[Path], T], problems: list[Problem]) -> list[T]:
    found = []
    for file in sorted(file for file in files if not file.name.startswith(".")):
        try:
            found.append(read(file))
        except InvalidFile as error:
            problems += error.problems
    return found


def _placed(task: Task, file: Path) -> Task:
    project = evolve(task.project, commit=task.commit or task.project.commit)
    return evolve(task, id=file.stem, project=project)


def _read_project(home: Path) -> Project:
    file = home / "project.toml"
    project = read_file(file, Project, make_converter(), lambda it: project_faults(it, home))
    memories = (home / project.memories_folder).resolve()
    problems: list[Problem] = []
    found = read_memories(memories, problems)
    if problems:
        raise InvalidFile(problems)
    project = evolve(project, name=home.name, memories_folder=str(memories), memories=found)
    if is_url(project.repository):
        return project
    source = (home / (project.folder or project.repository)).resolve()
    # A suite kept in the repository that it tests must not show the agent its answers.
    secrets = [path for path in (home.parents[1], memories) if source in path.parents]
    hide = [InnerPath(path.relative_to(source).as_posix()) for path in secrets]
    project = evolve(project, hide=(*project.hide, *hide))
    if project.folder:
        return evolve(project, folder=str(source))
    return evolve(project, repository=str(source))


def read_memories(folder: Path, problems: list[Problem]) -> tuple[Memory, ...]:
    """The memories directly in `folder`. What is wrong with any other file joins `problems`."""
    files = {*folder.glob("*.toml"), *folder.glob("*.json")} - {folder / "manifest.json"}
    files = set(filter(Path.is_file, files))
    return tuple(_each(files, lambda it: parse_memory(it.read_bytes(), it.as_posix()), problems))


def read_file(
    file: Path, cls: type[T], converter: FileConverter, rules: Callable[[T], Faults] | None = None
) -> T:
    """The `cls` that `file` describes and `rules` finds no fault in; else InvalidFile."""
    try:
        text = decode_text(file.read_bytes(), str(file))
    except OSError as error:
        raise InvalidFile(
            [Problem(str(file), 1, "", f"cannot be read: {error.strerror}")]
        ) from None
    try:
        value = converter.read(parse_document(text, str(file)), cls)
        faults = list(rules(value)) if rules else []
    except BadFields as error:
        faults = error.faults
    if faults:
        raise InvalidFile(placed([Problem("", 1, *fault) for fault in faults], text, str(file)))
    return value


def make_converter(projects: Mapping[str, Project] | None = None) -> FileConverter:
    """Given `projects`, it reads a project as its name."""
    readers: dict[Any, Callable[[Any], Any]] = {
        str: _string,
        int: between(1, 86_400).read,  # Seconds.
        Text: _text,
        InnerPath: _path,
        Pattern: _pattern,
        Commit: _commit,
    }
    if projects is not None:
        readers[Project] = lambda name: _named(name, projects)
    return FileConverter(readers=readers)


def _string(value: Any) -> str:
    if "\0" in plain_text(value):
        raise ValueError("holds a NUL character; remove it")
    return str(value)


def _text(value: Any) -> str:
    if not _string(value).strip():
        raise ValueError("is empty; fill it in")
    return str(value.strip())


def _path(value: Any) -> str:
    if not (path := inner_path(_text(value))):
        raise ValueError(f"must be a path inside the project's tree, not {shown(value)}")
    return path


def _pattern(value: Any) -> str:
    try:
        return re.compile(_string(value)).pattern
    except re.error as error:
        raise ValueError(f"is not a regular expression: {error}") from None


def _commit(value: Any) -> str:
    # A branch moves, and would change a task without changing its hash.
    if not re.fullmatch(r"[0-9a-f]{7,64}[~^]?\d*", _string(value)):
        raise ValueError(f"must be a commit's hash (see `git rev-parse`), not {shown(value)}")
    return str(value)


def _named(name: Any, projects: Mapping[str, Project]) -> Project:
    if _string(name) not in projects:
        raise ValueError(f"{shown(name)} is not in projects/{did_you_mean(name, projects)}")
    return projects[name]
