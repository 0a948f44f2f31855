"""Finding recordings: those that were named, or else the user's own for this project."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from attrs import frozen

from deltadictum_core.api import footprint, local
from deltadictum_core.api.git import git_text
from deltadictum_core.api.local import ACTIVITY
from deltadictum_core.api.system import DDError, absolute
from deltadictum_eval.replay.conversation import read_conversation
from deltadictum_eval.replay.readers import Reader, is_within
from deltadictum_eval.replay.recorded_tree import RecordedTree
from deltadictum_eval.replay.recording import Lines, SessionToReplay
from deltadictum_eval.suite.loading import load_suite
from deltadictum_eval.suite.model import Task
from deltadictum_eval.trial.results import Results
from deltadictum_hooks.api import CLAUDE_CODE, text_of

# Claude Code cuts a longer folder name, and adds a hash.
_LONGEST_NAME = 200
_READ_WITH_ANOTHER = (footprint.KEPT, footprint.OLDER, ACTIVITY)


@frozen
class RecordingFile:
    """A file to replay. A trial's stream comes with its task, and the prompt as it was then."""

    file: Path
    task: Task | None = None
    prompt: str = ""

    def recordings(self, reader: Reader) -> Iterator[SessionToReplay]:
        if not self.task:
            yield from reader.read(self.file)
            return
        project, entries = self.task.project, reader.lines.entries(self.file)
        now = absolute(project.folder or project.repository, "/")
        steps = read_conversation(
            entries, lambda start: RecordedTree(start or now, now), self.prompt
        )
        yield SessionToReplay(self.file.stem, "stream", steps, self.task.key_memories, project)


def find_named(named: Sequence[Path], suite: Path | None) -> list[RecordingFile]:
    files = {file.resolve(): file for path in named for file in _files_in(path)}.values()
    folders = {file.absolute().parent for file in files}
    tasks = {folder: _tasks_of(folder, suite) for folder in folders}
    # A stream's name is its task, condition and repetition.
    known = [tasks[file.absolute().parent].get(file.stem.rsplit("--", 2)[0], ()) for file in files]
    return [RecordingFile(file, *task) for file, task in zip(files, known, strict=True)]


def _files_in(path: Path) -> list[Path]:
    if not path.exists():
        raise DDError(f"There is no {path}: name a recording, or a folder of them.")
    if not path.is_dir():
        return [path]
    return sorted(
        file
        for file in path.rglob("*.jsonl")
        if file.is_file() and file.name not in _READ_WITH_ANOTHER
        if ".dd" not in file.absolute().parts or _is_plain(file)
        if "subagents" not in file.relative_to(path).parts
    )


def _tasks_of(folder: Path, suite: Path | None) -> dict[str, tuple[Task, str]]:
    """Each task and its prompt, if `folder` holds the streams of a trial."""
    results = Results(folder.parent)
    if results.stream_file("any").parent != folder or not results.exists():
        return {}
    trial = results.trial()
    if not suite and trial.suite and not Path(trial.suite).exists():
        raise DDError(f"The trial's suite was in {trial.suite}: say where it is now with --suite.")
    tasks = load_suite(suite or trial.suite)
    return {id: (tasks.task(id), card.prompt) for id, card in trial.tasks.items()}


def find_own(root: str) -> list[RecordingFile]:
    """Claude Code's transcripts of this project, oldest first; if it has none, DD's footprints."""
    projects = CLAUDE_CODE.user_folder() / "projects"
    files = {file for place in _checkouts(root) for file in _transcripts(projects, place)}
    if not files:
        folders = filter(None, (each.existing_folder() for each in local.sessions_in(root)))
        files = set(filter(_is_plain, (Path(folder, footprint.FOOTPRINT) for folder in folders)))
    if not files:
        raise DDError(
            f"There are no transcripts of this project in {projects}, and no footprints: "
            "work with an agent first, or name a recording."
        )
    return [
        RecordingFile(file) for file in sorted(files, key=lambda file: (file.stat().st_mtime, file))
    ]


def _is_plain(file: Path) -> bool:
    """A clone may have committed links among the sessions."""
    return file.is_file() and not file.is_symlink() and not file.parent.is_symlink()


def _checkouts(root: str) -> set[str]:
    """The project's root in each of git's worktrees."""
    prefix = git_text(root, "rev-parse", "--show-prefix")
    tops = re.findall(r"(?m)^worktree (.+)$", git_text(root, "worktree", "list", "--porcelain"))
    return {root, *(absolute(prefix, top) for top in tops)}


def _transcripts(projects: Path, root: str) -> Iterator[Path]:
    """A folder's name fits those below `root` and also its neighbours, so each file is asked."""
    name = re.sub(r"[^A-Za-z0-9]", lambda it: "--" if it[0] > "\uffff" else "-", root)
    for file in filter(Path.is_file, projects.glob(f"{name[:_LONGEST_NAME]}*/*.jsonl")):
        start = next(filter(None, (text_of(it.get("cwd")) for it in Lines().entries(file))), "")
        if start and is_within(absolute(start, "/"), root):
            yield file
