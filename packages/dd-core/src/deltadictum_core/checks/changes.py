"""Running checks on many files: those that a turn, commit or branch changed, or a whole tree."""

from deltadictum_core.checks.companions import ChangedFiles, wanted_companions
from deltadictum_core.checks.runner import CheckRunner, Finding, ignored_topics
from deltadictum_core.checks.versions import Version, new_findings, similarity
from deltadictum_core.index.reader import FILE_CHECKS, CompiledMemory, Index
from deltadictum_core.limits import JUDGED_FILE_BYTES
from deltadictum_core.machine.paths import read_inside
from deltadictum_core.machine.system import LINK, file_type
from deltadictum_core.matching.globs import comparable, covers
from deltadictum_core.matching.matcher import on_branch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

# Below this many files, reading every check from the index costs more than it saves.
_MANY = 100
_LEAST_SIMILARITY = 0.5
# Bounds the work for each new file, so that renaming a folder of thousands stays linear.
_MOST_CANDIDATES = 50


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


class _FileUnderCheck:
    """A file as it is now, with its findings and the `also_change` checks that watch it."""

    def __init__(
        self, path: str, now: Version, memories: list[CompiledMemory], runner: CheckRunner
    ) -> None:
        self.path, self.now, self.memories = path, now, memories
        self.watchers = [memory for memory in memories if memory.check and memory.check.companions]
        if now.text is not None:
            runner.screen(memories, path, now.text)
        self.findings = [
            found
            for memory in memories
            if now.text is not None and memory not in self.watchers
            if (found := runner.in_text(memory, path, now.text))
        ]
        if now.skipped and any(m.check and (m.check.pattern or m.check.syntax) for m in memories):
            runner.skipped[path] = now.skipped


def judge_changes(
    index: Index,
    changes: ChangeSet,
    runner: CheckRunner,
    track: "Callable[[list[str]], Iterable[str]]" = iter,
) -> list[Finding]:
    """The new findings, in the order of paths and lines. `track` can show progress."""
    judged = _on_this_branch(index, checks_by_path(index, changes.paths))
    changes.prepare(list(judged))
    files = []
    for path in track(list(judged)):
        file = _FileUnderCheck(path, Version(changes.current(path)), judged[path], runner)
        if file.findings or file.watchers or not file.now.exists:
            files.append(file)
    if not any(file.findings or file.watchers for file in files):
        return []
    earlier = changes.earlier([file.path for file in files])
    origins = _origins(files, earlier)
    findings, unmet = [], []
    for file in files:
        origin = origins.get(file.path, file)
        findings += _introduced(file, origin.memories, earlier.get(origin.path, []), runner)
        watched = _watched_changes(file, earlier.get(file.path, []), runner)
        unmet += [
            each for each in watched if origin is file or not _only_moved(index, each, origin)
        ]
    if unmet := _without_companion(index, changes.paths, unmet):
        findings += _without_companion(index, changes.paths + changes.changed_before(), unmet)
    return in_order(findings)


def read_judged(root: str, path: str) -> bytes | None:
    """A file's bytes. A link gives None, since its target is judged under its own name."""
    if file_type(f"{root}/{path}") == LINK:
        return None
    return read_inside(root, path, JUDGED_FILE_BYTES)


def judge_files(
    index: Index,
    paths: "Iterable[str]",
    runner: CheckRunner,
    track: "Callable[[list[str]], Iterable[str]]" = iter,
) -> list[Finding]:
    """Every finding, old or new. An `also_change` check is about a change, and so has none."""
    judged, findings = _on_this_branch(index, checks_by_path(index, list(paths))), []
    for path in track(list(judged)):
        if memories := [each for each in judged[path] if each.check and not each.check.companions]:
            file = _FileUnderCheck(path, Version(read_judged(index.root, path)), memories, runner)
            findings += [finding for found in file.findings for finding in found]
    return in_order(findings)


def _on_this_branch(
    index: Index, judged: dict[str, list[CompiledMemory]]
) -> dict[str, list[CompiledMemory]]:
    memories = {memory for each in judged.values() for memory in each}
    limited = {m: m.check.branches for m in memories if m.check and m.check.branches}
    if not (limited and index.root):
        return judged
    from deltadictum_core.machine.branch import current_branch

    branch = current_branch(index.root)
    silent = {memory for memory, globs in limited.items() if not on_branch(globs, branch)}
    kept = {path: [each for each in judged[path] if each not in silent] for path in judged}
    return {path: memories for path, memories in kept.items() if memories}


def in_order(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (finding.path, finding.line, finding.column))


def _origins(
    files: list[_FileUnderCheck], earlier: dict[str, list[Version]]
) -> dict[str, _FileUnderCheck]:
    """For each new file with findings, the vanished one that it was renamed from."""
    existed = {path for path, versions in earlier.items() if any(old.exists for old in versions)}
    new = {s.path: s.now for s in files if (s.findings or s.watchers) and s.path not in existed}
    gone = {s.path: s for s in files if not s.now.exists and s.path in existed}
    if not (new and gone):
        return {}

    pairs = pair_renames(new, {path: earlier[path] for path in gone})
    return {path: gone[origin] for path, origin in pairs.items()}


def _introduced(
    file: _FileUnderCheck,
    judged_then: list[CompiledMemory],
    versions: list[Version],
    runner: CheckRunner,
) -> list[Finding]:
    introduced = []
    for findings in file.findings:
        memory, new = findings[0].memory, findings
        for version in versions if memory in judged_then else ():
            old = version.marks(runner, memory, file.path)
            # Each version excuses by itself: a finding that two of them share is still one.
            unexcused = set() if old is None else set(new_findings(findings, old))
            new = [finding for finding in new if finding in unexcused]
        if not (any(old.exists for old in versions) and runner.failed_on(memory, file.path)):
            introduced += new
    return introduced


