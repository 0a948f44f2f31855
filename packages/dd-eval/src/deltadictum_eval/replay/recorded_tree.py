"""The folder that a session worked in, as far as a recording and today's project tell of it."""

import re
from collections.abc import Iterable

from deltadictum_core.api.events import Event, prompt_events
from deltadictum_core.api.shell import DISK, Tree, read_command, simple_commands
from deltadictum_core.api.system import absolute, relative
from deltadictum_eval.trial.stream import ToolCall
from deltadictum_hooks.api import claude_code_events

# Claude Code's worktrees are projects of their own, with the same memories.
_WORKTREE = re.compile(r"^\.claude/worktrees/[^/]+(/|$)")
_PATH_KEYS = ("file_path", "notebook_path", "path")


class RecordedTree(Tree):
    """The project was at `then`, and is at `now`.

    What a call does can depend on whether a file exists. One does if the recording showed it, or
    if the project has it today. Nothing outside the project is looked at.
    """

    def __init__(self, then: str, now: str, files: Iterable[str] = ()) -> None:
        self.then, self.now = then, now
        self._files = set(files)

    def is_file(self, path: str) -> bool:
        name = self._name(path, self.then)
        return name is not None and (name in self._files or DISK.is_file(f"{self.now}/{name}"))

    def is_folder(self, path: str) -> bool:
        return bool(moved := self.moved(path)) and DISK.is_folder(moved)

    def names(self, folder: str) -> list[str]:
        return DISK.names(moved) if (moved := self.moved(folder)) else []

    def moved(self, path: str) -> str:
        """Where a recorded path is today; empty if it lay outside the project."""
        name = self._name(path, self.then)
        return "" if name is None else f"{self.now}/{name}".rstrip("/")

    def command_events(self, command: str, cwd: str) -> list[Event]:
        return self._inside(read_command(command, cwd, self), self.then)

    def call_events(self, call: ToolCall, cwd: str, replaced: bool | None) -> list[Event]:
        """`replaced` says whether a Write found a file there, if that was recorded."""
        if call.command:
            return self.command_events(call.command, cwd)
        named = {key: path for key in _PATH_KEYS if isinstance(path := call.input.get(key), str)}
        moved = {key: self.moved(absolute(path, cwd)) for key, path in named.items()}
        folder = self.moved(cwd)
        if not all(moved.values()) or not (moved or folder):
            return []
        events = claude_code_events(call.tool, call.input | moved, folder or self.now)
        if events and events[0].kind == "write" and replaced is not None:
            written = events[0]
            events = [written, Event("edit", written.path, written.text)] if replaced else [written]
        return self._inside(events, self.now)

    def prompt_events(self, text: str, cwd: str) -> list[Event]:
        if text.startswith("<task-notification>"):
            return []
        return self._inside(prompt_events(text, self.moved(cwd) or self.now), self.now)

    def folder_after(self, command: str, cwd: str) -> str:
        """Where a shell that keeps its folder is left. Claude Code holds it to the project."""
        steps = simple_commands(f"{command}\nls", cwd, self) if "cd" in command else []
        folder = steps[-1].cwd if steps else cwd
        return folder if self.moved(folder) else self.then

    def _inside(self, events: list[Event], root: str) -> list[Event]:
        named = [(event, event.path and self._name(event.path, root)) for event in events]
        inside = [event.at(name) for event, name in named if name is not None]
        self._files.update(event.path for event in inside if event.kind == "write")
        return inside

    @staticmethod
    def _name(path: str, root: str) -> str | None:
        name = relative(path, root)
        return _WORKTREE.sub("", name) if name and name[0] == "." else name
