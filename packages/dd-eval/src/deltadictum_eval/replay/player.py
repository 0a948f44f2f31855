"""What one session would have received from a set of memories."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from attrs import evolve, frozen

from deltadictum_core.api.delivery import estimate_tokens
from deltadictum_core.api.events import Call
from deltadictum_core.api.index import CallScope, Index, SessionWork, decide
from deltadictum_core.api.message import Ledger, Message, Told, hold_call
from deltadictum_core.api.model import Memory, Problem, Settings, live_memories
from deltadictum_core.api.must_run import passed_runs
from deltadictum_core.api.sources import PROJECT
from deltadictum_core.api.store import MEMORIES, Entry, index_of, index_of_entries
from deltadictum_core.api.system import JUDGED_FILE_BYTES, DDError, read_inside, real_name
from deltadictum_core.api.transcripts import Compaction
from deltadictum_eval.replay.recording import ReplayStep, SessionToReplay, Source
from deltadictum_eval.suite.loading import read_memories
from deltadictum_hooks.api import CLAUDE_CODE_LIMIT, claude_code_length


@frozen(eq=False)
class CompiledStore:
    """`topics` has those of the memories that can be delivered, by id."""

    index: Index
    topics: dict[str, str]
    limit: int
    root: Path | None
    real_path: Callable[[str], str]


def compile_memories(
    memories: Iterable[Memory], root: Path | None, settings: Settings, today: Sequence[Entry] = ()
) -> CompiledStore:
    """`memories` are the project's own. Its packages and packs are those of the entries `today`."""
    live = [memory for memory in live_memories(memories) if memory.topic not in settings.muted]
    if root and any(entry.source != PROJECT for entry in today):
        entries = [it for it in _with_sources(live, today) if it.memory.topic not in settings.muted]
        index, live = index_of_entries(entries, root), [entry.memory for entry in entries]
    else:
        index = index_of(live, root)
    index.root = ""  # Today's files cannot say whether evidence was stale then.
    limit = min(settings.delivery_limit, CLAUDE_CODE_LIMIT)
    real_path = cache(lambda path: real_name(root.as_posix(), path) if root else path)
    return CompiledStore(index, {it.id: it.topic for it in live}, limit, root, real_path)


def _with_sources(own: list[Memory], today: Sequence[Entry]) -> Iterator[Entry]:
    """On one topic, a package wins over the project within its folder, and a pack loses."""
    standings = {
        it.memory.topic: it.standing for it in today if it.source == PROJECT and it.is_live
    }
    topics = {memory.topic for memory in own}
    for memory in own:
        entry = Entry(memory, "", memory.status, "")
        yield evolve(entry, standing=standings.get(memory.topic, entry.standing))
    for entry in today:
        is_overridden = entry.source.kind == "pack" and entry.memory.topic in topics
        if entry.source != PROJECT and entry.is_live and not is_overridden:
            yield entry


def read_draft(folder: Path, problems: list[Problem]) -> tuple[Memory, ...]:
    """The memories in a folder, or in the store of the project or `.dd` that it is."""
    inner = (it for it in (folder / MEMORIES, folder / "memories") if it.is_dir())
    before = len(problems)
    memories = read_memories(next(inner, folder), problems)
    if not memories:
        cause = f" ({problems[before]})" if problems[before:] else ""
        raise DDError(f"{folder} holds no memory{cause}: name a folder of memory files.")
    return memories


@frozen
class Delivery:
    """A memory's arrival. `step` counts prompts and calls from 1.

    `clause` is the number of its trigger, from 0, or None if its check brought it.
    """

    id: str
    topic: str
    agent: str
    step: int
    event: str
    place: str
    clause: int | None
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
class PlayedSession:
    """`tokens` is for whole messages, with their headings and closing lines."""

    name: str
    source: Source
    events: int
    tokens: int
    deliveries: list[Delivery]
    key_memories: list[KeyMemory]


