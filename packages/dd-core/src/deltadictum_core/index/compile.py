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
from deltadictum_core.index.freshness import COMPILE_LOCK
from deltadictum_core.index.reader import FORMAT
from deltadictum_core.index.writer import Record, write_index
from deltadictum_core.machine.paths import read_file
from deltadictum_core.machine.system import try_lock
from deltadictum_core.model.problems import Problem
from deltadictum_core.model.status import LIVE, effective_statuses
from deltadictum_core.settings import Settings, load_settings
from deltadictum_core.state import local
from deltadictum_core.store.disk import refusal
from deltadictum_core.store.files import (
    MEMORIES,
    MemoryFile,
    file_path,
    memory_files,
    read_changed,
)
from deltadictum_core.store.marks import removed_by_agent
from deltadictum_core.store.transaction import recover

# A file's `record` (None if it is skipped), its `problems`, and whether an agent `removed` it.
CompiledFile = dict[str, Any]
# Each file's stamp and its compiled form, by its name.
Cache = dict[str, tuple[str, CompiledFile]]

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


def compile_store(project: Path | str, fallback_root: str = "") -> CompileReport:
    """`fallback_root` takes the index of a project that cannot be written to."""
    root = Path(project)
    state_root = fallback_root or root.as_posix()
    if not fallback_root:
        with suppress(DDError):  # What cannot be rolled forward is no reason to stop delivering.
            recover(root)
    try:
        with _compile_lock(state_root) as folder:
            return _compile(root, folder, state_root)
    except OSError as error:
        raise DDError(refusal(error)) from None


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
    cache = _compile_files(root, stamps, cached, fold_case)
    read = sum(pair is not cached.get(name) for name, pair in cache.items() if name)
    compiled = {name: file for name, (_, file) in cache.items()}
    live = _live_records(compiled, settings)
    problems = [Problem(*row) for entry in compiled.values() for row in entry["problems"]]
    if current := freshness.open_current(state_root, sources):
        current.close()
    else:
        header = sources | _summary(compiled, settings) | {"fold_case": fold_case}
        index = write_index(live, header | {"owner": freshness.owner(state_root)})
        local.replace_file(f"{folder}/index", index)
    if read or len(compiled) != len(cached):
        _write_cache(folder, cache)
    return CompileReport(len(live), read, not current, (*settings.problems, *problems))


def _compile_files(root: Path, stamps: dict[str, str], cached: Cache, fold_case: bool) -> Cache:
    try:
        listed = {name: stamps.get(name, "") for name in memory_files(root)}
    except DDError as error:
        # An empty index that says why spares every later hook from trying again.
        local.log_failure(root.as_posix(), str(error))
        return {"": ("", _entry(None, [Problem(MEMORIES, 1, "", str(error))]))}
    return read_changed(root, listed, cached, lambda file: _compile_file(file, fold_case))


def _compile_file(file: MemoryFile, fold_case: bool) -> CompiledFile:
    if (memory := file.memory) is None:
        return _entry(None, list(file.problems))
    record, fault = index_record(memory, file.name, fold_case)
    problem = Problem(file_path(file.name), 1, "check", f"left out: {fault}")
    problems = [problem] if fault and memory.status in LIVE else []
    kept = {"removed": removed_by_agent(memory)}
    return _entry(record | {"replaces": memory.replaces}, problems) | kept


def _entry(record: Record | None, problems: list[Problem]) -> CompiledFile:
    return {"record": record, "problems": [astuple(problem) for problem in problems]}


def _live_records(compiled: dict[str, CompiledFile], settings: Settings) -> list[Record]:
    records = [entry["record"] for entry in compiled.values() if entry["record"]]
    statuses = effective_statuses([SimpleNamespace(**record) for record in records])
    return [
        record | {"status": status}
        for record, status in zip(records, statuses, strict=True)
        if status in LIVE and record["topic"] not in settings.muted
    ]


def _summary(compiled: dict[str, CompiledFile], settings: Settings) -> Record:
    """The part of the index's header that holds settings and the figures for a session's start."""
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


def _seal(body: bytes, folder: str) -> bytes:
    """A first line that ties the cache to its content, to this DD and to this checkout."""
    return f"{__version__} {FORMAT} {os.lstat(folder).st_ino} {zlib.crc32(body)}".encode()


def _read_cache(folder: str) -> Cache:
    seal, _, body = (read_file(f"{folder}/compiled", _CACHE_BYTES) or b"").partition(b"\n")
    return json.loads(body) if seal == _seal(body, folder) else {}


def _write_cache(folder: str, cache: Cache) -> None:
    body = json.dumps(cache, separators=(",", ":")).encode()
    local.replace_file(f"{folder}/compiled", _seal(body, folder) + b"\n" + body)
