"""Memories that fire in too many sessions, the trigger at fault, and a narrower one to try."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from attrs import evolve, frozen

from deltadictum_capture.health.replay import Fires, Replay, session_count
from deltadictum_capture.health.usage import Usage, UseCounts
from deltadictum_core.api.events import CHANGES
from deltadictum_core.api.index import KINDS_WITH, GlobSet, words
from deltadictum_core.api.lint import Renames, fires_too_often, is_hub
from deltadictum_core.api.model import Memory, Trigger
from deltadictum_core.api.store import Snapshot, command_words

_IDENTIFIER = re.compile(r"(?<![\w/.-])(?:[A-Za-z]\w*_\w+|[A-Za-z][a-z]+[A-Z]\w*)(?![\w/]|\.\w)")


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
    """The hubs, the costliest first. Footprints are read only if there is one."""
    uses = [use for use in usage.costliest(None) if is_hub(use.fired_in, use.sessions)]
    if not uses:
        return []
    replay = Replay(root)
    return [_hub(root, snapshot.with_id(use.id)[0].memory, use, replay) for use in uses]


def _hub(root: Path, memory: Memory, use: UseCounts, replay: Replay) -> Hub:
    clause = next((n for n in use.by_clause if 0 <= n < len(memory.triggers)), 0)
    trigger, replayed = memory.triggers[clause], len(replay.sessions)
    fires = replay.fires(trigger)
    narrower, advice = None, "make it more specific, with another field"
    fewest = session_count(fires)
    for idea, reason in _narrower_triggers(root, memory, trigger, fires, replayed):
        would_fire = session_count(replay.fires(idea))
        if idea != trigger and (would_fire < fewest or narrower is None):
            narrower, advice, fewest = idea, reason, would_fire
            if not fires_too_often(fewest, replayed):
                break
    found = (use.id, use.topic, use.fired_in, use.sessions, clause, trigger)
    return Hub(*found, narrower, advice, fewest, replayed)


def _narrower_triggers(
    root: Path, memory: Memory, trigger: Trigger, fires: Fires, replayed: int
) -> Iterator[tuple[Trigger, str]]:
    """Narrower triggers with their advice: first from the memory's text, then from its use."""
    changes = tuple(kind for kind in trigger.on if kind in CHANGES)
    if set(trigger.on) & set(KINDS_WITH["paths"]) and (cited := _cited(root, memory, trigger)):
        if (near := _beside(cited)) and all(GlobSet(trigger.paths).covers(p) for p in near):
            yield evolve(trigger, paths=near), "keep to the folders of its evidence"
        yield evolve(trigger, paths=cited), "keep to the files of its evidence"
    on = tuple(kind for kind in trigger.on if kind in KINDS_WITH["symbols"])
    named = tuple(dict.fromkeys(_IDENTIFIER.findall(f"{memory.title} {memory.body}")))[:3]
    if on and named and not trigger.symbols:
        yield evolve(trigger, on=on, symbols=named), "fire only where its subject is named"
    if changes and changes != trigger.on:
        yield evolve(trigger, on=changes), "fire when its files change, not when they are read"
    if phrases := tuple(each for each in trigger.keywords if len(words(each)) > 1):
        yield evolve(trigger, keywords=phrases), "drop the keywords of one word"
    if longer := _longer_commands(memory, trigger, fires):
        yield evolve(trigger, commands=longer), "name the subcommand that it is about"
    yield from _without_busy_files(root, trigger, fires, replayed)


def _still_there(root: Path, paths: Iterable[str | None]) -> list[str]:
    """A trigger narrowed to files that are gone would look best of all, by never firing."""
    return list(filter(Renames(root).exists, sorted({path for path in paths if path})))


def _cited(root: Path, memory: Memory, trigger: Trigger) -> tuple[str, ...]:
    globs, left_out = GlobSet(trigger.paths or ("**",)), GlobSet(trigger.not_paths)
    cited = _still_there(root, (item.path for item in memory.evidence))
    return tuple(path for path in cited if globs.covers(path) and not left_out.covers(path))


def _beside(files: tuple[str, ...]) -> tuple[str, ...]:
    globs = (posixpath.join(posixpath.dirname(f), f"*{posixpath.splitext(f)[1]}") for f in files)
    return tuple(dict.fromkeys(globs))


def _longer_commands(memory: Memory, trigger: Trigger, fires: Fires) -> tuple[str, ...]:
    """Each command with a next word that the memory uses, as it was run or as it is written."""
    text, found = f"{memory.title} {memory.body}", []
    for entry in trigger.commands:
        start = command_words(entry)
        lines = [line for e, _ in fires for line in e.commands if line[: len(start)] == start]
        seen = {word for line in lines for word in line[len(start) : len(start) + 1]}
        said = re.findall(rf"`{re.escape(entry)} ([\w:.-]+)", text)
        said += sorted(seen & set(re.findall(r"[\w:-]*\w", text)))
        found += [f"{entry} {word}" for word in dict.fromkeys(said)] or [entry]
    return tuple(found)


def _without_busy_files(
    root: Path, trigger: Trigger, fires: Fires, replayed: int
) -> Iterator[tuple[Trigger, str]]:
    by_path: defaultdict[str, set[str]] = defaultdict(set)
    for event, sessions in fires:
        if event.path:
            by_path[event.path] |= sessions
    paths = sorted(by_path, key=lambda path: -len(by_path[path]))
    busy = tuple(path for path in paths[:5] if fires_too_often(len(by_path[path]), replayed))
    if busy and not set(trigger.paths or ("**",)) <= set(busy):
        reason = "leave out the files that most sessions touch"
        yield evolve(trigger, not_paths=trigger.not_paths + busy), reason
    elif changed := _still_there(root, (e.path for e, _ in fires if e.kind in CHANGES)):
        yield evolve(trigger, paths=tuple(changed[:5])), "keep to the files that agents changed"
