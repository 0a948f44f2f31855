"""The harnesses that DD installs into, and where each keeps its settings."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from attrs import Factory, frozen


@frozen
class Host:
    """A harness. Its `folder` is in a project, or in the home unless `folder_variable` moves it."""

    name: str
    title: str
    program: str
    folder: str
    folder_variable: str
    project_file: str
    user_file: str
    # Event -> matcher. Holds what any package needs, so that adding one needs no new install.
    events: Mapping[str, str | None]
    # The entry of `permissions.allow` that lets an agent write to the inbox, if it has such a list.
    inbox_rule: str = ""
    # Files in a project's `folder` that DD does not write, but whose settings can silence it.
    shared_files: tuple[str, ...] = ()
    # What a person does before the harness runs DD's hooks. DD never does it for them.
    trust_step: str = ""
    trusts_each_handler: bool = False  # Also the user's own, and again after any change.
    committed_by_teams: bool = False  # Whether `project_file` is one that belongs in git.
    runs_duplicates_once: bool = True  # The same command in the project's settings and the user's.
    in_config_home: bool = False  # The user's folder is `name`, in XDG's configuration folder.
    plugin: str = ""  # The template of the file to write, where that is no JSON settings file.
    reaches_worktrees: bool = False  # Whether the main checkout's settings serve linked ones too.
    skill_file: str = "skills/{}/SKILL.md"
    # Further files of a skill's folder that keep it out of the model's context until it is used.
    skill_extras: Mapping[str, str] = Factory(dict)

    def user_folder(self) -> Path:
        moved = os.environ.get(self.folder_variable)
        if self.in_config_home:
            return Path(moved or Path.home() / ".config") / self.name
        return Path(moved).expanduser() if moved else Path.home() / self.folder

    def is_present(self, project: Path | None) -> bool:
        folders = [self.user_folder(), *([project / self.folder] if project else [])]
        return bool(shutil.which(self.program)) or any(folder.is_dir() for folder in folders)

    def install_line(self, *, user: bool = False) -> str:
        return f"deltadictum install --host {self.name}" + (" --user" if user else "")


_CLAUDE_TOOLS = "Bash|PowerShell|Read|Edit|MultiEdit|Write|NotebookEdit|Grep|Glob"

CLAUDE_CODE = Host(
    name="claude-code",
    title="Claude Code",
    program="claude",
    folder=".claude",
    folder_variable="CLAUDE_CONFIG_DIR",
    project_file="settings.local.json",
    user_file="settings.json",
    shared_files=("settings.json",),
    reaches_worktrees=True,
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

# Any change to an event's handler makes Codex skip it until the person trusts it again.
CODEX = Host(
    name="codex",
    title="Codex",
    program="codex",
    folder=".codex",
    folder_variable="CODEX_HOME",
    project_file="hooks.json",
    user_file="hooks.json",
    events={
        "SessionStart": None,
        "UserPromptSubmit": None,
        "PreToolUse": "Bash|apply_patch",
        "PostToolUse": "Bash|apply_patch",
        "PostCompact": None,
        "Stop": None,
        "SubagentStop": None,
    },
    trust_step="start `codex` in the project, accept the folder, and trust DD's hooks on its "
    "review screen",
    trusts_each_handler=True,
    committed_by_teams=True,
    runs_duplicates_once=False,
    skill_extras={"agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n"},
)

GROK_BUILD = Host(
    name="grok-build",
    title="Grok Build",
    program="grok",
    folder=".grok",
    folder_variable="GROK_HOME",
    project_file="hooks/dd.json",
    user_file="hooks/dd.json",
    events={
        "SessionStart": None,
        "UserPromptSubmit": None,
        "PreToolUse": None,  # Any call can bring the model what was carried from the prompt.
        "PostToolUse": "run_terminal_command|get_command_or_subagent_output|read_file|"
        "search_replace|write|grep|list_dir",
        "PostCompact": None,
        "SubagentStart": None,
        "Stop": None,
        "SubagentStop": None,
    },
    trust_step="run `grok --trust` in the project once",
)

OPENCODE = Host(
    name="opencode",
    title="OpenCode",
    program="opencode",
    folder=".opencode",
    folder_variable="XDG_CONFIG_HOME",
    in_config_home=True,
    project_file="plugins/dd.js",
    user_file="plugins/dd.js",
    plugin="opencode.js",
    events={"SessionStart": None, "Other": None},
    skill_file="commands/{}.md",  # A skill's description would be in every request.
)

HOSTS = {host.name: host for host in (CLAUDE_CODE, CODEX, GROK_BUILD, OPENCODE)}
