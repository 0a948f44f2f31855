"""Judging files as they stand, with no earlier version to excuse anything."""

from collections.abc import Callable, Iterable

from deltadictum_core.checks.changes import in_order
from deltadictum_core.checks.judge import Finding, Judge
from deltadictum_core.checks.scope import checks_by_path
from deltadictum_core.checks.versions import Version
from deltadictum_core.index.reader import Index, Note
from deltadictum_core.limits import JUDGED_FILE_BYTES
from deltadictum_core.machine.paths import read_inside
from deltadictum_core.machine.system import LINK, file_type


def read_judged(root: str, path: str) -> bytes | None:
    """None for a link too: its target is judged under its own name."""
    if file_type(f"{root}/{path}") == LINK:
        return None
    return read_inside(root, path, JUDGED_FILE_BYTES)


def judge_files(
    index: Index,
    paths: Iterable[str],
    judge: Judge,
    track: Callable[[list[str]], Iterable[str]] = iter,
) -> list[Finding]:
    """Every finding, old or new. An `also_change` check is about a change, and so has none."""
    judged, findings = checks_by_path(index, list(paths)), []
    for path in track(list(judged)):
        if notes := [note for note in judged[path] if note.check and not note.check.also_change]:
            findings += _judge_file(Version(read_judged(index.root, path)), path, notes, judge)
    return in_order(findings)


def _judge_file(file: Version, path: str, notes: list[Note], judge: Judge) -> list[Finding]:
    if file.skipped:
        judge.skipped[path] = file.skipped
    if file.text is None:
        return []
    return [finding for note in notes for finding in judge.in_text(note, path, file.text)]
