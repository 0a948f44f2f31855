"""What dd-eval may import from this package. No hook loads this module."""

from deltadictum_hooks.adapters.claude_code import LIMIT as CLAUDE_CODE_LIMIT
from deltadictum_hooks.adapters.claude_code import measure as claude_code_length
from deltadictum_hooks.adapters.claude_code import tool_events as claude_code_events
from deltadictum_hooks.adapters.common import table_of, text_of
from deltadictum_hooks.install.hosts import (
    CLAUDE_CODE,
    CODEX,
    COPILOT_CLI,
    GEMINI_CLI,
    GROK_BUILD,
    OPENCODE,
    Host,
)
from deltadictum_hooks.install.launcher import MARKER as HOOK_MARKER
from deltadictum_hooks.install.launcher import cli_command, hook_groups
from deltadictum_hooks.install.probe import (
    HookOutput,
    hook_environment,
    in_shell,
    payload,
    read_answer,
)
from deltadictum_hooks.install.scratch import Scratch, scratch_project

__all__ = [
    "CLAUDE_CODE",
    "CLAUDE_CODE_LIMIT",
    "CODEX",
    "COPILOT_CLI",
    "GEMINI_CLI",
    "GROK_BUILD",
    "HOOK_MARKER",
    "OPENCODE",
    "HookOutput",
    "Host",
    "Scratch",
    "claude_code_events",
    "claude_code_length",
    "cli_command",
    "hook_environment",
    "hook_groups",
    "in_shell",
    "payload",
    "read_answer",
    "scratch_project",
    "table_of",
    "text_of",
]
