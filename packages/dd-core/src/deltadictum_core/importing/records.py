"""What an imported memory remembers of its rule file, in `review.imported`."""

import json

from attrs import asdict

from deltadictum_core.machine.system import encode, sha256
from deltadictum_core.model.memory import ImportRecord, Memory
from deltadictum_core.store.marks import noted

# What a trigger had in format 9. A digest names these even when they are empty, as it always has.
_ALWAYS_HASHED = ("on", "paths", "symbols", "commands", "keywords", "not_", "not_paths")


def record_of(memory: Memory) -> ImportRecord:
    """A blank record if the memory was not imported."""
    return memory.review.imported or ImportRecord()


def with_record(memory: Memory, record: ImportRecord) -> Memory:
    return noted(memory, imported=record)


def short_hash(text: str) -> str:
    return sha256(encode(text))[:12]


def digest_of(memory: Memory) -> str:
    triggers = [
        asdict(trigger, filter=lambda key, value: bool(value) or key.name in _ALWAYS_HASHED)
        for trigger in memory.triggers
    ]
    return short_hash(json.dumps([memory.title, memory.body, triggers]))


def is_edited(memory: Memory) -> bool:
    return digest_of(memory) != record_of(memory).digest


def position_of(memory: Memory) -> int:
    """The line of its rule file at which the memory starts, or started when it was moved out."""
    record = record_of(memory)
    cited = [item.lines for item in memory.evidence if item.path == record.source and item.lines]
    return cited[0][0] if cited else record.position


def source_of(memory: Memory) -> str:
    """The rule file that gave the memory its body; empty if the body was edited or moved."""
    record = record_of(memory)
    in_step = record.source and not (record.moved or record.gone)
    return record.source if in_step and record.text == short_hash(memory.body) else ""
