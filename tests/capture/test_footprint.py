"""What a session leaves in its footprint, and what it never does."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from deltadictum_capture.hook import answer, observe
from deltadictum_core.events import Call, Event, Outcome, Prompt, TurnEnd
from deltadictum_core.index.build import index_of
from deltadictum_core.limits import FOOTPRINT_BYTES
from deltadictum_core.matching.matcher import match
from deltadictum_core.model.convert import from_data
from deltadictum_core.state import footprint
from deltadictum_core.state.session import Session
from tests.support.project import Project, memory_data
from tests.support.working import FAILED, PASSED, Worker, proposal, with_a_store

TOKEN = "ghp_" + "Zq8xW3vB7nK2mP5tR9yL4cD6fH1jS0aGuEoI"


@pytest.fixture
def worker(project):
    return with_a_store(project)


def rows(worker, *types):
    return footprint.read(Session(worker.project.root.as_posix(), worker.session), types)


def stored(project):
    folders = [project.root / ".dd/local", project.root / ".dd/memories"]
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    return b"\n".join([file.name.encode() + file.read_bytes() for file in files]).decode("latin-1")


def test_recorded_calls_fire_the_same_memories_again(worker):
    worker.edited("src/store.py", "    pass", "    close_handle(path)")
    worker.ran("uv run alembic upgrade head")
    worker.ran("grep -rn 'rate limit' src")
    triggers = {
        "by/symbol": {"on": ["edit"], "paths": ["src/*.py"], "symbols": ["close_handle"]},
        "by/command": {"on": ["run"], "commands": ["alembic upgrade"]},
        "by/keyword": {"on": ["search"], "keywords": ["rate limit"]},
        "by/nothing": {"on": ["read"], "paths": ["src/store.py"]},
    }
    memories = [from_data(memory_data(t, triggers=[each]), t) for t, each in triggers.items()]

    events = [event for row in rows(worker) for event in footprint.events_of(row)]

    fired = {hit.memory.topic for hit in match(index_of(memories), events)}
    assert fired == {"by/symbol", "by/command", "by/keyword"}


def test_paths_are_right_when_the_harness_gives_the_folder_after_a_cd(worker):
    moved = Worker(worker.project, worker.session, cwd="src")

    moved.ran("cd src && sed -i s/a/b/ store.py")

    assert [event.get("path") for event in rows(worker)[0]["events"]] == ["src/store.py", None]


def test_planted_secrets_and_private_text_are_stored_nowhere(worker, project):
    worker.prompt("Ship the walrus feature")
    worker.ran(f"curl -H 'Authorization: Bearer {TOKEN}' https://example.invalid")
    worker.ran("DB_PASSWORD=plum_orchard_9 pytest", f"{FAILED}: plum_orchard_9".replace("\n", " "))
    worker.ran("deploy --token quince_tree && mysql --password='fig jam_jar' shop")
    worker.ran("API_KEY=pear_drop_77; deploy $API_KEY")
    worker.ran("make test", "FAILED tests/a.py::t - " + "x " * 128 + f"{TOKEN}\n1 failed in 1s")
    worker.ran(f"cat > a.py <<'EOF'\n# otter\nAPI_KEY = '{TOKEN}'\nEOF\npython - <<X\nbadger\nX")
    worker.ran("echo 'heron words' > notes.txt && git commit -m 'weasel'")
    worker.after("Grep", {"pattern": "postgres://app:lime_pickle@db/shop"})
    worker.has_read(f"keys/{TOKEN}.txt")
    worker.wrote("src/keys.py", f'db_password = "date_syrup_1"\nuse_key({TOKEN})\n"stoat_tale"\n')
    worker.wrote(".env", "MODE=marten_mode\n")
    worker.prompt(f"No, don't use that key, use {TOKEN} instead")
    assert (
        "rejected" in worker.proposed(proposal(body=f"open_store: {TOKEN}"), f"{TOKEN}.json").text
    )
    assert TOKEN[4:12] not in worker.stop().text
    project.dd("maintain")

    secrets = [TOKEN[4:12], "orchard", "quince", "jam_jar", "pear_drop", "pickle", "syrup"]
    private = ["walrus", "otter", "badger", "heron", "weasel", "stoat", "marten"]
    text = stored(project)
    assert [word for word in secrets + private if word in text] == []
    assert "use_key" in text
    assert len(rows(worker, "correction")) == 1


def test_a_project_that_did_not_opt_in_gets_nothing(tmp_path):
    project = Project(tmp_path / "plain", tmp_path / "home", opted_in=False)

    Worker(project).ran("pytest", FAILED)

    assert not (project.root / ".dd").exists()


def test_parallel_hooks_keep_every_row(worker):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(worker.has_read, [f"src/{number}.py" for number in range(16)]))

    assert len({row["events"][0]["path"] for row in rows(worker)}) == 16


def test_a_session_of_20000_calls_stays_within_its_limit_and_is_still_asked(project):
    session = Session(project.root.as_posix(), "long")
    footprint.append(session, [{"type": "start", "harness": "any"}])
    observe(session, Prompt("Go on", []))
    for number in range(20_000):
        observe(session, Outcome(Call([Event("read", f"src/{'deep/' * 40}{number}.py")]), 0))
    observe(session, Outcome(Call([], "pytest"), 1, FAILED))
    observe(session, Outcome(Call([Event("edit", "src/store.py")]), 0))
    observe(session, Outcome(Call([], "pytest"), 0, PASSED))

    assert "src/store.py" in answer(session, TurnEnd())
    files = list((project.root / ".dd/local/sessions/long").iterdir())
    assert sum(file.stat().st_size for file in files) <= FOOTPRINT_BYTES
    kept = footprint.read(session)
    assert kept[0]["type"] == "start"
    assert 4000 < len(kept) < 20_000
