"""Bringing the index up to date from a hook, without keeping the agent waiting for long."""

import os
import time

from deltadictum_core.index.freshness import (
    AT_CALL,
    AT_PROMPT,
    AT_START,
    COMPILE_LOCK,
    is_fresh,
    is_intact,
    open_compiled,
)
from deltadictum_core.index.reader import Index
from deltadictum_core.machine.detach import start_detached
from deltadictum_core.machine.system import try_lock
from deltadictum_core.state.fallback_dir import can_write, fallback_root
from deltadictum_core.state.local import ensure_folder, open_for_update

_PATIENCE = {AT_CALL: 0.9, AT_PROMPT: 3.0, AT_START: 3.0}
# With no old index to serve, giving up means silence. Harnesses abandon a hook from five seconds.
_PATIENCE_WITHOUT_INDEX = 4.5


def refresh(root: str, wanted: dict[str, str], verify_level: int) -> Index | None:
    """The new index, or the old one while a detached process finishes compiling."""
    return (
        _in_place(root, wanted, verify_level) if can_write(root) else _from_fallback(root, wanted)
    )


def _from_fallback(root: str, wanted: dict[str, str]) -> Index | None:
    state_root = fallback_root(root)
    index = open_compiled(state_root)
    if not (index and is_fresh(index, wanted) and is_intact(index)):
        from deltadictum_core.index.compile import compile_elsewhere

        if index:
            index.close()
        compile_elsewhere(root, state_root)
        index = open_compiled(state_root)
    if index:
        index.root = root
    return index


def _in_place(root: str, wanted: dict[str, str], verify_level: int) -> Index | None:
    folder, began, child = ensure_folder(root), time.time(), None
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
                child = start_detached("deltadictum_core.index.compile", "compile_detached", root)
            since = min(began, running_since or began) if index else began
            if time.time() - since > (
                _PATIENCE[verify_level] if index else _PATIENCE_WITHOUT_INDEX
            ):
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
