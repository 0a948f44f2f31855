"""What a turn changed, as the check engine takes it."""

from deltadictum_core.api.changes import ChangeSet, read_judged
from deltadictum_core.api.checks import Version
from deltadictum_core.api.git import changed_on_branch, read_blobs, work_tree_status
from deltadictum_core.api.local import Session
from deltadictum_core.api.system import stamp
from deltadictum_hooks.turn.git_folder import being_merged, stashes
from deltadictum_hooks.turn.history import own_work
from deltadictum_hooks.turn.named import named_files
from deltadictum_hooks.turn.start import read_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_STASHES = 3


class TurnChanges(ChangeSet):
    """`saved` has the files that differed from the commit `start`; `bases` are others' work."""

    def __init__(
        self, root: str, paths: list[str], saved: "dict[str, Any]", start: str, bases: list[str]
    ) -> None:
        super().__init__(paths)
        self.root, self.saved, self.start, self.bases = root, saved, start, bases

    def current(self, path: str) -> bytes | None:
        return read_judged(self.root, path)

    def earlier(self, paths: list[str]) -> dict[str, list[Version]]:
        saved = {path for path in paths if "digest" in self.saved.get(path, ())}
        versions = {
            path: [Version.load(self.saved[path])] if path in saved else [] for path in paths
        }
        for commit in filter(None, dict.fromkeys([self.start, *self.bases])):
            asked = [path for path in paths if commit != self.start or path not in saved]
            blobs = read_blobs(self.root, commit, asked)
            for path in asked:
                versions[path].append(Version(blobs.get(path)))
        return versions

    def changed_before(self) -> list[str]:
        status = work_tree_status(self.root)
        return status[1] + changed_on_branch(self.root) if status else []


def changes_of_turn(session: Session) -> TurnChanges | None:
    folder, root = session.existing_folder(), session.root
    start = read_start(folder) if folder else None
    named = named_files(folder) if folder else {}
    if start is None:
        return TurnChanges(root, list(named), named, "", [])
    # The main agent answers for the tree that it shares with its subagents.
    status = None if session.agent else work_tree_status(root)
    if status is None:
        return None
    committed, bases = own_work(root, start["head"], start["reflog"], status[0])
    bases += being_merged(root) + _maybe_applied(root, start["stashes"])
    saved = start["files"]
    paths = [
        path
        for path in dict.fromkeys([*status[1], *committed])
        if path not in saved or saved[path]["stamp"] != stamp(f"{root}/{path}")
    ]
    # Git does not miss an untracked file that is gone, but it may have been renamed.
    paths += [path for path in saved if saved[path]["stamp"] and not stamp(f"{root}/{path}")]
    paths = list(dict.fromkeys([*paths, *named]))
    return TurnChanges(root, paths, named | saved, start["head"], bases)


def _maybe_applied(root: str, at_start: list[str]) -> list[str]:
    """The stashes from before the turn that it popped, and the newest, which `apply` leaves."""
    kept = stashes(root) if at_start else []
    used = [stash for stash in at_start if stash not in kept or stash == at_start[-1]]
    # A stash's third parent holds the untracked files.
    return [name for stash in used[-_MOST_STASHES:] for name in (stash, f"{stash}^3")]
