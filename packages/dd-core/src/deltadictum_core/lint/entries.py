"""Why one entry of a trigger or a check cannot do what its author meant.

Each function takes the entry, and returns the reason with its fix, or nothing.
"""

import re

from deltadictum_core.matching.triggers import command_words
from deltadictum_core.matching.words import words
from deltadictum_core.shell.steps import is_assignment

_SHELL_OPERATORS = {"|", "||", "&&", ">", ">>", "<", "2>&1"}
# The harnesses' own tools for files and the shell make events of these kinds, and no `tool` event.
_KINDS_OF_TOOLS = {
    "run": ("bash", "shell", "exec_command", "run_shell_command"),
    "read": ("read", "read_file"),
    "search": ("grep", "glob"),
    "edit": ("edit", "multiedit", "notebookedit", "apply_patch"),
    "write": ("write", "write_file"),
}
_IN_ANY_FAILURE = re.compile(r"\W*([A-Z]?[a-z]+|ERROR|FAIL|FAILED|FATAL|WARNING)\W*")
_REGEX = re.compile(r"\.[*+]|\\[dsw][*+]")


def command_or_tool_fault(entry: str) -> str:
    if _SHELL_OPERATORS.intersection(entry.split()).intersection(command_words(entry)):
        return "can never match: an entry is one simple command, without pipes, lists or `>`"
    if is_assignment("".join(entry.split()[:1])):
        return "can never match: an entry starts with its program; leave the variable out"
    return ""


def command_fault(entry: str) -> str:
    if entry.startswith("mcp__"):
        return 'can never match: it is a tool; name it in `tools`, in a trigger with on = ["tool"]'
    if entry.removesuffix(")").endswith((" *", ":*")):  # As in a harness's permission rules.
        return "has a literal `*`; give only the words, since more may follow any entry"
    return command_or_tool_fault(entry)


def tool_fault(entry: str) -> str:
    for kind, names in _KINDS_OF_TOOLS.items():
        if entry.lower() in names:
            return f'can never match: its calls are `{kind}` events; write on = ["{kind}"]'
    if " " in entry and "/" not in entry:
        return "can never match: a tool is one name, or server/tool; put a command in `commands`"
    return ""


def branch_fault(entry: str) -> str:
    if prefix := re.match(r"(refs/heads|refs/remotes/[^/]+|origin)/", entry):
        return f"can never match: name the local branch, as `{entry[prefix.end() :]}`"
    if entry.startswith("!") or entry == "HEAD":
        return "can never match: name the branches on which it applies"
    return ""


def output_fault(entry: str) -> str:
    if _REGEX.search(entry):
        return "is read as plain text, not as a pattern; quote a fixed part of the error"
    if _IN_ANY_FAILURE.fullmatch(entry):
        return "is a single word, and will fire by chance; quote more of the error"
    return ""


def keyword_fault(entry: str) -> str:
    single = len(words(entry)) == 1
    return "is a single word, and will fire by chance; use a phrase" if single else ""
