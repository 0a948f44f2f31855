"""What the pages depend on beside the memories, in a form that is cheap to compare."""

import datetime
from pathlib import Path

from attrs import frozen

from deltadictum_capture.maintenance.run import last_finished
from deltadictum_capture.maintenance.sessions import session_folders
from deltadictum_core.api import git, system
from deltadictum_core.api.model import Memory
from deltadictum_core.api.store import Snapshot


@frozen
class Surroundings:
    """`days` are the local date and the UTC one, and `stamps` those of every watched file."""

    files: list[str]
    head: str
    stamps: dict[str, str]
    sessions: tuple[float, frozenset[tuple[str, str]]]
    days: tuple[datetime.date, datetime.date]


def survey(root: Path, snapshot: Snapshot) -> Surroundings:
    watched = {path for entry in snapshot.live for path in watched_paths(entry.memory)}
    place = root.as_posix()
    return Surroundings(
        files=git.project_files(root),
        head=git.commit_named(root, "HEAD"),
        stamps={path: system.stamp(system.inside(place, path) or "") for path in watched},
        sessions=(last_finished(root), frozenset((f.key, f.stamp) for f in session_folders(root))),
        days=(datetime.date.today(), datetime.datetime.now(datetime.UTC).date()),
    )


def watched_paths(memory: Memory) -> list[str]:
    """The files whose change can make a memory stale or due."""
    cited = [item.path for item in memory.evidence if item.path]
    return cited + [each.path for each in memory.revisit_when if each.path]
