"""What many sessions say of a store, and how a draft differs from it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil
from statistics import median

from attrs import frozen

from deltadictum_core.api.lint import is_hub
from deltadictum_eval.replay.player import Delivery, Played
from deltadictum_eval.replay.stores import Compiled


@frozen
class Spread:
    """Over sessions. `p90` is the least value that nine in ten do not exceed."""

    median: float
    p90: int
    total: int


@frozen
class Use:
    """A memory arrived in `fired_in` of `sessions`, most often by `clause` and at `place`."""

    id: str
    topic: str
    fired_in: int
    sessions: int
    tokens: int = 0
    clause: int | None = None
    place: str = ""


@frozen
class Keys:
    """Counts of key memories, one for each session that needs it. `others` is a median."""

    needed: int
    arrived: int
    before_first_edit: int
    others: float | None


@frozen
class Figures:
    tokens: Spread
    deliveries: Spread
    key_memories: Keys | None
    hubs: list[Use]
    never_fired: list[str]
    memories: list[Use]
    sessions: list[Played]


@frozen
class Difference:
    """In how many sessions the draft delivers a topic that the current store does not, and back."""

    topic: str
    gained: int
    lost: int


def figures_of(plays: Sequence[tuple[Played, Compiled]]) -> Figures:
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


def _uses(store: Compiled, sessions: list[Played]) -> list[Use]:
    fired_in = Counter(id for played in sessions for id in {it.id for it in played.deliveries})
    deliveries: dict[str, list[Delivery]] = defaultdict(list)
    for played in sessions:
        for delivery in played.deliveries:
            deliveries[delivery.id].append(delivery)
    return [
        Use(id, topic, fired_in[id], len(sessions), *_cause(deliveries[id]))
        if fired_in[id]
        else Use(id, topic, 0, len(sessions))
        for id, topic in store.topics.items()
    ]


def _cause(deliveries: list[Delivery]) -> tuple[int, int | None, str]:
    [(clause, _)] = Counter(it.clause for it in deliveries).most_common(1)
    [(place, _)] = Counter(it.place for it in deliveries if it.clause == clause).most_common(1)
    return sum(it.tokens for it in deliveries), clause, place


def _keys(sessions: list[Played]) -> Keys | None:
    keys = [key for played in sessions for key in played.key_memories]
    others = [key.others for key in keys if key.others is not None]
    in_time = sum(key.before_first_edit for key in keys)
    return (
        Keys(len(keys), len(others), in_time, median(others) if others else None) if keys else None
    )


def differences(current: Figures, draft: Figures) -> list[Difference]:
    gained: Counter[str] = Counter()
    lost: Counter[str] = Counter()
    for pair in zip(current.sessions, draft.sessions, strict=True):
        before, after = ({it.topic for it in played.deliveries} for played in pair)
        gained.update(after - before)
        lost.update(before - after)
    found = [Difference(topic, gained[topic], lost[topic]) for topic in gained | lost]
    return sorted(found, key=lambda it: (-it.gained - it.lost, it.topic))
