"""What a package needs to add commands, doctor checks and skills, and to install hooks."""

from deltadictum_core import __version__
from deltadictum_core.extensions import (
    COMMAND_PLACEHOLDER,
    DEPENDENCIES,
    INBOX_PLACEHOLDER,
    PACKAGES,
    Diagnosis,
    Skill,
    load_object,
    skills,
)
from deltadictum_core.harness.hook_settings import (
    Json,
    command_group,
    marked_groups,
    read_settings,
    set_handlers,
    write_settings,
)
from deltadictum_core.layout import create_layout
from deltadictum_core.machine.files import replace_text

__all__ = [
    "COMMAND_PLACEHOLDER",
    "DEPENDENCIES",
    "INBOX_PLACEHOLDER",
    "PACKAGES",
    "Diagnosis",
    "Json",
    "Skill",
    "__version__",
    "command_group",
    "create_layout",
    "load_object",
    "marked_groups",
    "read_settings",
    "replace_text",
    "set_handlers",
    "skills",
    "write_settings",
]