def play(recording: SessionToReplay, store: CompiledStore) -> PlayedSession:
    deliveries, tokens = [], 0
    for text, delivered in _messages(recording, store):
        tokens += estimate_tokens(text)
        deliveries += delivered
    steps = [step for step in recording.steps if isinstance(step, ReplayStep)]
    edits = [step for step in steps if step.edited]
    # A script that only reproduces the fault is not the edit that a memory must precede.
    edit = next((step for step in edits if step.edited & recording.changed), None)
    edit = edit or next(iter(edits), None)
    keys = [_key_memory(topic, deliveries, steps, edit) for topic in recording.key_memories]
    return PlayedSession(
        recording.name, recording.source, recording.events, tokens, deliveries, keys
    )


class RecordedScope(CallScope):
    """A recorded call. A recording does not hold whole files, so checks see today's."""

    def __init__(
        self, store: CompiledStore, step: ReplayStep, call: Call, work: SessionWork
    ) -> None:
        super().__init__(store.index, call, step.branch, cwd="/")
        self._store, self._step, self.find_work = store, step, lambda _: work

    def command_line(self) -> str:
        return self._step.command

    def real_path(self, path: str) -> str:
        return self._store.real_path(path)

    def read(self, path: str) -> bytes | None:
        root = self._store.root
        return read_inside(root.as_posix(), path, JUDGED_FILE_BYTES) if root else None


def _messages(
    recording: SessionToReplay, store: CompiledStore
) -> Iterator[tuple[str, list[Delivery]]]:
    """Each message as the hook words it in Claude Code, with the memories that it brings."""
    ledgers: dict[str, Ledger] = defaultdict(Ledger)
    replies: dict[str, int] = {}
    number, work = 0, SessionWork()
    for step in recording.steps:
        if isinstance(step, Compaction):
            ledgers.pop(step.agent, None)
            continue
        number += 1
        ledger = ledgers[step.agent]
        if store.index.header["holds"] and replies.get(step.agent) != step.reply:
            replies[step.agent] = step.reply
            with ledger:
                ledger.end_reply(marked=True)
        calls = [Call(step.events, step.command)]
        if step.failures and store.index.header["on_failure"]:
            calls.append(Call(step.failures))
        for call in calls:
            decision = decide([RecordedScope(store, step, call, work)])
            if decision.hits or decision.findings:
                message = Message(store.limit, claude_code_length)
                with ledger:
                    held = hold_call(ledger, call, decision)
                    message.fill(ledger, decision.hits, decision.findings, held)
                memories = [part for part in message.told if part.type != "finding"]
                yield message.text(), [_delivery(it, step, number, bool(held)) for it in memories]
        if step.outcome and store.index.header["run_checks"]:
            work.changed |= dict.fromkeys(step.edited, number)
            work.passed |= dict.fromkeys(passed_runs(store.index, calls[0], step.outcome), number)


def _delivery(part: Told, step: ReplayStep, number: int, held: bool) -> Delivery:
    return Delivery(
        id=part.memory.id,
        topic=part.memory.topic,
        agent=step.agent,
        step=number,
        event=part.hit.event.kind if part.hit else "",
        place=part.place,
        clause=part.hit.trigger if part.hit else None,
        held=held,
        tokens=estimate_tokens(part.text),
    )


def _key_memory(
    topic: str, deliveries: list[Delivery], steps: list[ReplayStep], edit: ReplayStep | None
) -> KeyMemory:
    own = [delivery for delivery in deliveries if delivery.topic == topic]
    if not own:
        return KeyMemory(topic)
    in_time = not edit or any(_precedes(it, steps[it.step - 1], edit) for it in own)
    others = sum(it.step == own[0].step and it.topic != topic for it in deliveries)
    return KeyMemory(topic, True, in_time, own[0].step, others)


def _precedes(delivery: Delivery, at: ReplayStep, edit: ReplayStep) -> bool:
    """The model sees a hook's text after the calls of that reply have run, unless one is held."""
    return at.agent == edit.agent and (at.reply < edit.reply or (delivery.held and at is edit))
