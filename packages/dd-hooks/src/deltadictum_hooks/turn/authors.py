"""Who made a change: this session, someone else, or one that cannot be told.

A write belongs to the call that was running when the file changed. A finding belongs to the
first write after which the file had it, so an agent that edits a file takes on none of its faults.
"""

from deltadictum_core.api.checks import CheckRunner, Finding, Version, new_findings
from deltadictum_core.api.git import read_checked_out
from deltadictum_core.api.local import Session, sessions_in
from deltadictum_core.api.system import ancestors, file_type, os
from deltadictum_hooks.turn import calls
from deltadictum_hooks.turn.calls import SECOND, CallRecord
from deltadictum_hooks.turn.files import changed_at
from deltadictum_hooks.turn.history import HeadHistory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from deltadictum_hooks.turn.calls import Row

OURS, UNSURE, THEIRS = "ours", "unsure", "theirs"
# How strongly a call lays claim to a write.
_NONE, _MAY_HAVE_RUN, _RAN, _NAMED = range(4)
# Another session that has been quiet for this long has ended, whatever it left open.
_LONGEST_SILENCE = 600 * SECOND


class Authors:
    """What the sessions of one project did from the time `since`."""

    def __init__(self, session: Session, since: int) -> None:
        self._root, self._since = session.root, since
        self.calls = calls.read_calls(session, since)
        self._rival_calls: list[CallRecord] = []
        seen = [row for row in calls.read_rows(session, calls.SEEN) if row["at"] >= since]
        self._sources = [row for row in seen if row.get("type") == "sources"]
        self.own_files = _by_path(seen)
        for other in sessions_in(session.state_root) if self.calls else ():
            if other.id != session.id:
                seen += self._add_rival(other)
        self._files = _by_path(seen)

    def _add_rival(self, other: Session) -> "list[Row]":
        try:
            until = os.lstat(f"{other.existing_folder()}/{calls.CALLS}").st_mtime_ns
        except OSError:
            return []
        if (until := until + _LONGEST_SILENCE) < self._since:
            return []
        for call in calls.read_calls(other, self._since):
            call.end, call.latest = min(call.end, until), min(call.latest, until)
            self._rival_calls.append(call)
        return [row for row in calls.read_rows(other, calls.SEEN) if row["at"] >= self._since]

    def written_at(self, path: str) -> int:
        """When a file was last written, or else when a call moved a folder above it."""
        at = changed_at(self._root, path)
        above = [folder[1:] for folder in ancestors(f"/{path}")[1:]] if at < self._since else []
        named = [folder for folder in above if any(folder in call.paths for call in self.calls)]
        return changed_at(self._root, named[0]) if named else at

    def may_be_ours(self, path: str) -> bool:
        times = [self.written_at(path), *(row["changed"] for row in self._files.get(path, ()))]
        return any(_claim(call, path, at, None) for at in times for call in self.calls)

    def of_write(self, path: str, at: int, digest: str | None = None) -> str:
        return self._decide(lambda call: _claim(call, path, at, digest))

    def of_commit(self, path: str, commit: str, history: HeadHistory) -> str:
        """Who committed a file that no hook saw on disk."""
        at, second = changed_at(self._root, path), history.made[commit]
        is_on_disk = file_type(f"{self._root}/{path}")

        def claim(call: CallRecord) -> int:
            if commit in history.made_between(call.reflog_before, call.reflog_after):
                return _RAN
            if call.moves or not call.start // SECOND <= second <= call.end // SECOND:
                return _NONE
            # A script. Leaving the branch rewrote the file, or took it from its folder.
            return min(_claim(call, "", at, None), _RAN if is_on_disk else _MAY_HAVE_RUN)

        return self._decide(claim)

    def _decide(self, claim: "Callable[[CallRecord], int]") -> str:
        ours = max(map(claim, self.calls), default=_NONE)
        # Another session's unanswered command is most likely running right now.
        rival = max(map(claim, self._rival_calls), default=_NONE)
        rival = _RAN if rival == _MAY_HAVE_RUN else rival
        if not ours or rival > ours:
            return THEIRS
        return UNSURE if ours in (rival, _MAY_HAVE_RUN) else OURS

    def of_findings(
        self, findings: list[Finding], now: Version, history: HeadHistory | None, tip: str = ""
    ) -> list[str]:
        """The author of each of one check's findings in one file, which is on disk or in `tip`."""
        path, at = findings[0].path, self.written_at(findings[0].path)
        if tip and history:
            last = self.of_commit(path, tip, history)
        else:
            last = self.of_write(path, at, now.digest())
        names = [path] if findings[0].check.also_change else [*self._former_names(path), path]
        rows = [row for name in names for row in self._files.get(name, ())]
        states = [
            (
                Version.load(row),
                row["changed"],
                self.of_write(row["path"], row["changed"], row["digest"]),
            )
            for row in sorted(rows, key=lambda row: row["changed"])
        ]
        states.append((now, at, last))
        if findings[0].check.also_change:
            return [_who_changed(states)] * len(findings)
        runner, memory = CheckRunner(), findings[0].memory
        # Old findings too, or the mark of an old line would be taken for that of an equal new one.
        present = runner.in_text(memory, path, now.text or "")

        def places_in(version: Version) -> set[tuple[int, int]]:
            absent = set(new_findings(present, version.marks(runner, memory, path) or []))
            return {(each.line, each.column) for each in present if each not in absent}

        authors: dict[tuple[int, int], str] = {}
        for version, at, author in states:
            appeared = places_in(version) - authors.keys()
            sources = self._copied_from(path, at, history) if appeared and author != THEIRS else []
            copied = {place for source in sources for place in places_in(source)}
            authors |= {place: THEIRS if place in copied else author for place in appeared}
        return [authors.get((each.line, each.column), last) for each in findings]

    def _former_names(self, path: str) -> list[str]:
        """The files that vanished in a call that also named this one, as they do in a move."""
        named = {name for call in self.calls if path in call.paths for name in call.paths}
        gone = [name for name in named - {path} if not file_type(f"{self._root}/{name}")]
        alike = [name for name in gone if name.rpartition("/")[2] == path.rpartition("/")[2]]
        return alike or gone

    def _copied_from(self, path: str, at: int, history: HeadHistory | None) -> list[Version]:
        """The file in each commit from which a command running at `at` may have taken it."""
        if not history or not any(
            (call.runs or call.moves) and call.start <= at <= call.latest for call in self.calls
        ):
            return []
        named = [c for row in self._sources if row["at"] <= at for c in row.get("commits", ())]
        readings = [(call.reflog_before, call.reflog_after) for call in self.calls if call.moves]
        own = {commit for pair in readings for commit in history.made_between(*pair)}
        commits = [
            commit
            for commit in dict.fromkeys(named)
            if commit.replace("_", "").isalnum() and commit not in own
        ]
        return [Version(blobs.get(path)) for blobs in read_checked_out(self._root, commits, [path])]


