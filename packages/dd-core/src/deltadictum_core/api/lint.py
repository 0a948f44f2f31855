"""What is wrong with a memory, and how much of a project its triggers cover."""

from deltadictum_core.hubs import HUB_PERCENT, HUB_SESSIONS, fires_too_often, is_hub
from deltadictum_core.lint.all_sources import PERSONAL_RULES
from deltadictum_core.lint.coverage import Coverage, PathFinder, Reach
from deltadictum_core.lint.linter import lint_entry, lint_text
from deltadictum_core.lint.rules import (
    RULES,
    Context,
    bad_checks,
    broad_triggers,
    dead_entries,
    globs_without_files,
    impossible_triggers,
    misleading_globs,
    weak_phrases,
)
from deltadictum_core.renames import Renames, globs_of, how_to_follow, with_globs

__all__ = [
    "HUB_PERCENT",
    "HUB_SESSIONS",
    "PERSONAL_RULES",
    "RULES",
    "Context",
    "Coverage",
    "PathFinder",
    "Reach",
    "Renames",
    "bad_checks",
    "broad_triggers",
    "dead_entries",
    "fires_too_often",
    "globs_of",
    "globs_without_files",
    "how_to_follow",
    "impossible_triggers",
    "is_hub",
    "lint_entry",
    "lint_text",
    "misleading_globs",
    "weak_phrases",
    "with_globs",
]
