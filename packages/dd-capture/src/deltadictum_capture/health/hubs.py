"""Memories that fire in too many sessions, the clause at fault, and a narrower one to try."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from attrs import evolve, frozen

from deltadictum_capture.health.usage import Usage, Use
from deltadictum_capture.maintenance.sessions import modified, recordings, session_folders
from deltadictum_core.events import CHANGES, Event
from deltadictum_core.index.build import folds_case
from deltadictum_core.lint.coverage import PathFinder
from deltadictum_core.matching.clauses import command_words, compile_clause
from deltadictum_core.matching.globs import GlobSet
from deltadictum_core.matching.matcher import KINDS_WITH, Subject
from deltadictum_core.matching.words import words
from deltadictum_core.model.memory import Memory, Trigger
from deltadictum_core.store.store import Snapshot

HUB_PERCENT, HUB_SESSIONS = 30, 10
_SESSIONS_REPLAYED = 50
_IDENTIFIER = re.compile(r"(?<![\w/.-])(?:[A-Za-z]\w*_\w+|[A-Za-z][a-z]+[A-Z]\w*)(?![\w/]|\.\w)")

# Each thing that a clause fires on, with the sessions in which it happened.
Fires = list[tuple[Event, set[str]]]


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


class Replay:
    """The latest recorded sessions, for asking what a trigger would have fired on."""

    def __init__(self, root: Path) -> None:
        self._fold_case = folds_case(root)
        self._happened: dict[object, tuple[Event, set[str]]] = {}
        self.sessions: set[str] = set()
        latest = sorted(session_folders(root), key=lambda folder: -modified(folder.path))
        for _, recording in recordings(root, latest[:_SESSIONS_REPLAYED]):
            for _, event in recording.events():
                self.sessions.add(recording.key)
                key = (event.kind, event.path, event.text, str(event.commands))
                self._happened.setdefault(key, (event, set()))[1].add(recording.key)

    @cached_property
    def _by_path(self) -> dict[str, Fires]:
        found = defaultdict(list)
        for pair in self._happened.values():
            found[pair[0].path].append(pair)
        return found

    @cached_property
    def _finder(self) -> PathFinder:
        return PathFinder(self._by_path, self._fold_case)

    def fires(self, trigger: Trigger) -> Fires:
        clause = compile_clause(trigger, self._fold_case)
        paths = sorted(self._finder.covered(trigger.paths) if trigger.paths else self._by_path)
        pairs = (pair for path in paths for pair in self._by_path[path])
        return [pair for pair in pairs if Subject(pair[0], self._fold_case).fires(clause)]


def session_count(fires: Fires) -> int:
    return len(set().union(*(sessions for _, sessions in fires)))


def _too_often(fired_in: int, sessions: int) -> bool:
    return fired_in * 100 > sessions * HUB_PERCENT


def is_hub(use: Use) -> bool:
    return use.sessions >= HUB_SESSIONS and _too_often(use.fired_in, use.sessions)


def hubs(root: Path, snapshot: Snapshot, usage: Usage) -> list[Hub]:
    """The costliest first. Footprints are read only if there is a hub."""
    uses = list(filter(is_hub, usage.costliest(None)))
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
    for idea, reason in _ideas(memory, trigger, fires, replayed):
        would_fire = session_count(replay.fires(idea))
        if idea != trigger and (would_fire < fewest or narrower is None):
            narrower, advice, fewest = idea, reason, would_fire
            if not _too_often(fewest, replayed):
                break
    found = (use.id, use.topic, use.fired_in, use.sessions, clause, trigger)
    return Hub(*found, narrower, advice, fewest, replayed)


def _ideas(
    memory: Memory, trigger: Trigger, fires: Fires, replayed: int
) -> Iterator[tuple[Trigger, str]]:
    """Narrower clauses, those that rest on what the memory says before those that rest on use."""
    changes = tuple(kind for kind in trigger.on if kind in CHANGES)
    if set(trigger.on) & set(KINDS_WITH["paths"]) and (cited := _cited(memory, trigger)):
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
    yield from _without_busy_files(trigger, fires, replayed)


def _cited(memory: Memory, trigger: Trigger) -> tuple[str, ...]:
    globs, left_out = GlobSet(trigger.paths or ("**",)), GlobSet(trigger.not_paths)
    cited = dict.fromkeys(item.path for item in memory.evidence if item.path)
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
    trigger: Trigger, fires: Fires, replayed: int
) -> Iterator[tuple[Trigger, str]]:
    by_path: defaultdict[str, set[str]] = defaultdict(set)
    for event, sessions in fires:
        if event.path:
            by_path[event.path] |= sessions
    paths = sorted(by_path, key=lambda path: -len(by_path[path]))
    busy = tuple(path for path in paths[:5] if _too_often(len(by_path[path]), replayed))
    if busy and not set(trigger.paths or ("**",)) <= set(busy):
        reason = "leave out the files that most sessions touch"
        yield evolve(trigger, not_paths=trigger.not_paths + busy), reason
    elif changed := sorted({e.path for e, _ in fires if e.kind in CHANGES and e.path}):
        yield evolve(trigger, paths=tuple(changed[:5])), "keep to the files that agents changed"