def _watched_changes(
    file: _FileUnderCheck, versions: list[Version], runner: CheckRunner
) -> list[Finding]:
    """A finding for each `also_change` check whose subject changed, companion or not."""
    path, now, before = file.path, file.now, versions or [Version(None)]
    if not file.watchers or any(version.digest() == now.digest() for version in before):
        return []
    first_line = (now.text or "").partition("\n")[0]
    findings = []
    for memory in file.watchers:
        if memory.check is None or memory.topic in ignored_topics(first_line):
            continue
        if memory.check.new_files and (not now.exists or any(old.exists for old in before)):
            continue
        marks = sorted(now.marks(runner, memory, path) or [])
        old = [version.marks(runner, memory, path) for version in before]
        if not memory.check.pattern or all(m is not None and sorted(m) != marks for m in old):
            findings.append(Finding(memory, memory.check, path))
            findings[-1].source = first_line
    return findings


def _only_moved(index: Index, finding: Finding, origin: _FileUnderCheck) -> bool:
    """Whether a file that seems new to `new_files` had the same companions under its old name."""
    check, paths = finding.check, (finding.path, origin.path)
    now, then = [wanted_companions(check, comparable(path, index.fold_case)) for path in paths]
    return check.new_files and finding.memory in origin.memories and now == then


def _without_companion(index: Index, paths: list[str], unmet: list[Finding]) -> list[Finding]:
    """The findings that still lack a companion, each naming it where its message cannot."""
    changed = ChangedFiles([comparable(path, index.fold_case) for path in paths] if unmet else [])
    left = []
    for finding in unmet:
        check = finding.check
        wanted = wanted_companions(check, comparable(finding.path, index.fold_case))
        if missing := changed.lacking(wanted):
            left.append(finding)
            if check.named_paths or len(wanted) > 1:
                finding.detail = f"Not changed: {', '.join(map(' or '.join, missing))}."
    return left


def checks_by_path(index: Index, paths: list[str]) -> dict[str, list[CompiledMemory]]:
    """`Index.checks_on` for each path that has a check.

    Only a glob's last name that is not `**` can tell two files of one folder apart. So files
    that fit the same of those names share one answer.
    """
    if len(paths) < _MANY:
        return {path: memories for path in paths if (memories := index.checks_on(path))}
    checks = [memory.check for memory in index.checks(FILE_CHECKS) if memory.check]
    globs = [glob.split("/") for check in checks for glob in (*check.paths, *check.not_paths)]
    endings = {next((name for name in reversed(names) if name != "**"), "") for names in globs}
    wild = [ending for ending in endings if "*" in ending or "?" in ending]
    answers: dict[tuple[str, ...], list[CompiledMemory]] = {}
    judged = {}
    for path in paths:
        folder, _, name = path.rpartition("/")
        name = comparable(name, index.fold_case)
        key = (
            folder,
            name if name in endings else "",
            *[end for end in wild if covers([end], name)],
        )
        if key not in answers:
            answers[key] = index.checks_on(path)
        if answers[key]:
            judged[path] = answers[key]
    return judged


def pair_renames(new: dict[str, Version], gone: dict[str, list[Version]]) -> dict[str, str]:
    """Map each new file to the vanished one that it was renamed from.

    Git cannot say, since it has not seen untracked files. The most similar pairs go first, so that
    a near copy does not take the place of the real one.
    """
    holders: dict[int | str, list[str]] = {}
    for path, versions in gone.items():
        for trait in {trait for version in versions for trait in _traits(path, version)}:
            holders.setdefault(trait, []).append(path)
    likest = sorted(
        (-_likeness(now, gone[old]), _name(old) != _name(path), path, old)
        for path, now in new.items()
        for old in _candidates([holders.get(trait, []) for trait in _traits(path, now)])
    )
    pairs: dict[str, str] = {}
    taken = set()
    for likeness, _, path, old in likest:
        if -likeness >= _LEAST_SIMILARITY and path not in pairs and old not in taken:
            pairs[path] = old
            taken.add(old)
    return pairs | _identical_pairs(
        {path: now for path, now in new.items() if path not in pairs},
        {path: versions for path, versions in gone.items() if path not in taken},
    )


def _identical_pairs(new: dict[str, Version], gone: dict[str, list[Version]]) -> dict[str, str]:
    """Equal files pair off in any order, however many more there are than candidates."""
    by_digest: dict[str, list[str]] = {}
    for path, versions in gone.items():
        by_digest.setdefault(versions[0].digest(), []).append(path)
    return {path: same.pop() for path, now in new.items() if (same := by_digest.get(now.digest()))}


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _traits(path: str, version: Version) -> list[int | str]:
    return [version.digest(), _name(path), *version.sketch()]


def _candidates(sharers: list[list[str]]) -> set[str]:
    """The files that share the rarest traits."""
    found: set[str] = set()
    for paths in sorted(sharers, key=len):
        if found and len(found) + len(paths) > _MOST_CANDIDATES:
            break
        found.update(paths[:_MOST_CANDIDATES])
    return found


def _likeness(now: Version, versions: list[Version]) -> float:
    """The best similarity. Equal content scores 2, since a near copy can score 1."""
    return max(2 if old.digest() == now.digest() else similarity(now, old) for old in versions)
