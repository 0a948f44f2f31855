"""Running checks on a change to many files."""

from deltadictum_core.checks.changes import (
    ChangeSet,
    judge_changes,
    judge_files,
    pair_renames,
    read_judged,
)
from deltadictum_core.checks.companions import ChangedFiles, wanted_companions
from deltadictum_core.checks.comparisons import WorkTreeChanges

__all__ = [
    "ChangeSet",
    "ChangedFiles",
    "WorkTreeChanges",
    "judge_changes",
    "judge_files",
    "pair_renames",
    "read_judged",
    "wanted_companions",
]
