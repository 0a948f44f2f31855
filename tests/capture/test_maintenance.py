import json
import os
import shutil
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from deltadictum_capture.health.usage import read_usage
from deltadictum_capture.maintenance import retirement, run
from deltadictum_capture.maintenance.run import maintain
from deltadictum_capture.maintenance.schedule import DAY, at_session_start
from deltadictum_core.settings import set_muted
from deltadictum_core.state.session import Session
from deltadictum_core.store.store import Store
from tests.support.hook import Agent
from tests.support.project import Project
from tests.support.sessions import age, record, remember_earlier, told

TOPIC = "db/pools"
COUNTERS = ".dd/local/maintenance/counters.sqlite"
NARROW = {"on": ["edit"], "paths": ["src/**"], "symbols": ["open_pool"]}
CHECK = {"paths": ["src/**"], "also_change": ["CHANGES"], "say": "Note it."}


@pytest.fixture
def starts(monkeypatch):
    """The detached runs that were asked for, none of which is started."""
    asked = []
    monkeypatch.setattr("deltadictum_core.api.git.start_detached", lambda *job: asked.append(job))
    return asked


def learned(project, after=3, **keys):
    project.write(".dd/config.json", json.dumps({"retire": {"after_sessions": after}}))
    remember_earlier(project, TOPIC, **{"origin": "model_initiated", "triggers": [NARROW]} | keys)


def miss(project, times=3, touch="edit src/a.py"):
    return [record(project, touch) for _ in range(times)]


def retired(project):
    return [each.topic for each in maintain(project.root).retired]


def usage(project):
    return read_usage(project.root, Store(project.root).load())


def start(project, id="next"):
    return at_session_start(Session(project.root.as_posix(), id))


def test_a_retirement_is_told_once_and_restore_undoes_it_for_good(project, starts):
    learned(project)
    project.commit()
    miss(project, 2)
    assert retired(project) == []
    miss(project, 1)
    assert f"Would retire {TOPIC}" in project.dd("maintain", "--dry-run").stdout
    assert project.git("status", "--porcelain") == ""

    assert f"deltadictum restore {TOPIC}" in project.dd("maintain").stdout
    mark = Store(project.root).load().find(TOPIC).memory.review.archived
    assert (mark.by, mark.why) == ("dd", "never fired in 3 sessions that touched its files")
    assert project.git("status", "--porcelain") == "M .dd/memories/db-pools.toml"
    assert f"`deltadictum restore {TOPIC}`" in start(project)
    assert start(project) == ""

    project.dd("restore", TOPIC)
    miss(project, 5)
    assert retired(project) == []


def test_what_was_restored_meanwhile_is_no_news(project, starts):
    learned(project)
    miss(project)
    assert retired(project) == [TOPIC]
    project.dd("restore", TOPIC)
    assert start(project) == ""


@pytest.mark.parametrize(
    "keys",
    [
        {"origin": "user_explicit"},
        {"review": {"reviewed": {"by": "person", "at": "2026-01-01"}}},
        {"review": {"accepted": {"by": "person"}}},
        {"check": CHECK},
        {"after": 0},
        {"after": "never"},
        {"status": "candidate"},
        {"triggers": [NARROW | {"on": ["write"]}]},
        {"triggers": [NARROW | {"paths": ["lib/**"]}]},
        {"triggers": [NARROW | {"not_paths": ["src/a.py"]}]},
        {"triggers": [{"on": ["edit"], "paths": ["src/**"]}]},
        {"triggers": [{"on": ["run"], "commands": ["make"]}]},
    ],
    ids=str,
)
def test_what_is_never_retired(project, keys):
    learned(project, **keys)
    miss(project)
    assert retired(project) == []


def test_the_files_of_a_trigger_without_paths_are_its_evidence(project):
    evidence = [{"type": "file", "path": "src/a.py"}]
    learned(project, triggers=[{"on": ["edit"], "symbols": ["open_pool"]}], evidence=evidence)
    miss(project, touch="edit src/b.py")
    assert retired(project) == []
    miss(project)
    assert retired(project) == [TOPIC]


def test_one_fire_keeps_a_memory(project):
    learned(project)
    record(project, "edit src/a.py", activity=[told(TOPIC)])
    miss(project, 5)
    assert retired(project) == []


