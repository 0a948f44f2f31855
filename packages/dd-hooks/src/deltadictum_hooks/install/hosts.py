"""The harnesses that DD installs into, and where each keeps its settings."""

import os
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from attrs import Factory, frozen

from deltadictum_core.api.extensions import Json, command_group
from deltadictum_hooks.adapters import claude_code, copilot_cli, gemini_cli
from deltadictum_hooks.install.two_shells import posix_half

HANDLER_NAME = "deltadictum"  # In Gemini CLI, which would otherwise show the whole command.
_TIMEOUT_SECONDS = 30


def _group(command: str, matcher: str | None) -> Json:
    return command_group(command, matcher, timeout=_TIMEOUT_SECONDS)


def _gemini_group(command: str, matcher: str | None) -> Json:
    return command_group(command, matcher, name=HANDLER_NAME, timeout=_TIMEOUT_SECONDS * 1000)


def _copilot_handler(command: str, matcher: str | None) -> Json:
    handler = {"type": "command", "bash": command, "timeoutSec": _TIMEOUT_SECONDS}
    if posix_half(command) != command:
        handler["powershell"] = command
    return handler | {"matcher": matcher} if matcher else handler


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
    team_file: str = ""  # The file of a project that `install --team` writes, if it can.
    newer_events: tuple[str, ...] = ()  # Those that a working installation of DD 0.1 lacks.
    start_event: str = "SessionStart"
    group: Callable[[str, str | None], Json] = _group  # Takes a command and a matcher.
    required_settings: Json = Factory(dict)
    allows_comments: bool = False  # In its settings files.
    exports: str = ""  # A variable's assignment that tells the adapter how it is installed.
    uses_login_shell: bool = False  # For its hooks, also where that is PowerShell outside Windows.
    blocks_on_failure: bool = False  # Whether a hook that merely fails stops the agent's work.
    # The entry of `permissions.allow` that lets an agent write to the inbox, if it has such a list.
    inbox_rule: str = ""
    # A project's files, besides `project_file`, whose settings can silence DD.
    other_settings: tuple[str, ...] = ()
    # What a person does before the harness runs DD's hooks. DD never does it for them.
    trust_step: str = ""
    trusts_each_handler: bool = False  # Also the user's own, and again after any change.
    committed_by_teams: bool = False  # Whether `project_file` is one that belongs in git.
    runs_duplicates_once: bool = True  # The same command in the project's settings and the user's.
    home_folder: str = ""  # The user's folder in the home, where that is not `folder`.
    below_variable: str = ""  # The user's folder in the one that `folder_variable` names.
    plugin: str = ""  # The template of the file to write, where that is no JSON settings file.
    reaches_worktrees: bool = False  # Whether the main checkout's settings serve linked ones too.
    skill_file: str = "skills/{}/SKILL.md"
    # Further files of a skill's folder that keep it out of the model's context until it is used.
    skill_extras: Mapping[str, str] = Factory(dict)

    def user_folder(self) -> Path:
        if moved := os.environ.get(self.folder_variable):
            return Path(moved).expanduser() / self.below_variable
        return Path.home() / (self.home_folder or self.folder)

    def is_present(self, project: Path | None) -> bool:
        folders = [self.user_folder()]
        if project and self.folder != ".github":  # Most projects have that one for other reasons.
            folders.append(project / self.folder)
        return bool(shutil.which(self.program)) or any(folder.is_dir() for folder in folders)

    def install_line(self, option: str = "") -> str:
        return f"deltadictum install --host {self.name} {option}".rstrip()


CLAUDE_CODE = Host(
    name="claude-code",
    title="Claude Code",
    program="claude",
    folder=".claude",
    folder_variable="CLAUDE_CONFIG_DIR",
    project_file="settings.local.json",
    user_file="settings.json",
    team_file="settings.json",
    exports=f"{claude_code.ONE_HOOK}=1",
    other_settings=(".claude/settings.json",),
    reaches_worktrees=True,
    events={
        "SessionStart": None,
        "UserPromptSubmit": None,
        "PreToolUse": None,
        "PostToolUse": f"^({'|'.join(claude_code.FOLLOWED)}|mcp__.*)$",
        "PostToolUseFailure": None,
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
    team_file="hooks.json",
    events={
        "SessionStart": None,
        "UserPromptSubmit": None,
        "PreToolUse": None,
        "PostToolUse": None,
        "PostCompact": None,
        "Stop": None,
        "SubagentStop": None,
    },
    trust_step="start `codex` in the project, accept the folder, and trust DD's hooks on its "
    "review screen",
    trusts_each_handler=True,
    uses_login_shell=True,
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
    team_file="hooks/dd-team.json",
    events={
        "SessionStart": None,
        "UserPromptSubmit": None,
        "PreToolUse": None,
        "PostToolUse": None,
        "PostToolUseFailure": None,
        "PostCompact": None,
        "SubagentStart": None,
        "Stop": None,
        "SubagentStop": None,
    },
    newer_events=("PostToolUseFailure",),
    trust_step="run `grok --trust` in the project once",
)

OPENCODE = Host(
    name="opencode",
    title="OpenCode",
    program="opencode",
    folder=".opencode",
    folder_variable="XDG_CONFIG_HOME",
    home_folder=".config/opencode",
    below_variable="opencode",
    project_file="plugins/dd.js",
    user_file="plugins/dd.js",
    plugin="opencode.js",
    events={"SessionStart": None, "Other": None},
    skill_file="commands/{}.md",  # A skill's description would be in every request.
)

COPILOT_CLI = Host(
    name="copilot-cli",
    title="Copilot CLI",
    program="copilot",
    folder=".github",
    home_folder=".copilot",
    folder_variable="COPILOT_HOME",
    project_file="hooks/dd.json",
    user_file="hooks/dd.json",
    team_file="hooks/dd-team.json",
    events={
        "sessionStart": None,
        "userPromptSubmitted": None,
        "preToolUse": None,
        "postToolUse": f"^({'|'.join(copilot_cli.FOLLOWED + copilot_cli.POLLS)}|.*-.*)$",
        "postToolUseFailure": None,
        "preCompact": None,
        "agentStop": None,
        "subagentStop": None,
    },
    start_event="sessionStart",
    group=_copilot_handler,
    required_settings={"version": 1},
    other_settings=(
        ".github/copilot/settings.local.json",
        ".github/copilot/settings.json",
        ".claude/settings.json",
    ),
    blocks_on_failure=True,
    trust_step='start `copilot` in the project and choose "Yes, and remember this folder"',
    runs_duplicates_once=False,
)

GEMINI_CLI = Host(
    name="gemini-cli",
    title="Gemini CLI",
    program="gemini",
    folder=".gemini",
    folder_variable="GEMINI_CLI_HOME",
    below_variable=".gemini",
    project_file="settings.json",
    user_file="settings.json",
    team_file="settings.json",
    events={
        "SessionStart": None,
        "BeforeAgent": None,
        "BeforeTool": f"^(?!({'|'.join(gemini_cli.LOOKING)})$)",
        "AfterTool": None,
        "AfterAgent": None,
    },
    group=_gemini_group,
    allows_comments=True,
    blocks_on_failure=True,
    trust_step='start `gemini` at the top of the repository and choose "Trust folder"',
    committed_by_teams=True,
    skill_file="commands/{}.toml",  # It would list a skill in every request.
)

HOSTS = {
    host.name: host for host in (CLAUDE_CODE, CODEX, GROK_BUILD, OPENCODE, COPILOT_CLI, GEMINI_CLI)
}
