"""What one session would have received."""

from collections import defaultdict
from collections.abc import Iterator

from attrs import frozen

from deltadictum_core.api.delivery import estimate_tokens, place_of
from deltadictum_core.api.events import HELD_KINDS
from deltadictum_core.api.index import CompiledMemory, Hit, match
from deltadictum_eval.replay.recording import Compaction, Recording, Source, Step
from deltadictum_eval.replay.stores import Compiled
from deltadictum_hooks.adapters import claude_code
from deltadictum_hooks.delivery.holding import OPENING
from deltadictum_hooks.delivery.message import Message


@frozen
class Delivery:
    """A memory's arrival. `step` counts prompts and calls from 1, and `clause` from 0."""

    id: str
    topic: str
    agent: str
    step: int
    event: str
    place: str
    clause: int
    held: bool
    tokens: int


@frozen
class KeyMemory:
    """`others` counts the memories in the message that first brought it."""

    topic: str
    arrived: bool = False
    before_first_edit: bool = False
    step: int | None = None
    others: int | None = None


@frozen
class Played:
    """`tokens` is for whole messages, with their headings and closing lines."""

    name: str
    source: Source
    events: int
    tokens: int
    deliveries: list[Delivery]
    key_memories: list[KeyMemory]


def play(recording: Recording, store: Compiled) -> Played:
    deliveries, tokens = [], 0
    for text, delivered in _messages(recording, store):
        tokens += estimate_tokens(text)
        deliveries += delivered
    steps = [step for step in recording.steps if isinstance(step, Step)]
    edits = [step for step in steps if step.edited]
    # A script that only reproduces the fault is not the edit that a memory must precede.
    edit = next((step for step in edits if step.edited & recording.changed), None)
    edit = edit or next(iter(edits), None)
    keys = [_key_memory(topic, deliveries, steps, edit) for topic in recording.key_memories]
    return Played(recording.name, recording.source, recording.events, tokens, deliveries, keys)


def _messages(recording: Recording, store: Compiled) -> Iterator[tuple[str, list[Delivery]]]:
    ledgers: dict[str, set[str]] = defaultdict(set)
    number = 0
    for step in recording.steps:
        told = ledgers[step.agent]
        if isinstance(step, Compaction):
            told.clear()
            continue
        number += 1
        if hits := [hit for hit in match(store.index, step.events) if hit.memory.id not in told]:
            text, delivered = _message(hits, store.limit, step.agent, number)
            told.update(delivery.id for delivery in delivered)
            yield text, delivered


def _message(hits: list[Hit], limit: int, agent: str, step: int) -> tuple[str, list[Delivery]]:
    """As the hook words it. A memory that does not fit is left for its next event."""
    message = Message(limit, claude_code.measure)
    holding = [hit for hit in hits if hit.memory.hold and hit.event.kind in HELD_KINDS]
    if held := bool(holding):
        message.add(OPENING)
    first: dict[CompiledMemory, Hit] = {}
    for hit in holding + hits:
        first.setdefault(hit.memory, hit)
    places = {memory: place_of(hit.event) for memory, hit in first.items()}
    delivered = [
        Delivery(
            id=memory.id,
            topic=memory.topic,
            agent=agent,
            step=step,
            event=first[memory].event.kind,
            place=places[memory],
            clause=first[memory].trigger,
            held=held,
            tokens=estimate_tokens(text),
        )
        for memory, text in message.add_memories(places).items()
    ]
    return message.finish(), delivered


def _key_memory(
    topic: str, deliveries: list[Delivery], steps: list[Step], edit: Step | None
) -> KeyMemory:
    own = [delivery for delivery in deliveries if delivery.topic == topic]
    if not own:
        return KeyMemory(topic)
    in_time = not edit or any(_precedes(it, steps[it.step - 1], edit) for it in own)
    others = sum(it.step == own[0].step and it.topic != topic for it in deliveries)
    return KeyMemory(topic, True, in_time, own[0].step, others)


def _precedes(delivery: Delivery, at: Step, edit: Step) -> bool:
    """The model sees a hook's text after the calls of that reply have run, unless one is held."""
    return at.agent == edit.agent and (at.reply < edit.reply or (delivery.held and at is edit))