def _by_path(rows: "list[Row]") -> "dict[str, list[Row]]":
    files: dict[str, list[Row]] = {}
    for row in rows:
        if isinstance(row.get("path"), str) and isinstance(row.get("changed"), int):
            files.setdefault(row["path"], []).append(row)
    return files


def _claim(call: CallRecord, path: str, at: int, digest: str | None) -> int:
    """`digest` is that of the file after the write, or None where it does not matter."""
    if not call.start <= at <= call.latest or call.failed:
        return _NONE
    if path in call.paths and at <= call.end:
        # A person who refuses an edit often makes it by hand, and then types the next prompt.
        differs = digest is not None and call.paths[path] not in ("", digest)
        return _MAY_HAVE_RUN if call.interrupted and differs else _NAMED
    if not call.runs:
        return _NONE
    return _RAN if at <= call.end and call.state != "unanswered" else _MAY_HAVE_RUN


def _who_changed(states: list[tuple[Version, int, str]]) -> str:
    """For a check that asks for a companion: ours if any write of ours changed the content."""
    digests = [None, *(version.digest() for version, _, _ in states)]
    authors = {author for n, (_, _, author) in enumerate(states) if digests[n] != digests[n + 1]}
    return next((author for author in (OURS, UNSURE) if author in authors), THEIRS)