def test_a_long_session_is_one_miss(project):
    learned(project)
    for _ in range(4):
        record(project, "edit src/a.py", "edit src/b.py", id="long")
        assert retired(project) == []
    assert usage(project).of("db-pools").misses == 1


@pytest.mark.parametrize("counted_first", [True, False])
def test_sessions_before_the_present_form_do_not_count(project, counted_first):
    learned(project)
    miss(project, 2)
    if counted_first:
        maintain(project.root)
    project.remember(TOPIC, origin="model_initiated", triggers=[NARROW], body="Reworded.")
    time.sleep(0.02)  # File times move in steps.
    miss(project, 2)
    assert retired(project) == []
    miss(project, 1)
    assert retired(project) == [TOPIC]


def test_sessions_in_which_it_was_muted_do_not_count(project, starts):
    learned(project)
    set_muted(project.root, TOPIC)
    for id in "abc":
        start(project, id)
        record(project, "edit src/a.py", id=id)
    set_muted(project.root, TOPIC, False)
    assert retired(project) == []


def test_counts_outlive_their_sessions_and_are_added_once(project):
    learned(project)
    old = record(project, activity=[told(TOPIC)])
    for _ in range(3):
        fresh = record(project, activity=[told(TOPIC)], id="growing")
        maintain(project.root)
    age(old, 8 * DAY)
    age(fresh, 6 * DAY)
    assert maintain(project.root).pruned == 1
    assert (old.exists(), fresh.exists()) == (False, True)
    shutil.rmtree(fresh)
    assert maintain(project.root).counted == 0
    use = usage(project).of("db-pools")
    assert (use.fires, use.tokens) == (4, 160)


@pytest.mark.parametrize(
    ("module", "step"),
    [(run, "save_database"), (run, "prune_sessions"), (run, "follow_store"), (retirement, "local")],
)
def test_a_run_that_dies_is_made_good_by_the_next(project, monkeypatch, starts, module, step):
    learned(project)
    remember_earlier(project, "db/used")
    age(record(project, activity=[told("db/used")]), 8 * DAY)
    miss(project)
    with monkeypatch.context() as patch, pytest.raises((TypeError, AttributeError)):
        patch.setattr(module, step, None)
        maintain(project.root)
    maintain(project.root)
    assert usage(project).of("db-used").fires == 1
    assert start(project).count(f"Retired {TOPIC},") == 1


def test_runs_beside_an_appending_session_lose_and_double_nothing(project):
    learned(project)
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(maintain, project.root) for _ in range(10)]
        for _ in range(200):
            record(project, activity=[told(TOPIC)], id="busy")
    assert [each.result().retired for each in runs] == [[]] * 10
    assert usage(project).of("db-pools").fires == 200


def test_counters_stay_bounded(project):
    learned(project)
    sizes = []
    for _ in range(3):
        for folder in [record(project, activity=[told(TOPIC)] * 2) for _ in range(210)]:
            age(folder, 8 * DAY)
        maintain(project.root)
        maintain(project.root)
        with closing(sqlite3.connect(project.root / COUNTERS)) as db:
            tables = db.execute("SELECT name FROM sqlite_master").fetchall()
            sizes.append(
                sum(db.execute(f"SELECT count(*) FROM {t}").fetchone()[0] for (t,) in tables)
            )
    assert sizes[0] == sizes[2]
    assert usage(project).overall().fires == 1260


@pytest.mark.parametrize("damage", ["garbage", "cut", "link", "folder", "schema", "value"])
def test_damaged_counters_heal(project, tmp_path, damage):
    learned(project)
    record(project, activity=[told(TOPIC)])
    maintain(project.root)
    file, outside = project.root / COUNTERS, tmp_path / "outside"
    outside.write_bytes(b"mine")
    if damage in ("garbage", "cut"):
        file.write_bytes(file.read_bytes()[:5000] if damage == "cut" else b"x" * 9000)
    elif damage in ("link", "folder"):
        file.unlink()
        file.symlink_to(outside) if damage == "link" else file.mkdir()
    else:
        bad = "DROP TABLE daily" if damage == "schema" else "UPDATE totals SET n = 'many'"
        with closing(sqlite3.connect(file)) as db:
            db.executescript(f"PRAGMA ignore_check_constraints = ON; {bad}")
    assert maintain(project.root).counted == 1
    assert usage(project).of("db-pools").fires == 1
    assert outside.read_bytes() == b"mine"


