"""The harnesses that DD installs into, and where each keeps its settings."""

import os
from collections.abc import Mapping
from pathlib import Path

from attrs import frozen


@frozen
class Host:
    """`folder` is in a project, or in the user's home unless `folder_variable` moves it."""

    name: str
    title: str
    folder: str
    folder_variable: str
    project_file: str
    user_file: str
    # Files in a project's `folder` that DD does not write, but whose settings can silence it.
    shared_files: tuple[str, ...]
    # Event -> matcher. Holds what any package needs, so that adding one needs no new install.
    events: Mapping[str, str | None]
    # The entry of `permissions.allow` that lets an agent write to the inbox, if it has such a list.
    inbox_rule: str = ""

    def user_folder(self) -> Path:
        moved = os.environ.get(self.folder_variable)
        return Path(moved).expanduser() if moved else Path.home() / self.folder

    def install_line(self, *, user: bool = False) -> str:
        return f"deltadictum install --host {self.name}" + (" --user" if user else "")


_CLAUDE_TOOLS = "Bash|PowerShell|Read|Edit|MultiEdit|Write|NotebookEdit|Grep|Glob"

CLAUDE_CODE = Host(
    name="claude-code",
    title="Claude Code",
    folder=".claude",
    folder_variable="CLAUDE_CONFIG_DIR",
    project_file="settings.local.json",
    user_file="settings.json",
    shared_files=("settings.json",),
    events={
        "SessionStart": None,
        "UserPromptSubmit": None,
        "PreToolUse": _CLAUDE_TOOLS,
        "PostToolUse": _CLAUDE_TOOLS,
        "PostToolUseFailure": _CLAUDE_TOOLS,
        "PostToolBatch": None,
        "Stop": None,
        "SubagentStop": None,
    },
    # Any shorter form misses after a `cd`, or in a session that began in a subfolder.
    inbox_rule="Edit(//**/.dd/inbox/**)",
)

HOSTS = {host.name: host for host in (CLAUDE_CODE,)}
