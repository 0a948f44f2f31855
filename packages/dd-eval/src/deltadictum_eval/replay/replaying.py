"""Playing every recording against the current store, and against a draft."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from attrs import frozen

from deltadictum_core.api.model import Problem, Settings, load_settings
from deltadictum_core.api.output import project_root
from deltadictum_core.api.store import Store
from deltadictum_core.api.system import DDError
from deltadictum_eval.replay.figures import Difference, Figures, differences, figures_of
from deltadictum_eval.replay.player import play
from deltadictum_eval.replay.recording import Recording
from deltadictum_eval.replay.stores import Compiled, compile_memories, read_draft
from deltadictum_eval.suite.model import Project


@frozen
class Replay:
    """`skipped` names what was wrong with the memory files that could not be used."""

    current: Figures
    draft: Figures | None
    differences: list[Difference]
    skipped: list[Problem]


def replay(recordings: Iterable[Recording], root: Path | None, drafts: Path | None) -> Replay:
    """Where there is no current store, a draft takes its place."""
    problems: list[Problem] = []
    settings = load_settings(root) if root else Settings()
    draft = compile_memories(read_draft(drafts, problems), root, settings) if drafts else None

    @cache
    def store_of(project: Project | None) -> Compiled:
        if project:
            return compile_memories(project.memories, None, Settings())
        if draft and not root:
            return draft
        snapshot = Store(root or project_root()).load()
        problems.extend(it for it in snapshot.problems if it.severity == "error")
        return compile_memories((entry.memory for entry in snapshot.entries), root, settings)

    current, drafted = [], []
    for recording in filter(lambda it: it.events, recordings):
        store = store_of(recording.project)
        current.append((play(recording, store), store))
        if draft and (root or recording.project):
            drafted.append((play(recording, draft), draft))
    if not current:
        raise DDError(
            "Found no prompt or tool call to replay: name Claude Code transcripts, a trial's "
            "results, footprints or command lists."
        )
    before = figures_of(current)
    if len(drafted) < len(current):
        return Replay(before, None, [], problems)
    after = figures_of(drafted)
    return Replay(before, after, differences(before, after), problems)
