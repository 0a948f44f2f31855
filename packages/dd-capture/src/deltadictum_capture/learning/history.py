"""A project's latest commits, and the kinds of file that they change."""

import re
from pathlib import Path

from attrs import frozen

from deltadictum_core.api import git

COMMITS_READ = 2000
TEST = re.compile(
    r"(?i:(?:^|[/._-])(?:tests?|specs?|__tests__|snap\w*|fixtures?|testdata|fakes?|mocks?)[/._-])|Tests?\."
)
LOCK = re.compile(r"[.-]lock\b|\.sum$|\.lockb$")
PROSE = (".md", ".mdx", ".rst", ".txt")
_BOT = re.compile(r"(?i)^(?:dependabot|renovate|github-actions|pre-commit-ci)")


@frozen
class Commit:
    hash: str
    day: str
    subject: str
    body: str
    files: list[str]
    by_bot: bool


def read_commits(root: Path) -> list[Commit]:
    """The latest commits that changed the project, newest first."""
    options = ("-z", "--no-merges", "--no-renames", "--name-only", "--relative")
    shape = "--format=%x01%H%x02%as%x02%s%x02%b%x02%an%x02"
    log = git.git_text(root, "log", f"-{COMMITS_READ}", "--no-show-signature", *options, shape)
    commits = []
    for parts in (entry.split("\2") for entry in log.split("\1")):
        names = (name.lstrip("\n") for name in parts[-1].split("\0"))
        files = [name for name in names if name and not name.startswith(".dd/")]
        if len(parts) == 6 and files:
            commits.append(
                Commit(parts[0], parts[1], parts[2], parts[3], files, bool(_BOT.search(parts[4])))
            )
    return commits
