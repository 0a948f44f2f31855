"""Compiling a project's store into `.dd/local/index`, reading only the files that changed."""

import json
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from attrs import astuple, frozen

from deltadictum_core import __version__
from deltadictum_core.errors import DDError
from deltadictum_core.index import freshness
from deltadictum_core.index.build import folds_case, index_record
from deltadictum_core.index.reader import FORMAT
from deltadictum_core.index.refresh import COMPILE_LOCK
from deltadictum_core.index.writer import Record, write_index
from deltadictum_core.machine.paths import read_file
from deltadictum_core.machine.system import try_lock
from deltadictum_core.model.problems import InvalidMemory, Problem
from deltadictum_core.model.status import LIVE, effective_statuses
from deltadictum_core.settings import Settings, load_settings
from deltadictum_core.state import local
from deltadictum_core.store.disk import refusal
from deltadictum_core.store.files import (
    MEMORIES,
    file_path,
    is_plain_name,
    memory_files,
    parse_memory,
    read_content,
)
from deltadictum_core.store.marks import removed_by_agent
from deltadictum_core.store.transaction import recover

# For each file: its `stamp`, its `record` (None if it is skipped), its `problems`, and the
# `content` of a good one, a character for each byte.
Compiled = dict[str, dict[str, Any]]

_CACHE_BYTES = 1 << 30
# File times move in ticks. A write in the tick of our stamp, but after our read, would be missed.
_CLOCK_TICK = 0.012


@frozen
class CompileReport:
    """`read` counts the files that had changed; `written` is false for an unchanged store."""

    live: int
    read: int
    written: bool
    problems: tuple[Problem, ...]


def compile_store(root: Path) -> CompileReport:
    with suppress(DDError):  # What cannot be rolled forward is no reason to stop delivering.
        recover(root)
    try:
        with _compile_lock(root.as_posix()) as folder:
            return _compile(root, folder, root.as_posix())
    except OSError as error:
        raise DDError(refusal(error)) from None


def compile_detached(root: str) -> None:
    compile_store(Path(root))


def compile_elsewhere(root: str, fallback_root: str) -> None:
    """Compile into the stand-in for a `.dd/` that cannot be written to."""
    with _compile_lock(fallback_root) as folder:
        _compile(Path(root), folder, fallback_root)


def last_compiled(root: Path) -> dict[str, bytes]:
    """The content that each good memory file had when the store was last compiled."""
    folder = local.existing_folder(root.as_posix())
    entries = _read_cache(folder).items() if folder else ()
    # A clone could guess the seal, and these names are written to.
    good = [(name, each) for name, each in entries if "content" in each and is_plain_name(name)]
    return {name: each["content"].encode("latin-1") for name, each in good}


@contextmanager
def _compile_lock(root: str) -> Iterator[str]:
    folder = local.ensure_folder(root)
    lock = local.open_for_update(f"{folder}/{COMPILE_LOCK}")
    try:
        while not try_lock(lock):
            time.sleep(0.02)
        os.utime(f"{folder}/{COMPILE_LOCK}")  # Tells waiting hooks how long this has taken.
        yield folder
    finally:
        os.close(lock)


def _compile(root: Path, folder: str, state_root: str) -> CompileReport:
    place, fold_case = root.as_posix(), folds_case(root)
    sources = {"folder": freshness.folder_stamp(place)}
    stamps = freshness.file_stamps(place)
    sources["files"] = freshness.digest(stamps)
    time.sleep(_CLOCK_TICK)
    settings, cached = load_settings(root), _read_cache(folder)
    compiled, read = _compile_files(root, stamps, cached, fold_case)
    live = _live_records(compiled, settings)
    problems = [Problem(*row) for entry in compiled.values() for row in entry["problems"]]
    written = not _is_current(state_root, sources)
    if written:
        header = sources | _summary(compiled, settings) | {"fold_case": fold_case}
        index = write_index(live, header | {"owner": freshness.owner(state_root)})
        local.replace_file(f"{folder}/index", index)
    if read or len(compiled) != len(cached):
        _write_cache(folder, compiled)
    return CompileReport(len(live), read, written, (*settings.problems, *problems))


