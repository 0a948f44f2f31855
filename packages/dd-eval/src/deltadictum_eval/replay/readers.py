"""One file, of any kind that replay knows, as its recordings."""

import heapq
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from attrs import Factory, frozen

from deltadictum_core.api import footprint
from deltadictum_core.api.system import find_root, relative
from deltadictum_eval.replay.conversation import read_conversation
from deltadictum_eval.replay.recorded_tree import RecordedTree
from deltadictum_eval.replay.recording import Lines, ReplayStep, SessionToReplay, Source
from deltadictum_eval.trial.stream import Json
from deltadictum_hooks.api import text_of

_SWE_BENCH_ROOT = "/testbed"


@frozen
class Reader:
    """`root` is the project today. `recorded_root`, where it was, is worked out unless given."""

    root: str
    recorded_root: str = ""
    lines: Lines = Factory(Lines)

    def read(self, file: Path) -> Iterator[SessionToReplay]:
        """Nothing for a file of no known kind. It is read once, so it may be a pipe."""
        entries, opening = self.lines.entries(file), []
        for entry in entries:
            opening.append(entry)
            if source := _source_of(entry):
                yield from self._read_as(source, file, chain(opening, entries))
                return

    def _read_as(
        self, source: Source, file: Path, entries: Iterator[Json]
    ) -> Iterator[SessionToReplay]:
        if source == "commands":
            yield from self._command_lists(file, entries)
        elif source == "footprint":
            yield self._footprint(file, entries)
        else:
            subagents = sorted(file.with_suffix("").glob("subagents/**/agent-*.jsonl"))
            own = file.parent.resolve()  # A link could lead anywhere.
            others = [self.lines.entries(it) for it in subagents if own in it.resolve().parents]
            merged = heapq.merge(entries, *others, key=lambda it: text_of(it.get("timestamp")))
            yield SessionToReplay(file.stem, source, read_conversation(merged, self._tree_at))

    def _tree_at(self, start: str) -> RecordedTree:
        if self.recorded_root or not start:
            return RecordedTree(self.recorded_root or self.root, self.root)
        ours = is_within(start, self.root) or is_within(self.root, start)
        return RecordedTree(self.root if ours else find_root(start) or start, self.root)

    def _command_lists(self, file: Path, entries: Iterator[Json]) -> Iterator[SessionToReplay]:
        for number, entry in enumerate(entries, 1):
            if _source_of(entry) == "commands":
                yield self._command_list(
                    entry, text_of(entry.get("task")) or f"{file.stem}:{number}"
                )

    def _command_list(self, entry: Json, name: str) -> SessionToReplay:
        commands, prompt = footprint.texts(entry["commands"]), text_of(entry.get("prompt"))
        here = any(self.root in command for command in commands)
        then = self.recorded_root or (self.root if here else _SWE_BENCH_ROOT)
        changed = frozenset(footprint.texts(entry.get("changed")))
        tree = RecordedTree(then, self.root, changed)
        acts = [(tree.prompt_events(prompt, then), "")] if prompt else []
        acts += [(tree.command_events(command, then), command) for command in commands]
        keys = tuple(footprint.texts(entry.get("key_memories")))
        recording = SessionToReplay(name, "commands", key_memories=keys, changed=changed)
        recording.steps += [
            ReplayStep(events, n, command=line) for n, (events, line) in enumerate(acts)
        ]
        return recording

    def _footprint(self, file: Path, rows: Iterator[Json]) -> SessionToReplay:
        name = file.stem
        if file.name == footprint.FOOTPRINT:
            name = file.resolve().parent.name
            if (older := file.with_name(footprint.OLDER)).is_file() and not older.is_symlink():
                rows = chain(self.lines.entries(older), rows)
        acts = (row for row in rows if row.get("type") in ("call", "turn"))
        return SessionToReplay(name, "footprint", [_footprint_step(*it) for it in enumerate(acts)])


def _footprint_step(number: int, row: Json) -> ReplayStep:
    ran = bool(row.get("command") or not row.get("status"))
    return ReplayStep(
        footprint.events_of(row),
        number,
        text_of(row.get("agent")),
        ran,
        text_of(row.get("command")),
    )


def _source_of(entry: Json) -> Source | None:
    match entry:
        case {"commands": list()}:
            return "commands"
        case {"type": "start" | "turn" | "call", "at": _}:
            return "footprint"
        case {"type": "user" | "assistant", "message": dict()}:
            return "stream" if "parent_tool_use_id" in entry else "transcript"
    return None


def is_within(path: str, folder: str) -> bool:
    return relative(path, folder) is not None
