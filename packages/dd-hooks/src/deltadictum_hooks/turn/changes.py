"""What changed during a turn, and which of its findings are the session's own."""

from deltadictum_core.api.changes import ChangeSet, judge_changes, pair_renames, read_judged
from deltadictum_core.api.checks import CheckRunner, Finding, Version
from deltadictum_core.api.git import changed_on_branch, read_checked_out, work_tree_status
from deltadictum_core.api.index import Index
from deltadictum_core.api.local import Session
from deltadictum_core.api.system import ancestors, file_type, stamp
from deltadictum_hooks.turn import calls
from deltadictum_hooks.turn.authors import OURS, UNSURE, Authors
from deltadictum_hooks.turn.files import changed_at, note_files
from deltadictum_hooks.turn.history import HeadHistory, commits_in
from deltadictum_hooks.turn.start import read_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# What a package manager installs is nobody's writing, even where git does not ignore it.
_INSTALLED = ("/node_modules/", "/site-packages/", "/__pycache__/")
_INSTALL_MARKS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
_FEW_FINDINGS = 20


class Turn:
    """A session's turn in one project. Without git, it has only the files that calls named."""

    def __init__(
        self, session: Session, *, even_without_calls: bool = False, after: int = 0
    ) -> None:
        """Calls that ended before the time `after` answer for nothing."""
        self.session, self.root = session, session.root
        self._start = read_start(session)
        self.since = self._start["at"] if self._start else _first_call(session)
        self.authors = Authors(session, max(self.since, after))
        asks_git = even_without_calls or self.authors.calls
        self.status = work_tree_status(self.root) if asks_git else None
        self.history = self.status and HeadHistory(
            self.root, self._start["reflog"] if self._start else None, self.since // calls.SECOND
        )

    def began_with(self, index: Index) -> bool:
        """Whether the memories are as they were when the turn began."""
        return not self._start or self._start["checks"] == index.header["crc"]

    def changes(self, tip: str = "") -> "TurnChanges":
        """What differs from the turn's start on disk, or else in the commit `tip`."""
        named = {
            path: rows[0]
            for path, rows in self.authors.own_files.items()
            if not self.status or _in_submodule(self.root, path)
        }
        if not (self.status and self.history):
            return TurnChanges(self.root, list(named), named, "", [])
        saved = self._start["files"] if self._start else {}
        began_at = self._start["head"] if self._start else self.history.began_at
        paths, bases = self.history.work_up_to(tip or self.status[0])
        if not self.history.began_at and self.status[0] != began_at:
            # Git keeps no reflog here, so only what the hooks saw tells of a committed file.
            paths, bases = list(self.authors.own_files), []
        if not tip:
            paths = [
                path
                for path in (*self.status[1], *paths)
                if path not in saved or saved[path]["stamp"] != stamp(f"{self.root}/{path}")
            ]
            # Git does not miss an untracked file that is gone, but it may have been renamed.
            paths += [p for p in saved if saved[p]["stamp"] and not stamp(f"{self.root}/{p}")]
            paths, bases = [*paths, *named], [*bases, "MERGE_HEAD"]
        paths = _without_installed(self.root, list(dict.fromkeys(paths)), self.authors)
        return TurnChanges(self.root, paths, named | saved, began_at, bases, tip)


class TurnChanges(ChangeSet):
    """`saved` has the files that differed from the commit `start`; `bases` are older work.

    Where `checks_may_have_moved` with their files, any renamed file keeps its old findings.
    """

    checks_may_have_moved = False

    def __init__(
        self,
        root: str,
        paths: list[str],
        saved: "dict[str, Any]",
        start: str,
        bases: list[str],
        tip: str = "",
    ) -> None:
        super().__init__(paths)
        self.root, self.saved, self.start, self.bases, self.tip = root, saved, start, bases, tip
        self._all_paths, self._stored = paths, dict[str, bytes]()

    def prepare(self, paths: list[str]) -> None:
        if self.tip:
            self._stored = read_checked_out(self.root, [self.tip], paths)[0]

    def current(self, path: str) -> bytes | None:
        return self._stored.get(path) if self.tip else read_judged(self.root, path)

    def earlier(self, paths: list[str]) -> dict[str, list[Version]]:
        versions = self._versions(paths)
        if self.checks_may_have_moved:
            new = [path for path in paths if not any(old.exists for old in versions[path])]
            gone = self._versions([p for p in self._all_paths if not file_type(f"{self.root}/{p}")])
            now = {path: Version(self.current(path)) for path in new}
            pairs = pair_renames(now, {path: old for path, old in gone.items() if old})
            versions |= {path: gone[old] for path, old in pairs.items()}
        return versions

    def _versions(self, paths: list[str]) -> dict[str, list[Version]]:
        saved = {path for path in paths if "digest" in self.saved.get(path, ())}
        versions = {
            path: [Version.load(self.saved[path])] if path in saved else [] for path in paths
        }
        commits = list(filter(None, dict.fromkeys([self.start, *self.bases])))
        for commit, blobs in zip(commits, read_checked_out(self.root, commits, paths), strict=True):
            for path in paths:
                is_superseded = commit == self.start and path in saved
                if not is_superseded and (path in blobs or commit != "MERGE_HEAD"):
                    versions[path].append(Version(blobs.get(path)))
        return versions

    def changed_before(self) -> list[str]:
        status = work_tree_status(self.root)
        return self._all_paths + (status[1] + changed_on_branch(self.root) if status else [])


class TurnFindings:
    """The findings for the agent, those that may be another's, and the branch of any off disk."""

    def __init__(self) -> None:
        self.ours: list[Finding] = []
        self.unsure: list[Finding] = []
        self.branches: dict[str, str] = {}


