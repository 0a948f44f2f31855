"""Questions put to git, and starting work that outlives a hook."""

from deltadictum_core.machine.branch import current_branch
from deltadictum_core.machine.detach import start_detached
from deltadictum_core.machine.git import (
    changed_between,
    changed_on_branch,
    commit_named,
    commits_named,
    git_names,
    git_text,
    project_files,
    read_checked_out,
    recent_additions,
    recent_commits,
    run_git,
    top_level,
    work_tree_status,
)

__all__ = [
    "changed_between",
    "changed_on_branch",
    "commit_named",
    "commits_named",
    "current_branch",
    "git_names",
    "git_text",
    "project_files",
    "read_checked_out",
    "recent_additions",
    "recent_commits",
    "run_git",
    "start_detached",
    "top_level",
    "work_tree_status",
]
