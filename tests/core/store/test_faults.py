import errno
import itertools
import json
import os
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager

import pytest

from deltadictum_core.errors import DDError
from deltadictum_core.machine import system
from deltadictum_core.store import review
from deltadictum_core.store.store import Store
from deltadictum_core.store.transaction import recover
from tests.core.store.samples import files, statuses
from tests.support.project import memory_data

BEFORE = {"old": "active", "new": "candidate"}
AFTER = {"old": "superseded", "new": "active"}

WRITER = f"""
import sys
from deltadictum_core.store import editing, review
from deltadictum_core.store.store import Store

store = Store(".")
for number in range(int(sys.argv[1])):
    entry = editing.add(store, {memory_data("a/b")!r}, revise=True).entry
    print(entry.memory.id, flush=True)
    if not entry.is_live:
        review.accept(store, entry.memory.id)
"""


class Crash(BaseException):
    pass


@contextmanager
def failing_from(step, error):
    """Make the `step`th change to the disk fail, and all later ones, as if the process had died."""
    calls = itertools.count()

    def guarded(real):
        def call(*args, **options):
            if not str(args[0]).endswith(".lock") and next(calls) >= step:
                raise error
            return real(*args, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in ("replace", "unlink", "rmdir", "fsync"):
            patch.setattr(os, name, guarded(getattr(os, name)))
        patch.setattr(system, "write_all", guarded(system.write_all))
        yield


def interrupted_acceptances(project, error):
    """Yield after an acceptance of JSON and TOML files has failed at each of its steps in turn."""
    for step in itertools.count():
        shutil.rmtree(project.root / ".dd")
        old = memory_data("a/b", title="old", schema_version=8)
        project.write(".dd/memories/old.json", json.dumps(old))
        project.remember("a/b", name="new", title="new", status="candidate", replaces="old")
        try:
            with failing_from(step, error):
                review.accept(Store(project.root), "new")
        except (Crash, DDError):
            yield
        else:
            assert step > 8
            return


@pytest.mark.parametrize("error", [Crash(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_failure_at_each_step_leaves_all_or_nothing(project, error):
    outcomes = []
    for _ in interrupted_acceptances(project, error):
        assert statuses(project) in (BEFORE, AFTER)
        recover(project.root)
        outcomes.append(statuses(project))
        done = outcomes[-1] == AFTER
        assert set(files(project)) == {"new.toml", "old.toml" if done else "old.json"}
        assert Store(project.root).load().find("old").memory.status == outcomes[-1]["old"]
    assert (outcomes[0], outcomes[-1]) == (BEFORE, AFTER)


def test_losing_the_journal_at_each_step_harms_nothing(project):
    for _ in interrupted_acceptances(project, Crash()):
        shutil.rmtree(project.root / ".dd/local")
        assert statuses(project) in (BEFORE, AFTER)
        review.archive(Store(project.root), "a/b")
        assert Store(project.root).load().live == ()


def test_recovery_keeps_what_a_person_changed_since(project):
    for _ in interrupted_acceptances(project, Crash()):
        edited = project.remember("a/b", name="new", title="mine", status="candidate").read_bytes()
        old_was_live = statuses(project)["old"] == "active"
        recover(project.root)
        assert files(project)["new.toml"] == edited
        assert (statuses(project)["old"] == "active") == old_was_live


def test_a_journal_that_came_with_a_clone_writes_nothing(project, tmp_path):
    journals = 0
    for number, _ in enumerate(interrupted_acceptances(project, Crash())):
        journals += (project.root / ".dd/local/transaction/journal.json").exists()
        clone = shutil.copytree(project.root / ".dd", tmp_path / f"clone{number}/.dd")
        assert not recover(clone.parent)
        assert {f.name: f.read_bytes() for f in (clone / "memories").iterdir()} == files(project)
    assert journals


@pytest.mark.parametrize("link", ["local", "local/transaction", "local/store.lock"])
def test_links_in_local_lead_nowhere(project, store, revision, tmp_path, link):
    kept = tmp_path / "outside/0"
    kept.parent.mkdir()
    kept.write_text("mine")
    path = project.root / ".dd" / link
    path.parent.mkdir(exist_ok=True)
    path.symlink_to(kept if link.endswith("lock") else kept.parent)
    review.accept(store, "new")
    assert statuses(project) == AFTER
    assert [(file.name, file.read_text()) for file in kept.parent.iterdir()] == [("0", "mine")]


@pytest.mark.skipif(os.name == "nt", reason="needs resource limits")
def test_a_write_that_the_system_cuts_short_loses_nothing(project, revision):
    before = files(project)
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    done = project.run([sys.executable, "-B", "-c", limit + WRITER, "1"])
    assert "DDError: cannot write in .dd" in done.stderr
    assert "free some disk space" in done.stderr
    assert not recover(project.root)
    assert files(project) == before


def test_a_read_only_folder_is_a_clear_error(project, store, revision, monkeypatch):
    before, replace = files(project), os.replace

    def refuse(source, target):
        # Permission bits would not stop tests that run as root.
        if "memories" in str(target):
            raise PermissionError(errno.EACCES, "Permission denied")
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(system.os, "replace", refuse)
        with pytest.raises(DDError, match=r"writable.*nothing was changed"):
            review.accept(store, "new")
    assert not recover(project.root)
    assert files(project) == before


def start_writer(project, rounds):
    command = [sys.executable, "-c", WRITER, str(rounds)]
    return subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE, text=True)


def test_eight_writers_leave_one_live_memory(project, store):
    writers = [start_writer(project, 3) for _ in range(8)]
    added = {id for writer in writers for id in writer.communicate()[0].split()}
    assert [writer.returncode for writer in writers] == [0] * 8
    entries = store.load().entries
    assert {entry.memory.id for entry in entries} == added
    assert Counter(entry.memory.status for entry in entries) == {"active": 1, "superseded": 23}


def test_a_writer_killed_at_random_moments_loses_nothing(project, store):
    moments, added = random.Random(1), set()
    for _ in range(6):
        with start_writer(project, 10_000) as writer:
            added.add(writer.stdout.readline().strip())
            time.sleep(moments.uniform(0, 0.08))
            writer.kill()
            added.update(writer.stdout.read().split())
        snapshot = store.load()
        assert (len(snapshot.live), snapshot.problems) == (1, ())
        assert added <= {entry.memory.id for entry in snapshot.entries}
    recover(project.root)
    assert [entry.memory.status for entry in store.load().entries].count("active") == 1
