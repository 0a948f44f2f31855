"""Compiling all a project's sources into one index, reading only the files that changed."""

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
from deltadictum_core.index.build import folds_case, index_record, with_source
from deltadictum_core.index.freshness import COMPILE_LOCK
from deltadictum_core.index.packages import met_packages
from deltadictum_core.index.reader import FORMAT
from deltadictum_core.index.writer import Record, write_index
from deltadictum_core.machine.paths import read_file
from deltadictum_core.machine.system import try_lock
from deltadictum_core.model.problems import Problem
from deltadictum_core.model.status import LIVE, effective_statuses
from deltadictum_core.settings import CONFIG, LOCAL_SETTINGS, Settings, load_settings
from deltadictum_core.sources.combined import problem_in_project
from deltadictum_core.sources.finding import find_packages, sources_of
from deltadictum_core.sources.placing import placed_in_project
from deltadictum_core.sources.precedence import Precedence, distinct_id
from deltadictum_core.sources.source import PERSONAL, PROJECT, Source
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
BySource = dict[Source, dict[str, CompiledFile]]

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
    state_root = place = root.as_posix()
    if freshness.index_root(place) != place:
        state_root = local.ensure_private_root(place)
    state_root = fallback_root or state_root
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
    own = {"folder": freshness.folder_stamp(place)}
    packages = find_packages(root, [f"{place}/{met}" for met in met_packages(place)])
    sources = sources_of(root, packages)
    others = [path for source in sources for path in _watched(root, source)]
    stamped: Record = own | {"packages": packages, "others": others}
    stamped["others_stamp"] = freshness.others_stamp(others)
    stamped["others_digest"] = freshness.others_digest(others)
    stamps = {source: freshness.stamps_in(_folder_of(root, source)) for source in sources}
    stamped["files"] = freshness.digest(stamps[PROJECT])
    time.sleep(_CLOCK_TICK)
    settings, cached = load_settings(root), _read_cache(folder)
    caches = {
        source: _compile_files(root, source, stamps[source], cached.get(source.folder, {}))
        for source in sources
    }
    read = sum(
        pair is not cached.get(source.folder, {}).get(name)
        for source, cache in caches.items()
        for name, pair in cache.items()
        if name
    )
    compiled = {s: {name: file for name, (_, file) in c.items()} for s, c in caches.items()}
    live = _live_records(root, compiled, settings)
    problems = [
        problem_in_project(Problem(*row), source)
        for source, files in compiled.items()
        for entry in files.values()
        for row in entry["problems"]
    ]
    if current := freshness.open_current(state_root, place, stamped):
        current.close()
    else:
        header = stamped | _summary(compiled, settings) | {"fold_case": fold_case}
        index = write_index(live, header | {"owner": freshness.owner(state_root)})
        local.replace_file(f"{folder}/index", index)
        if state_root != place:
            _empty_own_index(place)
    if read or sum(map(len, caches.values())) != sum(map(len, cached.values())):
        _write_cache(folder, {source.folder: cache for source, cache in caches.items()})
    return CompileReport(len(live), read, not current, (*settings.problems, *problems))


def _empty_own_index(root: str) -> None:
    """Hook commands tell by this file's time that the index is new, wherever it is kept."""
    with suppress(OSError):
        local.replace_file(f"{local.ensure_folder(root)}/index", b"")


def _folder_of(root: Path, source: Source) -> str:
    # The dot makes a stamp follow the link that a person may have made to their own folder.
    return f"{source.folder}/." if source == PERSONAL else f"{root.as_posix()}/{source.folder}"


def _watched(root: Path, source: Source) -> list[str]:
    """What a hook must stamp to notice a change in a source other than the project."""
    if source == PROJECT:
        return []
    settings = (CONFIG, LOCAL_SETTINGS) if source.kind == "package" else ()
    return [_folder_of(root, source), *(f"{root.as_posix()}/{source.name}/{it}" for it in settings)]


def _compile_files(root: Path, source: Source, stamps: dict[str, str], cached: Cache) -> Cache:
    store_root, fold_case = source.store_root(root), folds_case(root)
    try:
        listed = {name: stamps.get(name, "") for name in memory_files(store_root)}
    except DDError as error:
        # An empty index that says why spares every later hook from trying again.
        local.log_failure(root.as_posix(), str(error))
        return {"": ("", _entry(None, [Problem(MEMORIES, 1, "", str(error))]))}
    return read_changed(
        store_root, listed, cached, lambda file: _compile_file(file, root, source, fold_case)
    )


def _compile_file(file: MemoryFile, root: Path, source: Source, fold_case: bool) -> CompiledFile:
    if (memory := file.memory) is None:
        return _entry(None, list(file.problems))
    record, fault = index_record(placed_in_project(memory, source, root), file.name, fold_case)
    problem = Problem(file_path(file.name), 1, "check", f"left out: {fault}")
    problems = [problem] if fault and memory.status in LIVE else []
    kept = {"removed": removed_by_agent(memory)}
    return _entry(record | {"replaces": memory.replaces}, problems) | kept


def _entry(record: Record | None, problems: list[Problem]) -> CompiledFile:
    return {"record": record, "problems": [astuple(problem) for problem in problems]}


def _live_records(root: Path, compiled: BySource, settings: Settings) -> list[Record]:
    precedence, fold_case, live = Precedence(root, compiled, personal=True), folds_case(root), []
    owners = {record["id"]: PROJECT for record in _records(compiled[PROJECT])}
    for source, files in compiled.items():
        records = _records(files)
        statuses = effective_statuses([SimpleNamespace(**record) for record in records])
        for record, status in zip(records, statuses, strict=True):
            in_effect = {"status": status, "id": distinct_id(record["id"], source, owners)}
            if status not in LIVE or record["topic"] in settings.muted:
                continue
            if not (standing := precedence.standing(source, record["topic"])).silenced:
                live.append(with_source(record | in_effect, source, standing, fold_case))
    return live


def _records(files: dict[str, CompiledFile]) -> list[Record]:
    return [entry["record"] for entry in files.values() if entry["record"]]


def _summary(by_source: BySource, settings: Settings) -> Record:
    """The part of the index's header that holds settings and the figures for a session's start."""
    compiled = {
        name if source == PROJECT else f"{source.folder}/{name}": entry
        for source, files in by_source.items()
        for name, entry in files.items()
    }
    skipped = [name or MEMORIES for name, entry in compiled.items() if not entry["record"]]
    records = [
        r for source, it in by_source.items() if not source.is_read_only for r in _records(it)
    ]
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


def _read_cache(folder: str) -> dict[str, Cache]:
    """Each source's cache, by its folder."""
    seal, _, body = (read_file(f"{folder}/compiled", _CACHE_BYTES) or b"").partition(b"\n")
    return json.loads(body) if seal == _seal(body, folder) else {}


def _write_cache(folder: str, cache: dict[str, Cache]) -> None:
    body = json.dumps(cache, separators=(",", ":")).encode()
    local.replace_file(f"{folder}/compiled", _seal(body, folder) + b"\n" + body)
