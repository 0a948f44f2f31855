"""What an imported memory remembers of its rule file, in `review.imported`."""

import json

from attrs import asdict, fields, frozen

from deltadictum_core.machine.system import encode, sha256
from deltadictum_core.model.memory import Memory
from deltadictum_core.store.marks import noted


@frozen
class ImportRecord:
    """Which section of which file a memory came from.

    `section` is shared by a memory and its revisions, and the newest has the highest `version`.
    `text` hashes the body as imported, and `digest` its title and triggers too. `head` keeps
    the front matter of a file that was `moved`. A section that is `gone` has been dealt with.
    """

    source: str = ""
    section: str = ""
    heading: str = ""
    text: str = ""
    digest: str = ""
    version: int = 1
    moved: bool = False
    gone: bool = False
    head: str = ""


def record_of(memory: Memory) -> ImportRecord:
    """A blank record if the memory was not imported. `review` may hold anything."""
    found = memory.review.get("imported")
    if not isinstance(found, dict):
        return ImportRecord()
    usable = [each.name for each in fields(ImportRecord) if type(found.get(each.name)) is each.type]
    return ImportRecord(**{name: found[name] for name in usable})


def with_record(memory: Memory, record: ImportRecord) -> Memory:
    return noted(memory, imported=asdict(record, filter=lambda key, value: value != key.default))


def short_hash(text: str) -> str:
    return sha256(encode(text))[:12]


def digest_of(memory: Memory) -> str:
    triggers = [asdict(trigger) for trigger in memory.triggers]
    return short_hash(json.dumps([memory.title, memory.body, triggers]))


def is_edited(memory: Memory) -> bool:
    return digest_of(memory) != record_of(memory).digest


def source_of(memory: Memory) -> str:
    """The rule file that gave the memory its body; empty if the body was edited or moved."""
    record = record_of(memory)
    in_step = record.source and not (record.moved or record.gone)
    return record.source if in_step and record.text == short_hash(memory.body) else ""
