"""Writing the index, in the format that `reader` describes.

A trigger fires only if each of its fields matches, so it need be filed under one field alone, and
each entry of that field under one of the keys that it implies. Choosing the least crowded keys
is what keeps a lookup as quick at 10,000 memories as at 100.
"""

import json
import struct
import zlib
from collections import Counter, defaultdict
from typing import Any

from deltadictum_core.index.reader import (
    ANY_PATH,
    COMMAND_CHECKS,
    EMPTY,
    FILE_CHECKS,
    FORMAT,
    RUN_CHECKS,
    SLOT,
    path_words,
)
from deltadictum_core.machine.system import checksum, encode
from deltadictum_core.matching.commands import word_key
from deltadictum_core.matching.words import identifiers

Record = dict[str, Any]
# The keys that go together: the forms of one word, or a single key.
Choice = tuple[str, ...]
# For each entry of a field, the choices of which any one would find it.
FieldChoices = list[list[Choice]]

_to_json = json.JSONEncoder(separators=(",", ":")).encode


def _append(data: bytearray, value: object) -> int:
    offset, text = len(data), _to_json(value).encode()
    data += len(text).to_bytes(4, "little") + checksum(text).to_bytes(4, "little") + text
    return offset


def write_index(records: list[Record], header: Record) -> bytes:
    """The index of live memories, each a record from `build.index_record`."""
    data = bytearray(4)
    filed: dict[str, list[int]] = defaultdict(list)
    triggers = []
    for record in records:
        memory = _append(data, {key: value for key, value in record.items() if key != "triggers"})
        triggers += [c | {"memory": memory, "number": n} for n, c in enumerate(record["triggers"])]
        for key in _check_keys(record["check"]):
            filed[key].append(memory)
    choices = [_trigger_choices(trigger) for trigger in triggers]
    crowds = Counter(c for fields in choices for field in fields for entry in field for c in entry)
    for trigger, fields in zip(triggers, choices, strict=True):
        offset, chosen = _append(data, trigger), _least_crowded(fields, crowds)
        for key in [f"*{kind}" for kind in trigger["on"]] if chosen is None else chosen:
            filed[key].append(offset)
    phrases = _append(data, {key[1:]: filed[key] for key in sorted(filed) if key[0] == "o"})
    table, slots = _append_table(data, {key: filed[key] for key in filed if key[0] != "o"})
    summary = {
        "format": FORMAT,
        "table": table,
        "slots": slots,
        "phrases": phrases,
        "on_failure": any("failure" in trigger["on"] for trigger in triggers),
        "families": "".join(sorted({key[0] for key in filed})),
        "live": len(records),
        "holds": any(record["hold"] for record in records),
        # A check with `must_run` needs the record of changes as much as one that reads files.
        "file_checks": len(filed.get(FILE_CHECKS, ())) + len(filed.get(RUN_CHECKS, ())),
        "run_checks": len(filed.get(RUN_CHECKS, ())),
        "command_words": sorted(key[2:] for key in filed if key[:2] == COMMAND_CHECKS and key[2:]),
        "command_checks": len(filed.get(COMMAND_CHECKS, ())),
        "crc": zlib.crc32(data[4:]),
    }
    data[:4] = _append(data, header | summary).to_bytes(4, "little")
    return bytes(data)


def _check_keys(check: Record | None) -> set[str]:
    if check is None:
        return set()
    if check["form"] == "must_run":
        return {RUN_CHECKS, *map(_entry_key, [*check["must_run"].values(), *check["before"]])}
    if check["form"] == "command":
        return set(map(_entry_key, check["commands"])) or {COMMAND_CHECKS}
    firsts = [next(iter(glob_choices(glob)), (ANY_PATH,)) for glob in check["paths"]]
    return {FILE_CHECKS, *[f"k{key}" for (key,) in firsts]}


def _entry_key(words: list[str]) -> str:
    """The key of an entry's longest plain word, which the text of a fitting command line holds."""
    plain = [word for word in reversed(words) if word.replace("-", "").isalnum() and word[0] != "-"]
    return COMMAND_CHECKS + max(plain, key=len, default="-" if words[0][0] == "-" else words[0])


def _append_table(data: bytearray, filed: dict[str, list[int]]) -> tuple[int, int]:
    # Mostly empty slots let most lookups end without reading a bucket.
    slots = len(filed) * 4 + 1
    buckets: dict[int, dict[str, list[int]]] = defaultdict(dict)
    for key, offsets in sorted(filed.items()):  # The same store gives the same bytes.
        buckets[checksum(encode(key)) % slots][key] = offsets
    table = list(range(EMPTY, EMPTY + slots * 4, 4))
    for slot, bucket in buckets.items():
        table[slot] = _append(data, {SLOT: slot * 4, **bucket})
    data += struct.pack(f"<{slots}I", *table)
    return len(data) - slots * 4, slots


def _is_literal(text: str) -> bool:
    return "*" not in text and "?" not in text


def glob_choices(glob: str) -> list[Choice]:
    names = glob.split("/")
    literal = next((at for at, name in enumerate(names) if not _is_literal(name)), len(names))
    folder: list[Choice] = [(f"p{'/'.join(names[:literal])}",)] if literal else []
    words = [] if literal == len(names) else filter(_is_literal, reversed(path_words(glob)))
    return folder + [(f"n{word}",) for word in words]


def _trigger_choices(trigger: dict[str, Any]) -> list[FieldChoices]:
    if "output" in trigger:
        return [[[(f"o{phrase}",)] for phrase in trigger["output"]]]
    ways: dict[str, Any] = {
        "paths": glob_choices,
        "commands": lambda words: [(word_key(word),) for word in reversed(words)],
        "symbols": lambda symbol: [(f"s{name}",) for name in sorted(identifiers(symbol))],
        "keywords": lambda phrase: [tuple(f"w{form}" for form in forms) for forms in phrase],
        "tools": lambda glob: [(f"t{part}",) for part in glob.split("/") if _is_literal(part)],
    }
    fields = [
        [way(entry) for entry in trigger[name]] for name, way in ways.items() if name in trigger
    ]
    return [field for field in fields if all(field)]


def _least_crowded(fields: list[FieldChoices], crowds: Counter[Choice]) -> set[str] | None:
    """The keys to file a trigger under; None if nothing in it can serve as a key."""
    picks = [[min(entry, key=crowds.__getitem__) for entry in field] for field in fields]
    if not picks:
        return None
    best = min(picks, key=lambda choices: sum(crowds[choice] for choice in choices))
    return {key for choice in best for key in choice}
