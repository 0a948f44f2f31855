"""The events of a recorded session, as they would be in the project as it is today."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from deltadictum_core.events import Event, may_change_folder
from deltadictum_core.machine.paths import absolute, find_root, relative
from deltadictum_core.prompts import prompt_events
from deltadictum_core.shell.reader import read_command, simple_commands
from deltadictum_core.shell.steps import DISK, Tree
from deltadictum_core.tool_calls import tool_call
from deltadictum_core.transcripts.records import (
    Compaction,
    Json,
    RecordedCall,
    RecordedItem,
    RecordedPrompt,
    Transcript,
    text_in,
)

# Given a tool's name, its input and the folder that it ran in.
ToolEvents = Callable[[str, Json, str], list[Event]]

# Claude Code's worktrees are projects of their own, with the same memories.
_WORKTREE = re.compile(r"^\.claude/worktrees/[^/]+(/|$)")
_PATH_KEYS = ("file_path", "notebook_path", "path")
_KINDS = {"Read": "read", "Write": "write", "Grep": "search", "Glob": "search"}
_KINDS |= dict.fromkeys(("Edit", "MultiEdit", "NotebookEdit"), "edit")
_TEXT_KEYS = ("content", "old_string", "new_string", "new_source", "pattern")


def _plain_tool_events(tool: str, given: Json, cwd: str) -> list[Event]:
    """A file tool's kind, path and text, which is enough for a trigger but not for a check."""
    text = "\n".join(filter(None, (text_in(given, key) for key in _TEXT_KEYS)))
    path = text_in(given, *_PATH_KEYS) or cwd
    return [Event(_KINDS[tool], path, text)] if tool in _KINDS else []


def recorded_events(
    transcript: Transcript,
    root: str,
    recorded_root: str = "",
    tool_events: ToolEvents = _plain_tool_events,
    files: Iterable[str] = (),
) -> Iterator[tuple[RecordedItem, list[Event]]]:
    """Each item that a hook would have seen, with its events. Their paths start at `root`.

    `recorded_root` is where the project was, and is worked out unless given. `files` are known to
    have existed then. Replay passes the adapter's own `tool_events`, which dd-hooks has.
    """
    start = transcript.folder and _normal(transcript.folder)
    tree = _RecordedTree(recorded_root or _root_then(start, root), root, files, tool_events)
    folder = start or tree.then
    for item in transcript.items:
        if isinstance(item, Compaction):
            yield item, []
        elif item.events is not None:
            yield item, item.events
        elif isinstance(item, RecordedPrompt):
            yield item, tree.prompt_events(item, _normal(item.cwd or folder))
        elif item.ending != "invalid":
            yield item, tree.call_events(item, _normal(item.cwd or folder))
            # A stream does not say where each call ran. A subagent's shell keeps no folder.
            if transcript.format == "stream" and item.status == 0 and not (item.cwd or item.agent):
                folder = tree.folder_after(item.command, folder)


@lru_cache(maxsize=64)
def _normal(folder: str) -> str:
    return absolute(folder, "/")


def _root_then(start: str, root: str) -> str:
    if not start or relative(start, root) is not None or relative(root, start) is not None:
        return root
    return find_root(start) or start


class _RecordedTree(Tree):
    """The project's files for a session that found them at `then`. They are now at `now`.

    What a call does can depend on whether a file exists. One does if the recording showed it, or
    if the project has it today. Nothing outside the project is looked at.
    """

    def __init__(self, then: str, now: str, files: Iterable[str], tool_events: ToolEvents) -> None:
        self.then, self._now = then, now
        self._files, self._tool_events = set(files), tool_events
        self._wrappers = DISK.own_wrappers(now)

    def own_wrappers(self, cwd: str) -> list[list[str]]:
        return self._wrappers

    def is_file(self, path: str) -> bool:
        name = _name(path, self.then)
        return name is not None and (name in self._files or DISK.is_file(f"{self._now}/{name}"))

    def is_folder(self, path: str) -> bool:
        return bool(moved := self._moved(path)) and DISK.is_folder(moved)

    def is_link(self, path: str) -> bool:
        return bool(moved := self._moved(path)) and DISK.is_link(moved)

    def names(self, folder: str) -> list[str]:
        return DISK.names(moved) if (moved := self._moved(folder)) else []

    def call_events(self, call: RecordedCall, cwd: str) -> list[Event]:
        if call.command:
            return self._inside(read_command(call.command, cwd, self, keep=True), self.then)
        named = {key: path for key in _PATH_KEYS if isinstance(path := call.input.get(key), str)}
        moved = {key: self._moved(absolute(path, cwd)) for key, path in named.items()}
        folder = self._moved(cwd)
        if call.tool not in _KINDS:
            given = call.input | moved  # A path outside the project is now empty.
            return self._inside(tool_call(call.tool, given, folder or self._now).events, self._now)
        if not all(moved.values()) or not (moved or folder):
            return []
        try:
            events = self._tool_events(call.tool, call.input | moved, folder or self._now)
        except (AttributeError, TypeError):  # An input of the wrong shape: a hook is silent too.
            return []
        if events and events[0].kind == "write" and call.replaced is not None:
            write = events[0]
            events = [write, Event("edit", write.path, write.text)] if call.replaced else [write]
        return self._inside(events, self._now)

    def prompt_events(self, prompt: RecordedPrompt, cwd: str) -> list[Event]:
        folder = self._moved(cwd) or self._now
        events = prompt_events(prompt.text, folder) if prompt.from_person else []
        return self._inside(events, self._now)

    def folder_after(self, command: str, cwd: str) -> str:
        """Where a shell that keeps its folder is left. Claude Code holds it to the project."""
        steps = simple_commands(command + "\nls", cwd, self) if may_change_folder(command) else []
        folder = steps[-1].cwd if steps else cwd
        return folder if self._moved(folder) else self.then

    def _moved(self, path: str) -> str:
        """Where a recorded path is today; empty if it lay outside the project."""
        name = _name(path, self.then)
        return "" if name is None else f"{self._now}/{name}".rstrip("/")

    def _inside(self, events: list[Event], root: str) -> list[Event]:
        named = [(event, event.path and _name(event.path, root)) for event in events]
        inside = [event.at(name) for event, name in named if name is not None]
        self._files.update(event.path for event in inside if event.kind == "write")
        return inside


def _name(path: str, root: str) -> str | None:
    name = relative(path, root)
    return _WORKTREE.sub("", name) if name and name[0] == "." else name
