"""Turning memories into an index's records, for the hook's file and for an index in memory."""

import os
from collections.abc import Iterable
from pathlib import Path

from deltadictum_core.importing.records import position_of, record_of, source_of
from deltadictum_core.index.reader import CompiledMemory, Index
from deltadictum_core.index.writer import Record, write_index
from deltadictum_core.machine.system import encode, sha256
from deltadictum_core.matching.globs import compile_globs
from deltadictum_core.matching.triggers import compile_trigger
from deltadictum_core.model.memory import Memory
from deltadictum_core.model.status import live_memories
from deltadictum_core.sources.source import PROJECT, Source, Standing, glob_within
from deltadictum_core.store.store import Entry
from deltadictum_core.unseen import one_line, spell_out


def as_text(text: str) -> str:
    """A memory's text as both a model and a person read it, with nothing unseen."""
    return spell_out(text).strip()


def folds_case(root: Path | None) -> bool:
    """Whether the project's file system ignores case."""
    try:
        return root is not None and os.path.samefile(root / ".dd", root / ".DD")
    except OSError:
        return False


def index_record(memory: Memory, name: str = "", fold_case: bool = False) -> tuple[Record, str]:
    """A memory's record, and what is wrong with its check if that had to be left out."""
    check, fault = None, ""
    if memory.check is not None:
        from deltadictum_core.checks.compiling import BadCheck, compile_check

        try:
            check = compile_check(memory.check, fold_case) | {"say": as_text(memory.check.say)}
        except BadCheck as error:
            fault = str(error)
    title, body = " ".join(as_text(memory.title).split()), _delivered_body(memory)
    record = {
        "id": memory.id,
        "key": sha256(encode(f"{memory.id}\n{title}\n{body}"))[:16],
        "file": f".dd/memories/{name}" if name else "",
        "topic": memory.topic,
        "kind": memory.kind,
        "title": title,
        "body": body,
        "hold": memory.hold,
        "status": memory.status,
        "reviewed": memory.reviewed,
        "evidence": [
            [item.path, item.lines, item.sha256, item.size]
            for item in memory.evidence
            if item.type == "file" and item.path
        ],
        "check": check,
        "triggers": [compile_trigger(trigger, fold_case) for trigger in memory.triggers],
    }
    if source := source_of(memory):
        record["source"] = source
    if (imported := record_of(memory)).source:
        record["imported"] = [imported.source, position_of(memory)]
    return record, fault


def with_source(record: Record, source: Source, standing: Standing, fold_case: bool) -> Record:
    """A record that names its source, and applies only where that source holds on its topic."""
    if source != PROJECT:
        file = record["file"] and f"{source.folder}/{record['file'].rpartition('/')[2]}"
        record = record | {"source_label": one_line(source.label), "file": file}
    if source.kind == "package":
        record["within"] = compile_globs([glob_within(source.name)], fold_case)
    if elsewhere := compile_globs([glob_within(it) for it in standing.overridden_in], fold_case):
        record = record | {"overridden_in": elsewhere}
        if (check := record["check"]) and check["paths"]:
            record["check"] = check | {"not_paths": [*check["not_paths"], *elsewhere]}
    return record


def _delivered_body(memory: Memory) -> str:
    """The body, with no line that could pass for another memory or for DD's own words."""
    first, *rest = as_text(memory.body).split("\n")
    # Each further line of an unreviewed memory is quoted, so that its mark covers them all.
    line_start = "\n" if memory.reviewed else "\n> "
    return first + "".join([(" " if _is_like_ours(it) else line_start) + it for it in rest])


def _is_like_ours(line: str) -> bool:
    label, bracket, rest = line.lstrip().partition("]")
    is_label = label[:1] == "[" and len(label) > 3 and label.isupper() and rest[:1] != "("
    return (is_label and bool(bracket)) or line.lstrip().startswith("DD - ")


def compile_memory(memory: Memory, root: Path | None = None) -> CompiledMemory:
    """A memory of any status as delivery and the check engine take it."""
    record, _ = index_record(memory, fold_case=folds_case(root))
    return CompiledMemory(record, root.as_posix() if root else "")


def index_of(memories: Iterable[Memory], root: Path | None = None) -> Index:
    """An index of those memories that are live."""
    fold_case = folds_case(root)
    records = [index_record(each, fold_case=fold_case)[0] for each in live_memories(memories)]
    return Index(write_index(records, {"fold_case": fold_case}), root.as_posix() if root else "")


def index_of_entries(entries: Iterable[Entry], root: Path) -> Index:
    """An index of a `CombinedStore`'s live entries, which applies as the hook's does."""
    fold_case, records, packages = folds_case(root), [], set()
    for entry in entries:
        packages |= {entry.source.name} if entry.source.kind == "package" else set()
        record = index_record(entry.memory, entry.name, fold_case)[0] | {"status": entry.status}
        records.append(with_source(record, entry.source, entry.standing, fold_case))
    header = {"fold_case": fold_case, "packages": sorted(packages)}
    return Index(write_index(records, header), root.as_posix())
