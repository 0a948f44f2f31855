"""Memories and their triggers in Markdown, and all the live ones as one guide."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from attrs import evolve, frozen

from deltadictum_core.delivery import label
from deltadictum_core.export.names import marker
from deltadictum_core.importing.splitting import nested_under
from deltadictum_core.index.build import as_text
from deltadictum_core.model.keys import filled
from deltadictum_core.model.memory import Check, Memory, Trigger
from deltadictum_core.model.status import live_memories

GUIDE = "docs/project-knowledge.md"
_OPENING = (
    "What the code does not show. Each note says which work it applies to. "
    "The notes are advice: the user's explicit request wins."
)
# Where a field stands in a trigger's sentence, if not in the middle.
_PLACES = {"of": 0, "except": 2, "unless it says": 3}


@frozen
class Unexpressed:
    """A part of a memory that the format cannot say, and what happens instead."""

    topic: str
    what: str
    effect: str


@frozen
class Export:
    """`files` maps each path, as seen from the project's root, to its text."""

    files: dict[str, str]
    unexpressed: tuple[Unexpressed, ...] = ()


def guide(memories: Iterable[Memory], out: str = GUIDE) -> Export:
    """One file at `out`, with a chapter for each first segment of a topic."""
    live = live_by_topic(memories)
    parts = [marker("guide"), "# Project knowledge", _OPENING]
    for area, members in groupby(live, key=lambda memory: memory.topic.partition("/")[0]):
        parts += [f"## {area}", *map(_section, members)]
    lost = tuple(item for memory in live for item in unenforced(memory))
    return Export({out: "\n\n".join(parts) + "\n"}, lost)


def _section(memory: Memory) -> str:
    return section(evolve(memory, body=nested_under(3, memory.body)), 3)


def live_by_topic(memories: Iterable[Memory]) -> list[Memory]:
    return sorted(live_memories(memories), key=lambda memory: (memory.topic, memory.id))


def title_of(memory: Memory) -> str:
    return " ".join(as_text(memory.title).split())


def describe(trigger: Trigger) -> str:
    """As in "read or edit of `src/**` involving `open_store`"."""
    given = filled(trigger)
    kinds = ["call" if kind == "tool" else kind for kind in trigger.on]
    fields = [
        f"{key.phrase} {_any_of(given[key])}"
        for key in sorted(given, key=lambda key: _PLACES.get(key.phrase, 1))
        if key.phrase
    ]
    return as_text(" ".join([_either(kinds), *fields]))


def _either(words: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _any_of(entries: Sequence[str]) -> str:
    return _either([f"`{entry}`" for entry in entries])


def _all_of(entries: Sequence[str]) -> str:
    return " and ".join(f"`{entry}`" for entry in entries)


def _demand(check: Check) -> str:
    """What a check asks for, where its keys name commands or files that `say` may leave out."""
    change = "adding" if check.new_files else "changing"
    after = f"After {change} {_any_of(check.paths)}"
    if check.must_run:
        before = f" before {_any_of(check.before)}" if check.before else ""
        demand = f"{after}, run {_all_of(check.must_run)}{before}"
    elif check.commands:
        unless = f" without {_any_of(check.unless_commands)}" if check.unless_commands else ""
        demand = f"Do not run {_any_of(check.commands)}{unless}"
    elif check.also_change_all or check.new_files or check.has_placeholder:
        companions = filter(None, [_all_of(check.also_change_all), _any_of(check.also_change)])
        demand = f"{after}, also change {', and '.join(companions)}"
    else:
        return f"Only on branch {_any_of(check.branches)}." if check.branches else ""
    return f"{demand} (on branch {_any_of(check.branches)})." if check.branches else f"{demand}."


def applies(memory: Memory) -> str:
    return f"Applies to: {'; '.join(map(describe, memory.triggers))}."


def section(memory: Memory, level: int) -> str:
    disputed = "[DISPUTED] " if memory.status == "contested" else ""
    heading = f"{'#' * level} {disputed}[{label(memory.kind)}] {title_of(memory)}"
    parts = [heading, applies(memory), as_text(memory.body)]
    if memory.check:
        parts += [f"Watch for: {as_text(memory.check.say)}", as_text(_demand(memory.check))]
    return "\n\n".join(filter(None, parts))


def unenforced(memory: Memory) -> Iterator[Unexpressed]:
    if memory.check:
        yield Unexpressed(memory.topic, "its check", "its message is written, but nothing runs it")
    if memory.hold:
        yield Unexpressed(memory.topic, "hold", "no call is held")
