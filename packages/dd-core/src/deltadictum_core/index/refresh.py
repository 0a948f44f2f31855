"""Bringing the index up to date from a hook, without keeping the agent waiting for long."""

import os
import time

from deltadictum_core.index.freshness import (
    AT_CALL,
    COMPILE_LOCK,
    index_root,
    is_fresh,
    open_compiled,
    open_current,
    open_kept_in,
)
from deltadictum_core.index.reader import Index
from deltadictum_core.machine.detach import start_detached
from deltadictum_core.machine.system import try_lock
from deltadictum_core.state.local import (
    can_write,
    ensure_folder,
    ensure_private_root,
    fallback_root,
    open_for_update,
)

_PATIENCE_AT_CALL, _PATIENCE = 0.9, 3.0
# With no old index to serve, giving up means silence. Harnesses abandon a hook from five seconds.
_PATIENCE_WITHOUT_INDEX = 4.5


def _from_fallback(root: str, wanted: dict[str, str]) -> Index | None:
    """The index of a project that cannot be written to, which is kept in the fallback folder."""
    state_root = fallback_root(root)
    if not (index := open_current(state_root, root, wanted)):
        from deltadictum_core.index.compile import compile_store

        compile_store(root, state_root)
        index = open_kept_in(state_root, root)
    return index


def refresh(root: str, wanted: dict[str, str], verify_level: int) -> Index | None:
    """The new index, or the old one while a detached process finishes compiling."""
    state_root = root if index_root(root) == root else ensure_private_root(root)
    if not can_write(state_root):
        return _from_fallback(root, wanted)
    folder, began, child = ensure_folder(state_root), time.time(), None
    patience = _PATIENCE_AT_CALL if verify_level == AT_CALL else _PATIENCE
    # Of many parallel hooks, the one that holds the gate starts the compiler for all.
    gate = open_for_update(f"{folder}/compile.gate")
    try:
        while True:
            ended = child is not None and child.poll() is not None
            may_start = child is None and try_lock(gate)
            running_since = _compiling_since(folder)
            index = open_compiled(root)
            if ended or (index and is_fresh(index, wanted)):
                return index
            if may_start and running_since is None:
                child = start_detached("deltadictum_core.index.compile", "compile_store", root)
            since = min(began, running_since or began) if index else began
            if time.time() - since > (patience if index else _PATIENCE_WITHOUT_INDEX):
                return index
            if index:
                index.close()
            time.sleep(0.01 if child else 0.03)
    finally:
        os.close(gate)


def _compiling_since(folder: str) -> float | None:
    lock = open_for_update(f"{folder}/{COMPILE_LOCK}")
    try:
        return None if try_lock(lock) else os.fstat(lock).st_mtime
    finally:
        os.close(lock)
