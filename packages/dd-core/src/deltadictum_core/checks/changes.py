"""The findings that a change to many files introduced: a turn's, a commit's or a branch's."""

from deltadictum_core.checks.ignores import ignored_topics
from deltadictum_core.checks.judge import Finding, Judge
from deltadictum_core.checks.scope import checks_by_path
from deltadictum_core.checks.versions import Version, new_findings
from deltadictum_core.index.reader import Index, Note
from deltadictum_core.matching.globs import comparable, covers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable


class ChangeSet:
    """Files that may have changed, and how to see them before and after."""

    def __init__(self, paths: list[str]) -> None:
        self.paths = paths

    def prepare(self, paths: list[str]) -> None:
        """Told which files `current` will be asked for, to fetch them all at once."""

    def current(self, path: str) -> bytes | None:
        """The file as it is now; None if it is gone."""
        raise NotImplementedError

    def earlier(self, paths: list[str]) -> dict[str, list[Version]]:
        """For each path, the versions whose findings are old. The first is where it started."""
        raise NotImplementedError

    def changed_before(self) -> list[str]:
        """Files changed earlier on the same branch, which satisfy an `also_change` too."""
        return []


class _Suspect:
    """A file that has findings, or that an `also_change` check watches."""

    def __init__(self, path: str, now: Version, notes: list[Note], judge: Judge) -> None:
        self.path, self.now, self.notes = path, now, notes
        self.watchers = [note for note in notes if note.check and note.check.also_change]
        self.findings = [
            found
            for note in notes
            if now.text is not None and note not in self.watchers
            if (found := judge.in_text(note, path, now.text))
        ]
        if now.skipped and any(note.check and note.check.pattern for note in notes):
            judge.skipped[path] = now.skipped


def judge_changes(
    index: Index,
    changes: ChangeSet,
    judge: Judge,
    track: "Callable[[list[str]], Iterable[str]]" = iter,
) -> list[Finding]:
    """The new findings, in the order of paths and lines. `track` can show progress."""
    judged = checks_by_path(index, changes.paths)
    changes.prepare(list(judged))
    suspects = []
    for path in track(list(judged)):
        suspect = _Suspect(path, Version(changes.current(path)), judged[path], judge)
        if suspect.findings or suspect.watchers or not suspect.now.exists:
            suspects.append(suspect)
    if not any(suspect.findings or suspect.watchers for suspect in suspects):
        return []
    earlier = changes.earlier([suspect.path for suspect in suspects])
    origins = _origins(suspects, earlier)
    findings, lonely = [], []
    for suspect in suspects:
        origin = origins.get(suspect.path, suspect)
        findings += _introduced(suspect, origin.notes, earlier.get(origin.path, []), judge)
        lonely += _watched_changes(suspect, earlier.get(suspect.path, []), judge)
    if lonely := _without_companion(index, changes.paths, lonely):
        findings += _without_companion(index, changes.changed_before(), lonely)
    return in_order(findings)


def in_order(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (finding.path, finding.line, finding.column))


def _existed(versions: list[Version]) -> bool:
    return any(version.exists for version in versions)


def _origins(suspects: list[_Suspect], earlier: dict[str, list[Version]]) -> dict[str, _Suspect]:
    """For each new file with findings, the vanished one that it was renamed from."""
    existed = {path for path, versions in earlier.items() if _existed(versions)}
    new = {s.path: s.now for s in suspects if s.findings and s.path not in existed}
    gone = {s.path: s for s in suspects if not s.now.exists and s.path in existed}
    if not (new and gone):
        return {}
    from deltadictum_core.checks.renames import pair_renames

    pairs = pair_renames(new, {path: earlier[path] for path in gone})
    return {path: gone[origin] for path, origin in pairs.items()}


def _introduced(
    suspect: _Suspect, judged_then: list[Note], versions: list[Version], judge: Judge
) -> list[Finding]:
    introduced = []
    for findings in suspect.findings:
        note, new = findings[0].note, findings
        for version in versions if note in judged_then else ():
            old = version.marks(judge, note, suspect.path)
            # Each version excuses by itself: a finding that two of them share is still one.
            unexcused = set() if old is None else set(new_findings(findings, old))
            new = [finding for finding in new if finding in unexcused]
        if not (_existed(versions) and judge.failed_on(note, suspect.path)):
            introduced += new
    return introduced


def _watched_changes(suspect: _Suspect, versions: list[Version], judge: Judge) -> list[Finding]:
    """A finding for each `also_change` check whose subject changed, companion or not."""
    path, now, before = suspect.path, suspect.now, versions or [Version(None)]
    if not suspect.watchers or any(version.digest() == now.digest() for version in before):
        return []
    first_line = (now.text or "").partition("\n")[0]
    findings = []
    for note in suspect.watchers:
        if note.check is None or note.topic in ignored_topics(first_line):
            continue
        marks = sorted(now.marks(judge, note, path) or [])
        old = [version.marks(judge, note, path) for version in before]
        if not note.check.pattern or all(m is not None and sorted(m) != marks for m in old):
            findings.append(Finding(note, note.check, path))
            findings[-1].source = first_line
    return findings


def _without_companion(index: Index, changed: list[str], lonely: list[Finding]) -> list[Finding]:
    paths = [comparable(path, index.fold_case) for path in changed]
    rules = {finding.rule for finding in lonely}
    met = {rule for rule in rules if any(covers(rule.also_change, path) for path in paths)}
    return [finding for finding in lonely if finding.rule not in met]
