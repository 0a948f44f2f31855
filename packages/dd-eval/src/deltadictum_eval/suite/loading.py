"""Reading a suite's folder."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from attrs import evolve

from deltadictum_core.api.model import InvalidFile, Memory, Problem
from deltadictum_core.api.store import parse_memory
from deltadictum_core.api.system import DDError
from deltadictum_eval.suite.model import InnerPath, Project, Suite, Task
from deltadictum_eval.suite.rules import is_url, project_faults, task_faults
from deltadictum_eval.suite.structure import make_converter, read_file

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
    return tuple(_each(filter(Path.is_file, files), _read_memory, problems))


def _read_memory(file: Path) -> Memory:
    try:
        return parse_memory(file.read_bytes(), file.name)
    except InvalidFile as error:
        raise InvalidFile(evolve(it, file=str(file)) for it in error.problems) from None