def judge_turn(session: Session, index: Index, runner: CheckRunner, after: int = 0) -> TurnFindings:
    found, turn = TurnFindings(), Turn(session, after=after)
    # The main agent answers for the tree that it shares with its subagents.
    if not turn.authors.calls or (session.agent and turn.status):
        return found
    changes = turn.changes()
    changes.checks_may_have_moved = not turn.began_with(index)
    changes.paths = [
        path
        for path in changes.paths
        if turn.authors.may_be_ours(path) or not file_type(f"{turn.root}/{path}")
    ]
    _add_findings(found, turn, changes, judge_changes(index, changes, runner))
    if turn.status and turn.history and any(call.runs for call in turn.authors.calls):
        for branch, tip in turn.history.branches_left(turn.status[0]).items():
            told, changes = {(each.path, each.mark[0]) for each in found.ours}, turn.changes(tip)
            findings = judge_changes(index, changes, runner)
            count = len(found.ours)
            _add_findings(
                found, turn, changes, [f for f in findings if (f.path, f.mark[0]) not in told]
            )
            found.branches |= {each.path: branch for each in found.ours[count:]}
    _put_likeliest_first(found.ours, turn.authors)
    return found


def _add_findings(
    found: TurnFindings, turn: Turn, changes: TurnChanges, findings: list[Finding]
) -> None:
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.path, finding.memory.id), []).append(finding)
    authors: dict[Finding, str] = {}
    for (path, _), group in groups.items():
        now = Version(changes.current(path))
        authors |= zip(
            group, turn.authors.of_findings(group, now, turn.history, changes.tip), strict=True
        )
    found.ours += [finding for finding in findings if authors[finding] == OURS]
    found.unsure += [finding for finding in findings if authors[finding] == UNSURE]


def _put_likeliest_first(findings: list[Finding], authors: Authors) -> None:
    """Where they crowd a message, files that calls named come first, and a flooded folder last."""
    named = {path for call in authors.calls for path in call.paths}
    crowds: dict[str, int] = {}
    for finding in findings:
        top = finding.path.partition("/")[0]
        crowds[top] = crowds.get(top, 0) + 1
    if len(findings) > _FEW_FINDINGS:
        findings.sort(
            key=lambda each: (each.path not in named, crowds[each.path.partition("/")[0]])
        )


def note_changed_files(session: Session, index: Index) -> None:
    """Note each file that changed in this turn, before something else hides who wrote it."""
    turn = Turn(session, even_without_calls=True)
    known = {(p, row["changed"]) for p, rows in turn.authors.own_files.items() for row in rows}
    paths = [p for p in turn.changes().paths if (p, changed_at(turn.root, p)) not in known]
    note_files(session, index, paths)


def before_git_moves(session: Session, index: Index, commands: list[list[str]]) -> None:
    """Git is about to rewrite files, which gives them new times and content that is not new."""
    note_changed_files(session, index)
    if commits := commits_in(session.root, commands):
        calls.append(session, calls.SEEN, [{"type": "sources", "commits": commits}])


def last_changes(session: Session, index: Index) -> dict[str, int]:
    """When the session last changed each file, in any of its turns, by `calls.clock`."""
    authors = Authors(session, 0)
    ran = [call for call in authors.calls if not call.failed]
    times = {
        path: call.start
        for call in ran
        for path in (() if call.interrupted else call.paths)
        # No hook tells of an edit that the harness or the person refused.
        if call.state != "unanswered" or changed_at(index.root, path) >= call.start
    }
    if any(call.runs for call in ran):
        turn = Turn(session, even_without_calls=True)
        uncommitted = set(turn.status[1] if turn.status else ())
        paths = [*turn.changes().paths, *uncommitted]
        if turn.status and ran[0].start < turn.since:  # Earlier turns' work may be committed.
            history = HeadHistory(index.root, None, ran[0].start // calls.SECOND)
            paths += history.work_up_to(turn.status[0])[0]
        for path in paths:
            at = changed_at(index.root, path)
            # A switch or a rebase gives committed files a new time, and is no change of theirs.
            by_git = any(call.moves and call.start <= at <= call.end for call in ran)
            if (path in uncommitted or not by_git) and authors.of_write(path, at) == OURS:
                times[path] = max(at, times.get(path, 0))
    return times


def _first_call(session: Session) -> int:
    """When the turn began here, for a session whose prompt was heard elsewhere or not at all."""
    first = 0
    for row in calls.read_rows(session, calls.CALLS):
        first = 0 if row.get("fresh") else first or row["at"]
    return first or calls.clock(session)


def _in_submodule(root: str, path: str) -> bool:
    folders = [folder for folder in ancestors(f"{root}/{path}")[1:] if len(folder) > len(root)]
    return any(file_type(f"{folder}/.git") for folder in folders)


def _without_installed(root: str, paths: list[str], authors: Authors) -> list[str]:
    """A file that a call named stays, wherever it is."""
    named = {path for call in authors.calls for path in call.paths}
    marks = [path.rpartition("/") for path in paths if path.endswith(_INSTALL_MARKS)]
    tops = {path.partition("/")[0] for path in paths if "/" in path}
    folders = [top for top in tops if any(file_type(f"{root}/{top}/{m}") for m in _INSTALL_MARKS)]
    installed = tuple(
        f"{each}/" for each in (*folders, *(folder for folder, _, _ in marks)) if each
    )
    return [
        path
        for path in paths
        if path in named
        or not (path.startswith(installed) or any(part in f"/{path}" for part in _INSTALLED))
    ]
