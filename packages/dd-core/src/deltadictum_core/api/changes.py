"""Running checks on a change to many files."""

from deltadictum_core.checks.changes import ChangeSet, judge_changes, judge_files, read_judged
from deltadictum_core.checks.comparisons import WorkTreeChanges

__all__ = ["ChangeSet", "WorkTreeChanges", "judge_changes", "judge_files", "read_judged"]
