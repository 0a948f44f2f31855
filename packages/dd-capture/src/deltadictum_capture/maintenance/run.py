"""One round of maintenance."""

import time
from pathlib import Path

from attrs import frozen

from deltadictum_capture.maintenance.database import counters_lock, open_database, save_database
from deltadictum_capture.maintenance.retirement import Retirement, due_to_retire, retire
from deltadictum_capture.maintenance.rollup import follow_store, roll_up
from deltadictum_capture.maintenance.schedule import FOLDER
from deltadictum_capture.maintenance.sessions import modified
from deltadictum_core.api import local
from deltadictum_core.api.local import prune_sessions
from deltadictum_core.api.sources import CombinedStore
from deltadictum_core.api.store import Store, local_folder, refusal
from deltadictum_core.api.system import DDError

_FINISHED = "finished"
_WAIT_SECONDS = 60
_KEEP_SESSION_DAYS = 7


@frozen
class Round:
    """How many sessions were counted and pruned, and what was retired."""

    counted: int
    pruned: int
    retired: list[Retirement]


def maintain(root: Path | str, *, dry_run: bool = False) -> Round:
    store = Store(root := Path(root))
    if dry_run:
        with open_database(root) as db:
            counted = roll_up(root, CombinedStore(root).load(), db)
            return Round(counted, 0, list(due_to_retire(root, store.load(), db).values()))
    try:
        with counters_lock(root, _WAIT_SECONDS) as held:
            if not held:
                raise DDError("another DD process is running maintenance; try again later")
            return _maintain(store)
    except OSError as error:
        raise DDError(refusal(error)) from error


def _maintain(store: Store) -> Round:
    root = store.root
    local.hide_from_git(str(local_folder(root)))
    every_source = CombinedStore(root)
    with open_database(root) as db:
        counted = roll_up(root, every_source.load(), db)
        save_database(root, db)  # Before pruning, or a kill would lose what was pruned.
        pruned = prune_sessions(root.as_posix(), _KEEP_SESSION_DAYS)
        if retired := retire(store, db):
            follow_store(root, every_source.load(), db)
            save_database(root, db)
    local.replace_file(str(local_folder(root, FOLDER) / _FINISHED), b"%d\n" % time.time())
    return Round(counted, pruned, retired)


def last_finished(root: Path) -> float:
    """When maintenance last ran to its end; 0 for never."""
    folder = local.existing_folder(root.as_posix(), FOLDER)
    return modified(f"{folder}/{_FINISHED}") if folder else 0.0
