"""Playing every session against the current store and a draft, and the figures for each."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from math import ceil
from pathlib import Path
from statistics import median

from attrs import frozen

from deltadictum_core.api.adopting import POINTER, text_at_start
from deltadictum_core.api.delivery import estimate_tokens
from deltadictum_core.api.lint import is_hub
from deltadictum_core.api.model import Memory, Problem, Settings, load_settings
from deltadictum_core.api.output import project_root
from deltadictum_core.api.sources import PROJECT, CombinedStore
from deltadictum_core.api.store import Snapshot
from deltadictum_core.api.system import DDError
from deltadictum_eval.inline import text_to_add
from deltadictum_eval.replay.player import (
    CompiledStore,
    Delivery,
    PlayedSession,
    compile_memories,
    play,
    read_draft,
)
from deltadictum_eval.replay.recording import SessionToReplay
from deltadictum_eval.suite.model import GuideText, Project


@frozen
class Spread:
    """Over sessions. `p90` is the least value that nine in ten do not exceed."""

    median: float
    p90: int
    total: int


@frozen
class MemoryUse:
    """A memory arrived in `fired_in` of `sessions`, most often by `clause` and at `place`."""

    id: str
    topic: str
    fired_in: int
    sessions: int
    tokens: int = 0
    clause: int | None = None
    place: str = ""


@frozen
class KeyMemoryCounts:
    """Counts of key memories, one for each session that needs it. `others` is a median."""

    needed: int
    arrived: int
    before_first_edit: int
    others: float | None


@frozen
class Figures:
    tokens: Spread
    deliveries: Spread
    key_memories: KeyMemoryCounts | None
    hubs: list[MemoryUse]
    never_fired: list[str]
    memories: list[MemoryUse]
    sessions: list[PlayedSession]


@frozen
class DraftDifference:
    """In how many sessions the draft delivers a topic that the current store does not, and back."""

    topic: str
    gained: int
    lost: int


def figures_of(plays: Sequence[tuple[PlayedSession, CompiledStore]]) -> Figures:
    sessions = [played for played, _ in plays]
    by_store = defaultdict(list)
    for played, store in plays:
        by_store[store].append(played)
    uses = [use for store, played in by_store.items() for use in _uses(store, played)]
    uses.sort(key=lambda use: (-use.fired_in, -use.tokens, use.topic))
    return Figures(
        tokens=_spread([played.tokens for played in sessions]),
        deliveries=_spread([len(played.deliveries) for played in sessions]),
        key_memories=_keys(sessions),
        hubs=[use for use in uses if is_hub(use.fired_in, use.sessions)],
        never_fired=[use.topic for use in uses if not use.fired_in],
        memories=[use for use in uses if use.fired_in],
        sessions=sessions,
    )


def _spread(values: list[int]) -> Spread:
    return Spread(median(values), sorted(values)[ceil(len(values) * 9 / 10) - 1], sum(values))


def _uses(store: CompiledStore, sessions: list[PlayedSession]) -> list[MemoryUse]:
    fired_in = Counter(id for played in sessions for id in {it.id for it in played.deliveries})
    deliveries: dict[str, list[Delivery]] = defaultdict(list)
    for played in sessions:
        for delivery in played.deliveries:
            deliveries[delivery.id].append(delivery)
    return [
        MemoryUse(id, topic, fired_in[id], len(sessions), *_cause(deliveries[id]))
        if fired_in[id]
        else MemoryUse(id, topic, 0, len(sessions))
        for id, topic in store.topics.items()
    ]


def _cause(deliveries: list[Delivery]) -> tuple[int, int | None, str]:
    [(clause, _)] = Counter(it.clause for it in deliveries).most_common(1)
    [(place, _)] = Counter(it.place for it in deliveries if it.clause == clause).most_common(1)
    return sum(it.tokens for it in deliveries), clause, place


def _keys(sessions: list[PlayedSession]) -> KeyMemoryCounts | None:
    keys = [key for played in sessions for key in played.key_memories]
    others = [key.others for key in keys if key.others is not None]
    in_time = sum(key.before_first_edit for key in keys)
    return (
        KeyMemoryCounts(len(keys), len(others), in_time, median(others) if others else None)
        if keys
        else None
    )


def differences(current: Figures, draft: Figures) -> list[DraftDifference]:
    gained: Counter[str] = Counter()
    lost: Counter[str] = Counter()
    for pair in zip(current.sessions, draft.sessions, strict=True):
        before, after = ({it.topic for it in played.deliveries} for played in pair)
        gained.update(after - before)
        lost.update(before - after)
    found = [DraftDifference(topic, gained[topic], lost[topic]) for topic in gained | lost]
    return sorted(found, key=lambda it: (-it.gained - it.lost, it.topic))


@frozen
class ContextTokens:
    """What one way of keeping the knowledge costs a session: at its start, and in all."""

    at_start: Spread
    total: Spread


def _context(starts: list[int], delivered: list[int]) -> ContextTokens:
    totals = [start + rest for start, rest in zip(starts, delivered, strict=True)]
    return ContextTokens(_spread(starts), _spread(totals))


@frozen
class ReplayResult:
    """`skipped` names what was wrong with the memory files that could not be used.

    `context` compares the conditions `inline` and `dd`, for the current store.
    """

    current: Figures
    context: dict[str, ContextTokens]
    draft: Figures | None
    differences: list[DraftDifference]
    skipped: list[Problem]


def replay(
    recordings: Iterable[SessionToReplay],
    root: Path | None,
    drafts: Path | None,
    adopted: Project | None = None,
) -> ReplayResult:
    """A project with its guide `adopted` takes the place of the current store.

    So does a draft, where there is no current store.
    """
    problems: list[Problem] = []
    settings = load_settings(root) if root else Settings()
    in_draft = read_draft(drafts, problems) if drafts else ()
    today = CombinedStore(root, personal=False).load() if root else Snapshot(())
    draft = compile_memories(in_draft, root, settings, today.entries) if drafts else None

    @cache
    def memories_of(project: Project | None) -> Sequence[Memory]:
        if project:
            return project.memories
        if draft and not root:
            return in_draft
        snapshot = today if root else CombinedStore(project_root(), personal=False).load()
        problems.extend(it for it in snapshot.problems if it.severity == "error")
        return [entry.memory for entry in snapshot.entries if entry.source == PROJECT]

    @cache
    def store_of(project: Project | None) -> CompiledStore:
        if project and project is not adopted:
            return compile_memories(project.memories, None, Settings())
        return compile_memories(memories_of(project), root, settings, today.entries)

    @cache
    def tokens_at_start(project: Project | None) -> tuple[int, int]:
        """With all the knowledge in the guide, and with DD."""
        now = text_at_start(root) if root and not project else ""
        text = (project and project.at_start) or GuideText(now, now)
        others = [it.memory for it in today.live if it.source != PROJECT and project is adopted]
        added = text_to_add(text.whole, [*memories_of(project), *others])
        return estimate_tokens(text.whole.replace(POINTER, "") + added), estimate_tokens(
            text.slimmed
        )

    current, drafted, starts = [], [], []
    for recording in filter(lambda it: it.events, recordings):
        project = recording.project or adopted
        store = store_of(project)
        starts.append(tokens_at_start(project))
        current.append((play(recording, store), store))
        if draft and (root or project):
            drafted.append((play(recording, draft), draft))
    if not current:
        raise DDError(
            "Found no prompt or tool call to replay: name Claude Code transcripts, a trial's "
            "results, footprints or command lists."
        )
    before = figures_of(current)
    context = {
        "inline": _context([inline for inline, _ in starts], [0] * len(starts)),
        "dd": _context([dd for _, dd in starts], [played.tokens for played in before.sessions]),
    }
    if len(drafted) < len(current):
        return ReplayResult(before, context, None, [], problems)
    after = figures_of(drafted)
    return ReplayResult(before, context, after, differences(before, after), problems)
