"""Memories that fire in too many sessions, the clause at fault, and a narrower one to try."""

from pathlib import Path

from attrs import frozen

from deltadictum_capture.health.narrowing import narrower_clauses
from deltadictum_capture.health.replay import Replay, session_count
from deltadictum_capture.health.usage import Usage, Use
from deltadictum_core.api.lint import fires_too_often, is_hub
from deltadictum_core.api.model import Memory, Trigger
from deltadictum_core.api.store import Snapshot


@frozen
class Hub:
    """`narrower` would have fired in `would_fire_in` of the `replayed` sessions still on disk.

    It is None where nothing known suggests one; `advice` is there either way.
    """

    id: str
    topic: str
    fired_in: int
    sessions: int
    clause: int
    trigger: Trigger
    narrower: Trigger | None
    advice: str
    would_fire_in: int
    replayed: int


def hubs(root: Path, snapshot: Snapshot, usage: Usage) -> list[Hub]:
    """The costliest first. Footprints are read only if there is a hub."""
    uses = [use for use in usage.costliest(None) if is_hub(use.fired_in, use.sessions)]
    if not uses:
        return []
    replay = Replay(root)
    return [_hub(snapshot.with_id(use.id)[0].memory, use, replay) for use in uses]


def _hub(memory: Memory, use: Use, replay: Replay) -> Hub:
    clause = next((n for n in use.by_clause if 0 <= n < len(memory.triggers)), 0)
    trigger, replayed = memory.triggers[clause], len(replay.sessions)
    fires = replay.fires(trigger)
    narrower, advice = None, "make it more specific, with another field"
    fewest = session_count(fires)
    for idea, reason in narrower_clauses(memory, trigger, fires, replayed):
        would_fire = session_count(replay.fires(idea))
        if idea != trigger and (would_fire < fewest or narrower is None):
            narrower, advice, fewest = idea, reason, would_fire
            if not fires_too_often(fewest, replayed):
                break
    found = (use.id, use.topic, use.fired_in, use.sessions, clause, trigger)
    return Hub(*found, narrower, advice, fewest, replayed)
