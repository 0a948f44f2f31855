"""What a command line would read, change and run."""

from deltadictum_core.shell.messages import git_subcommand
from deltadictum_core.shell.reader import read_command, simple_commands
from deltadictum_core.shell.steps import UNKNOWN, Step, is_assignment, split_options
from deltadictum_core.shell.tools import listed

__all__ = [
    "UNKNOWN",
    "Step",
    "git_subcommand",
    "is_assignment",
    "listed",
    "read_command",
    "simple_commands",
    "split_options",
]