def test_garbage_rows_are_passed_over_and_no_text_reaches_sqlite(project):
    learned(project)
    secret = "ghp_" + "a1B2" * 9
    odd = [None, -1, 1e400, 10**30, secret, [secret], [[]], {"a": 1}, True]
    proposal = {"type": "proposal", "result": "rejected", "reasons": ["generic"]}
    folder = record(project, f"edit src/{secret}.py", activity=[told(TOPIC)], id=secret)
    for name, row in (("activity", told(TOPIC, "hold")), ("footprint", proposal)):
        row |= {"at": time.time()}
        lines = [json.dumps(row | {key: v}, separators=",:") for key in row for v in odd]
        with (folder / f"{name}.jsonl").open("ab") as file:
            file.write("\n".join(lines).encode() + b'\n\xff[1]\n{"type":"deliv')
    assert maintain(project.root).counted == 1
    use = usage(project).of("db-pools")
    assert use.fires - use.holds == 1
    assert secret.encode() not in (project.root / COUNTERS).read_bytes()


def test_a_linked_session_is_removed_and_not_followed(project, tmp_path):
    learned(project, after=1)
    (folder,) = miss(project, 1)
    outside = folder.rename(tmp_path / "outside")
    folder.symlink_to(outside)
    assert retired(project) == []
    assert not folder.is_symlink()
    assert (outside / "footprint.jsonl").exists()


def test_committed_counters_sessions_and_news_count_for_nothing(project, tmp_path, starts):
    learned(project, after=9)
    miss(project)
    maintain(project.root)
    project.write(".dd/config.json", '{"retire": {"after_sessions": 3}}')
    news = {"topic": "a/b", "file": "archived.txt", "checkout": 1}
    project.write("archived.txt", '"archived"')
    project.write(".dd/local/maintenance/retired.jsonl", json.dumps(news))
    project.git("add", "-f", ".dd/local")
    project.commit()
    project.git("clone", "-q", ".", str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone", project.home, git=False)
    age(clone.root / ".dd/memories", 60)
    assert retired(clone) == []
    assert start(clone) == ""
    assert retired(project) == [TOPIC]


def test_maintenance_starts_again_after_a_day(project, starts):
    for hours, runs in ((0, 1), (23, 1), (25, 2), (0, 2), (-48, 3)):
        age(project.root / ".dd", hours * 3600)
        start(project)
        assert len(starts) == runs


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.skipif(os.name == "nt", reason="lists processes with ps")
def test_fifty_simultaneous_starts_run_maintenance_once_and_leave_no_process(project):
    learned(project)
    miss(project)
    project.dd("compile")

    def running():
        listed = subprocess.run(["ps", "-eww", "-o", "pid,args"], capture_output=True, check=True)
        lines = listed.stdout.decode(errors="replace").splitlines()
        ours = [line for line in lines if f'"maintain","{project.root}"' in line]
        return {line.split()[0] for line in ours}

    # While the lock is held, every run that was started is still there to be counted.
    with run.counters_lock(project.root, 0), ThreadPoolExecutor(50) as pool:
        list(pool.map(lambda _: Agent(project).start(), range(50)))
        assert len(running()) == 1
    wait_until(lambda: not running())
    with ThreadPoolExecutor(5) as pool:
        notices = list(pool.map(lambda _: Agent(project).start().notice, range(5)))
    assert sum(f"restore {TOPIC}" in notice for notice in notices) == 1
    assert not running()


def test_real_hooks_leave_what_retirement_needs(project):
    learned(project, after=2)
    remember_earlier(project, "db/used", origin="model_initiated", paths=["src/**"])
    given = {"file_path": str(project.write("src/a.py", "a")), "old_string": "a", "new_string": "b"}
    for agent in (Agent(project), Agent(project)):
        agent.call("Edit", **given)
        agent.send("PostToolUse", tool_name="Edit", tool_input=given, tool_response={})
    assert retired(project) == [TOPIC]
    assert usage(project).of("db-used").by_field == {"paths": 2}
