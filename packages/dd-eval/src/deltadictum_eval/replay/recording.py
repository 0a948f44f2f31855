"""The sessions to replay: those that core reads, a trial's streams, and lists of commands."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from attrs import Factory, evolve, frozen

from deltadictum_core.api.events import CHANGES, Call, Event, Outcome, failure_events
from deltadictum_core.api.footprint import texts
from deltadictum_core.api.system import DDError, absolute
from deltadictum_core.api.transcripts import (
    Compaction,
    Format,
    RecordedCall,
    RecordedItem,
    RecordedPrompt,
    Transcript,
    TranscriptReader,
    format_of,
    recorded_events,
    text_in,
)
from deltadictum_eval.suite.loading import load_suite
from deltadictum_eval.suite.model import Project, Suite, Task
from deltadictum_eval.trial.results import Results
from deltadictum_hooks.api import claude_code_events

Source = Format | Literal["commands"]

_SWE_BENCH_ROOT = "/testbed"


@frozen
class ReplayStep:
    """A prompt or a tool call, with paths relative to the project's root.

    Calls that share a `reply` were all made before the model saw the result of any. A call that
    was refused, or that failed before it began, has not `run`.
    """

    events: list[Event]
    reply: int
    agent: str = ""
    ran: bool = True
    command: str = ""
    branch: str | None = None
    outcome: Outcome | None = None
    failures: list[Event] = Factory(list)

    @property
    def edited(self) -> set[str]:
        return {event.path for event in self.events if self.ran and event.kind in CHANGES}


@frozen
class SessionToReplay:
    """`project` is that of a trial's task, whose memories replace the current store.

    `changed` holds the files that the finished work changed, where that is known.
    """

    name: str
    source: Source
    steps: list[ReplayStep | Compaction]
    key_memories: tuple[str, ...] = ()
    project: Project | None = None
    changed: frozenset[str] = frozenset()

    @property
    def events(self) -> int:
        return sum(len(step.events) for step in self.steps if isinstance(step, ReplayStep))


@frozen
class SessionReader:
    """`root` is the project today. `recorded_root`, where it was, is worked out unless given."""

    root: str
    recorded_root: str = ""
    lines: TranscriptReader = Factory(TranscriptReader)

    def read(self, file: Path) -> Iterator[SessionToReplay]:
        """The sessions in a file; none if its format is unknown."""
        rest = self.lines.entries(file)
        opening = []
        for entry in rest:
            opening.append(entry)
            if _lists_commands(entry):
                for number, each in enumerate(chain(opening, rest), 1):
                    if _lists_commands(each):
                        yield self._command_list(each, f"{file.stem}:{number}")
            elif format_of(entry) and (transcript := self.lines.read(file, chain(opening, rest))):
                steps = _steps(transcript, self.root, self.recorded_root)
                yield SessionToReplay(transcript.name, transcript.format, steps)

    def read_trial_stream(self, file: Path, task: Task, prompt: str) -> SessionToReplay:
        """A stream does not hold its prompt, so the trial supplies it."""
        stream = self.lines.read(file) or Transcript(file.stem, "stream")
        now = absolute(task.project.folder or task.project.repository, "/")
        whole = evolve(stream, items=[RecordedPrompt(prompt, 0), *stream.items])
        steps = _steps(whole, now, stream.folder and absolute(stream.folder, "/"))
        return SessionToReplay(file.stem, "stream", steps, task.key_memories, task.project)

    def _command_list(self, entry: dict[str, Any], place: str) -> SessionToReplay:
        commands, prompt = texts(entry["commands"]), text_in(entry, "prompt")
        here = any(self.root in command for command in commands)
        then = self.recorded_root or (self.root if here else _SWE_BENCH_ROOT)
        items: list[RecordedItem] = [RecordedPrompt(prompt, 0)] if prompt else []
        items += [RecordedCall("Bash", {"command": it}, n) for n, it in enumerate(commands, 1)]
        name, changed = text_in(entry, "task") or place, frozenset(texts(entry.get("changed")))
        steps = _steps(Transcript(name, "transcript", items=items), self.root, then, changed)
        keys = tuple(texts(entry.get("key_memories")))
        return SessionToReplay(name, "commands", steps, keys, changed=changed)


def _lists_commands(entry: dict[str, Any]) -> bool:
    return isinstance(entry.get("commands"), list)


def _steps(
    transcript: Transcript, root: str, recorded_root: str, files: frozenset[str] = frozenset()
) -> list[ReplayStep | Compaction]:
    found = recorded_events(transcript, root, recorded_root, claude_code_events, files)
    return [_step(item, events) for item, events in found]


def _step(item: RecordedItem, events: list[Event]) -> ReplayStep | Compaction:
    if isinstance(item, Compaction):
        return item
    if isinstance(item, RecordedPrompt):
        return ReplayStep(events, item.reply, branch=item.branch)
    command, outcome = item.command, None
    if item.ending == "ran":
        outcome = Outcome(Call(events, command, item.tool), item.status, item.output)
    # Asked now, while the shell reader still has this command's reading.
    failures = failure_events(outcome) if outcome else []
    return ReplayStep(
        events, item.reply, item.agent, item.took_effect, command, item.branch, outcome, failures
    )


def trial_tasks(files: Sequence[Path], suite: Suite | None) -> dict[Path, tuple[Task, str]]:
    """For each file that is a trial's stream: its task, and the prompt as it was then."""
    folders = {folder: _tasks_in(folder, suite) for folder in {f.absolute().parent for f in files}}
    # A stream's name is its task, condition and repetition.
    found = {it: folders[it.absolute().parent].get(it.stem.rsplit("--", 2)[0]) for it in files}
    return {file: task for file, task in found.items() if task}


def _tasks_in(folder: Path, suite: Suite | None) -> dict[str, tuple[Task, str]]:
    results = Results(folder.parent)
    if results.stream_file("any").parent != folder or not results.exists():
        return {}
    trial = results.trial()
    if not suite and trial.suite and not Path(trial.suite).exists():
        raise DDError(f"The trial's suite was in {trial.suite}: say where it is now with --suite.")
    tasks = suite or load_suite(trial.suite)
    return {id: (tasks.task(id), card.prompt) for id, card in trial.tasks.items()}
