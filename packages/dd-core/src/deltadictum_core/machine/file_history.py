"""The earlier contents of one file, from git."""

import re
from collections.abc import Iterator
from pathlib import Path

from deltadictum_core.machine import git, paths

_COMMITS_SEARCHED = 50
_BLOBS = re.compile(r"(?m)^:\d+ \d+ (\w+) (\w+)")


def versions_of(root: Path, path: str) -> Iterator[bytes]:
    """The staged content, then that of recent commits, newest first and through renames."""
    if not paths.inside(root.as_posix(), path):
        return
    yield from git.read_blobs(root, "", [path]).values()
    options = ("--follow", "--raw", "--no-abbrev", "--no-color", "--no-show-signature", "--format=")
    log = git.git_text(
        root, "--literal-pathspecs", "log", f"-{_COMMITS_SEARCHED}", *options, "--", path
    )
    for blob in dict.fromkeys(each for old, new in _BLOBS.findall(log) for each in (new, old)):
        if blob.strip("0") and (content := git.run_git(root, "cat-file", "blob", blob)):
            yield content
