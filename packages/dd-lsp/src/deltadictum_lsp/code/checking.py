"""Core's check engine, applied to a file that is open in an editor."""

from functools import cached_property

from attrs import frozen

from deltadictum_core.api import git, system
from deltadictum_core.api.changes import WorkTreeChanges, judge_changes
from deltadictum_core.api.checks import CheckRunner, Finding, Version
from deltadictum_core.api.index import CompiledMemory
from deltadictum_lsp.workspace.project import OpenProject


@frozen
class BufferFindings:
    """`unchecked` holds the memories whose pattern ran out of time; `skipped` says why none ran."""

    new: list[Finding]
    old: list[Finding]
    unchecked: list[CompiledMemory]
    skipped: str


class _Unsaved(WorkTreeChanges):
    """One buffer against HEAD. It asks git once, and keeps what was found in the old text."""

    def __init__(self, root: str, path: str, commits: list[str]) -> None:
        super().__init__(root, [path], commits)
        self.data = b""
        self._earlier = super().earlier(self.paths)
        if commits and not any(version.exists for version in self._earlier[path]):
            # It may be one of the deleted files under a new name.
            gone = git.changed_between(root, "--diff-filter=D", commits[0], "--")
            self.paths += gone
            self._earlier |= super().earlier(gone)

    def current(self, path: str) -> bytes | None:
        return self.data if path == self.paths[0] else None

    def earlier(self, paths: list[str]) -> dict[str, list[Version]]:
        return self._earlier

    def changed_before(self) -> list[str]:
        return []


class _Saved(WorkTreeChanges):
    """A file on disk, for which any change of the work tree or the branch is a companion."""

    def changed_before(self) -> list[str]:
        _, changed = git.work_tree_status(self.root) or ("", [])
        return changed + super().changed_before()


class _RecordingRunner(CheckRunner):
    """Keeps every finding in the buffer, since `judge_changes` returns only the new ones."""

    __slots__ = ("_slow", "found")

    def __init__(self, slow: list[CompiledMemory]) -> None:
        # A hook's limit, without the thread that a hook starts for each search of a long text.
        super().__init__(per_text=True)
        self._slow = slow
        self.found: dict[CompiledMemory, list[Finding]] = {}

    def in_text(self, memory: CompiledMemory, path: str, text: str) -> list[Finding]:
        findings = [] if memory in self._slow else super().in_text(memory, path, text)
        self.found.setdefault(memory, findings)  # The buffer is judged before its old versions.
        return findings


class FileChecker:
    """Judges one file for as long as its project's generation lasts."""

    def __init__(self, project: OpenProject, path: str) -> None:
        self._project, self._root, self._path = project, project.root.as_posix(), path
        self._index = project.memories.index
        self._checks = self._index.checks_on(path)
        # A pattern that ran out of time is not tried again at every keystroke.
        self._slow: list[CompiledMemory] = []
        self._saved_state = ("", -1)
        self._companions: list[Finding] = []

    @cached_property
    def _changes(self) -> _Unsaved:
        return _Unsaved(self._root, self._path, self._project.commits())

    def content(self, data: bytes) -> BufferFindings:
        """What the content checks say of the unsaved text."""
        if not self._checks:
            return BufferFindings([], [], [], "")
        self._changes.data, runner = data, _RecordingRunner(self._slow)
        introduced = judge_changes(self._index, self._changes, runner)
        new = [finding for finding in introduced if not finding.check.companions]
        self._slow += {memory for memory, _ in runner.timed_out}
        seen, known = (f for found in runner.found.values() for f in found), set(new)
        old = [finding for finding in seen if finding not in known and not finding.check.companions]
        return BufferFindings(new, old, self._slow, runner.skipped.get(self._path, ""))

    def missing_companions(self, *, afresh: bool = False) -> list[Finding]:
        """The `also_change` findings of the file as it was last saved."""
        if not any(memory.check and memory.check.companions for memory in self._checks):
            return []
        state = (system.stamp(f"{self._root}/{self._path}"), self._project.saves)
        if afresh or state != self._saved_state:
            self._saved_state, self._companions = state, self._judge_saved()
        return self._companions

    def _judge_saved(self) -> list[Finding]:
        if git.top_level(self._root) is None:
            return []
        changes = _Saved(self._root, [self._path], self._project.commits())
        findings = judge_changes(self._index, changes, _RecordingRunner(self._slow))
        return [finding for finding in findings if finding.check.companions]