def _compile_files(
    root: Path, stamps: dict[str, str], cached: Compiled, fold_case: bool
) -> tuple[Compiled, int]:
    try:
        names = memory_files(root)
    except DDError as error:
        # An empty index that says why spares every later hook from trying again.
        local.log_failure(root.as_posix(), str(error))
        return {"": _entry("", None, [Problem(MEMORIES, 1, "", str(error))])}, 0
    kept = {n: cached[n] for n in names if n in cached and cached[n]["stamp"] == stamps.get(n)}
    compiled = {
        name: kept.get(name) or _compile_file(root, name, stamps.get(name, ""), fold_case)
        for name in names
    }
    return compiled, len(names) - len(kept)


def _compile_file(root: Path, name: str, stamp: str, fold_case: bool) -> dict[str, Any]:
    try:
        content = read_content(root, name)
        memory = parse_memory(content, name)
    except InvalidMemory as error:
        return _entry(stamp, None, list(error.problems))
    record, fault = index_record(memory, name, fold_case)
    reported = fault and memory.status in LIVE
    problems = [Problem(file_path(name), 1, "check", f"left out: {fault}")] if reported else []
    kept = {"content": content.decode("latin-1"), "removed": removed_by_agent(memory)}
    return _entry(stamp, record | {"replaces": memory.replaces}, problems) | kept


def _entry(stamp: str, record: Record | None, problems: list[Problem]) -> dict[str, Any]:
    return {"stamp": stamp, "record": record, "problems": [astuple(p) for p in problems]}


def _live_records(compiled: Compiled, settings: Settings) -> list[Record]:
    records = [entry["record"] for entry in compiled.values() if entry["record"]]
    statuses = effective_statuses([SimpleNamespace(**record) for record in records])
    return [
        record | {"status": status}
        for record, status in zip(records, statuses, strict=True)
        if status in LIVE and record["topic"] not in settings.muted
    ]


def _summary(compiled: Compiled, settings: Settings) -> Record:
    """What hooks need of the settings, and what the session's opening line says."""
    skipped = [name or MEMORIES for name, entry in compiled.items() if not entry["record"]]
    records = [entry["record"] for entry in compiled.values() if entry["record"]]
    waiting = [
        r["status"] == "candidate" or (r["status"] in LIVE and not r["reviewed"]) for r in records
    ]
    return {
        "limit": settings.delivery_limit,
        "needs_version": settings.min_version if settings.outdated else None,
        "bad_settings": bool(settings.problems),
        "skipped": len(skipped),
        "first_skipped": skipped[:3],
        "bad_checks": sum(
            bool(entry["record"] and entry["problems"]) for entry in compiled.values()
        ),
        "to_review": sum(waiting) + sum(entry.get("removed", 0) for entry in compiled.values()),
    }


def _is_current(root: str, sources: dict[str, str]) -> bool:
    index = freshness.open_compiled(root)
    if index is None:
        return False
    try:
        return freshness.is_fresh(index, sources) and freshness.is_intact(index)
    finally:
        index.close()


def _seal(body: bytes, folder: str) -> bytes:
    """Ties the cache to its content, to this DD and to this checkout."""
    return f"{__version__} {FORMAT} {os.lstat(folder).st_ino} {zlib.crc32(body)}".encode()


def _read_cache(folder: str) -> Compiled:
    seal, _, body = (read_file(f"{folder}/compiled", _CACHE_BYTES) or b"").partition(b"\n")
    return json.loads(body) if seal == _seal(body, folder) else {}


def _write_cache(folder: str, compiled: Compiled) -> None:
    body = json.dumps(compiled, separators=(",", ":")).encode()
    local.replace_file(f"{folder}/compiled", _seal(body, folder) + b"\n" + body)
