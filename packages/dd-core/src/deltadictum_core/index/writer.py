"""Laying compiled memories out in the format that `reader` describes."""

import json
import struct
import zlib
from collections import defaultdict
from typing import Any

from deltadictum_core.index import keys
from deltadictum_core.index.reader import COMMAND_CHECKS, EMPTY, FILE_CHECKS, FORMAT, SLOT
from deltadictum_core.machine.system import checksum, encode

Record = dict[str, Any]

_to_json = json.JSONEncoder(separators=(",", ":")).encode


def _append(data: bytearray, value: object) -> int:
    offset, text = len(data), _to_json(value).encode()
    data += len(text).to_bytes(4, "little") + checksum(text).to_bytes(4, "little") + text
    return offset


def write_index(records: list[Record], header: Record) -> bytes:
    """The index of live memories, each a record from `build.compile_memory`."""
    data = bytearray(4)
    filed: dict[str, list[int]] = defaultdict(list)
    clauses = []
    for record in records:
        note = _append(data, {key: value for key, value in record.items() if key != "clauses"})
        clauses += [c | {"note": note, "number": n} for n, c in enumerate(record["clauses"])]
        for key in _check_keys(record["check"]):
            filed[key].append(note)
    choices = [keys.clause_choices(clause) for clause in clauses]
    crowds = keys.count_choices(choices)
    for clause, fields in zip(clauses, choices, strict=True):
        offset, chosen = _append(data, clause), keys.least_crowded(fields, crowds)
        for key in [f"*{kind}" for kind in clause["on"]] if chosen is None else chosen:
            filed[key].append(offset)
    table, slots = _append_table(data, filed)
    summary = {
        "format": FORMAT,
        "table": table,
        "slots": slots,
        "families": "".join(sorted({key[0] for key in filed})),
        "live": len(records),
        "holds": any(record["hold"] for record in records),
        "file_checks": len(filed.get(FILE_CHECKS, ())),
        "command_checks": len(filed.get(COMMAND_CHECKS, ())),
        "crc": zlib.crc32(data[4:]),
    }
    data[:4] = _append(data, header | summary).to_bytes(4, "little")
    return bytes(data)


def _check_keys(check: Record | None) -> set[str]:
    if check is None:
        return set()
    if check["when"] == "run":
        return {COMMAND_CHECKS}
    return {FILE_CHECKS, *keys.check_keys(check["paths"])}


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
