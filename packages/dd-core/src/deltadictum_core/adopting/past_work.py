"""How often memories would have arrived: in the user's own sessions, or else in recent commits."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from attrs import evolve, frozen

from deltadictum_core.delivery import estimate_tokens, render
from deltadictum_core.events import Call, Event, Outcome
from deltadictum_core.failures import failure_events
from deltadictum_core.index.build import compile_memory, index_of
from deltadictum_core.machine import git
from deltadictum_core.matching.matcher import match
from deltadictum_core.model.memory import Memory
from deltadictum_core.tool_calls import tool_call
from deltadictum_core.transcripts.events import recorded_events
from deltadictum_core.transcripts.finding import own_recordings
from deltadictum_core.transcripts.reading import TranscriptReader
from deltadictum_core.transcripts.records import RecordedCall, RecordedItem
from deltadictum_core.wording import count

_FEWEST_SESSIONS, _MOST_SESSIONS, _MOST_COMMITS = 5, 50, 50
# A commit of more files is an import or a reformatting, and no task of an agent's.
_MOST_FILES_OF_A_TASK = 40
_MOST_CHARACTERS_OF_AN_EDIT = 20_000


@frozen
class PastWork:
    """The events of each of some sessions. A commit stands for a session that made it."""

    unit: Literal["session", "commit"]
    sessions: tuple[list[Event], ...]

    def __str__(self) -> str:
        return count(len(self.sessions), f"recent {self.unit}")

    def arrivals(self, memories: Sequence[Memory]) -> list[set[int]]:
        """For each session, the positions of the `memories` that would fire if they were live."""
        index = index_of(
            evolve(
                memory, id=str(at), topic=f"past/{at}", status="active", replaces=None, check=None
            )
            for at, memory in enumerate(memories)
        )
        return [{int(hit.memory.id) for hit in match(index, events)} for events in self.sessions]

    def times_fired(self, memory: Memory) -> int:
        return sum(map(len, self.arrivals([memory])))

    def describe(self, memory: Memory) -> str:
        """As in "It would have arrived in 3 of 50 recent sessions, at 120 tokens each time"."""
        if not self.sessions:
            return f"It costs {count(tokens_of(memory), 'token')} each time that it arrives."
        cost = count(tokens_of(memory), "token")
        return (
            f"It would have arrived in {self.times_fired(memory)} of {self}, at {cost} each time."
        )


def tokens_of(memory: Memory) -> int:
    return estimate_tokens(render(compile_memory(memory), stale=False))


def read_past_work(root: Path) -> PastWork:
    sessions: list[list[Event]] = []
    for file in reversed(own_recordings(root.as_posix())):
        if len(sessions) == _MOST_SESSIONS:
            break
        if events := session_events(file, root):
            sessions.append(events)
    if len(sessions) >= _FEWEST_SESSIONS:
        return PastWork("session", tuple(sessions))
    return PastWork("commit", tuple(_commits(root)))


def session_events(file: Path, root: Path) -> list[Event]:
    transcript = TranscriptReader().read(file)
    items = recorded_events(transcript, root.as_posix()) if transcript else ()
    return [event for item, events in items for event in (*events, *_outcome_events(item))]


def _outcome_events(item: RecordedItem) -> list[Event]:
    if not isinstance(item, RecordedCall):
        return []
    call = tool_call(item.tool, {}, "") if item.tool.startswith("mcp__") else None
    outcome = Outcome(call or Call([], item.command, item.tool), item.status, item.output)
    return [*(call.events if call else ()), *failure_events(outcome)]


def _commits(root: Path) -> Iterator[list[Event]]:
    """Each commit as its author's agent would have made it: ask, read, change, commit."""
    options = ("--no-merges", "--no-renames", "--relative", "--no-show-signature", "--no-color")
    listed = git.git_text(
        root, "log", f"-{_MOST_COMMITS}", *options, "--name-only", "--format=%x01%H"
    )
    commits = [entry.split("\n") for entry in listed.split("\1")[1:]]
    tasks = [names[0] for names in commits if len(names) <= _MOST_FILES_OF_A_TASK]
    patch = ("-U0", "--no-ext-diff", "--no-textconv", "--no-prefix", "--format=%x01%s")
    shown = (
        git.git_text(root, "-c", "core.quotePath=false", "show", *options, *patch, *tasks, "--")
        if tasks
        else ""
    )
    for entry in re.split(r"(?m)^\x01", shown)[1:]:
        subject, *patches = entry.split("\ndiff --git ")
        if events := [event for each in patches for event in _file_events(each)]:
            commit = Event("run", "", "git commit", [["git", "commit"]])
            yield [Event("prompt", "", subject), *events, commit]


def _file_events(patch: str) -> list[Event]:
    names, _, rest = patch.partition("\n")
    path = names[: len(names) // 2]
    header, _, hunks = rest.partition("\n@@")
    text = "\n".join(re.findall(r"(?m)^[-+](.*)", hunks))[:_MOST_CHARACTERS_OF_AN_EDIT]
    if path.startswith(".dd/"):
        return []
    if header.startswith("new file"):
        return [Event("write", path, text)]
    return [Event("read", path), Event("edit", path, text)]
