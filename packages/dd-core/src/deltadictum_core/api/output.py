"""What commands share: options, finding the project, and printing."""

from deltadictum_core.cli.lazy_group import LazyGroup
from deltadictum_core.cli.options import (
    examples,
    find_project,
    json_option,
    project_root,
    require_git,
    working_folder,
)
from deltadictum_core.cli.output import (
    Part,
    console,
    done,
    next_step,
    print_json,
    print_paragraph,
    print_table,
    progress,
    say,
    symbol,
    warn,
)
from deltadictum_core.cli.template import template
from deltadictum_core.unseen import one_line

__all__ = [
    "LazyGroup",
    "Part",
    "console",
    "done",
    "examples",
    "find_project",
    "json_option",
    "next_step",
    "one_line",
    "print_json",
    "print_paragraph",
    "print_table",
    "progress",
    "project_root",
    "require_git",
    "say",
    "symbol",
    "template",
    "warn",
    "working_folder",
]
