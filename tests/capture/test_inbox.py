"""Proposals and requests, and agents that go round the inbox."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import tomli_w

from deltadictum_capture.hook import answer
from deltadictum_capture.inbox.context import AdmissionContext
from deltadictum_capture.inbox.specificity import is_specific
from deltadictum_core.events import TurnEnd
from deltadictum_core.state.session import Session
from deltadictum_core.store.queue import review_queue
from deltadictum_core.store.store import Store
from tests.support.project import memory_data
from tests.support.working import Worker, proposal, with_a_store

CHECK = {
    "paths": ["src/*.py"],
    "if_content": "open_store",
    "say": "Close it.",
    "examples": {"violates": "open_store()", "passes": "other()"},
}


@pytest.fixture
def worker(project):
    return with_a_store(project)


def answered(project, content, name="lesson.json"):
    data = content if isinstance(content, bytes | str) else json.dumps(content)
    project.write(f".dd/inbox/{name}", data)
    return answer(Session(project.root.as_posix(), "one"), TurnEnd())


def memories(project):
    return [entry.memory for entry in Store(project.root).load().entries]


def inbox(project):
    return sorted(file.name for file in (project.root / ".dd/inbox").glob("[!.]*"))


def unreviewed(project):
    items = review_queue(project.root, Store(project.root).load())["unreviewed"]
    return sorted(item.entry.memory.topic for item in items)


def cites(path, **keys):
    return {"evidence": [{"type": "file", "path": path, **keys}]}


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"triggers": [{"on": ["tool"], "tools": ["Bash"]}]}, "can never match"),
        ({"triggers": [{"on": ["failure"], "output": ["error"]}]}, "will fire by chance"),
        ({"evidence": None}, "could verify no evidence"),
        ({"evidence": [{"type": "observation", "summary": "It passed"}]}, "verify no evidence"),
        ({"evidence": [{"type": "correction", "summary": "They said so"}]}, "verify no evidence"),
        (cites("Makefile"), "could verify no evidence"),
        (cites("gone.py", sha256="0" * 64), "not a file of this repository"),
        (cites(".dd/inbox/lesson.json"), "not a file of this repository"),
        (cites("src/store.py", lines=[90, 99]), "ends at line 5"),
        ({"triggers": [{"on": ["read"], "paths": ["scr/store.py"]}]}, "cannot fire"),
        ({"triggers": [{"on": ["run"], "paths": ["src/store.py"]}]}, "cannot fire"),
        ({"triggers": [{"on": ["read"]}]}, "is broad"),
        ({"triggers": [{"on": ["run"], "branches": ["main"]}]}, "is broad"),
        ({"triggers": [{"on": ["tool"], "tools": ["*/*"]}]}, "is broad"),
        ({"check": CHECK}, "has a check"),
        ({"check": CHECK | {"if_content": "unheard of"}}, "is not a finding"),
        ({"hold": True}, "asks for a hold"),
    ],
)
def test_an_unmet_condition_makes_a_candidate(worker, project, keys, reason):
    said = answered(project, proposal(**keys))

    assert "stored as a candidate" in said
    assert reason in said
    [memory] = memories(project)
    assert (memory.status, memory.hold, inbox(project)) == ("candidate", False, [])


def test_a_proposal_may_wait_for_an_error(worker, project):
    triggers = [{"on": ["failure"], "output": ["database is locked"]}, *proposal()["triggers"]]

    assert "stored as active" in answered(project, proposal(triggers=triggers))
    [memory] = memories(project)
    assert (memory.schema_version, memory.triggers[0].output) == (10, ("database is locked",))


def test_every_unmet_condition_is_named(worker, project):
    for number in range(25):
        project.write(f"src/{number}.py")
    project.write(".dd/config.json", '{"auto_accept": false}')
    project.remember("other/topic", title=proposal()["title"], body=proposal()["body"])
    broad = [{"on": ["read"], "paths": ["src/**"]}]

    said = answered(project, proposal(triggers=broad, evidence=None, check=CHECK))

    reasons = ["auto_accept", "is broad", "no evidence", "check", "duplicates"]
    assert [reason for reason in reasons if reason not in said] == []


def test_a_rejection_names_every_reason_and_the_file_stays_for_a_retry(worker, project):
    body = "Write clean code. DB_PASSWORD=plum_orchard"
    said = worker.proposed(proposal(body=body, kind="tip", not_derivable=None)).text

    reasons = ["rejected", "generic advice", "not_derivable", "a secret", "kind:"]
    assert [reason for reason in reasons if reason not in said] == []
    assert (inbox(project), memories(project)) == (["lesson.json"], [])
    assert project.git("status", "--porcelain") == ""
    assert worker.stop().text == Worker(project).has_read("Makefile").text == ""
    assert "stored as active" in worker.proposed(proposal()).text
    assert inbox(project) == []


def test_what_counts_as_specific(worker, project):
    python = "class Invoice:\n    def reconcile(self):  # TODO\n        raise ValueError(None)\n"
    project.write("src/billing/invoice.py", python)
    project.write("web/app.ts", "const x: any = 1; console.log(await x) // then git commit\n")
    project.write("package.json", '{"scripts": {"gen:api": "true"}}')
    project.write(".gitignore", ".env\n")
    around = AdmissionContext(Session(project.root.as_posix(), "one"))
    specific = [
        "Call open_store once.",
        "Leave store.py alone.",
        "Nothing in src/ may print.",
        "Run make proto first.",
        "The database listens on port 5433.",
        "The Makefile is generated.",
        "Call reconcile after each import.",
        "Invoice.total excludes tax.",
        "The billing module is deployed apart.",
        "Run npm run gen:api after editing the schema.",
        "The vendor allows 3 requests per second.",
    ]
    generic = [
        "Always write tests and make sure they pass.",
        "Use camelCase in JavaScript, e.g. for variables, and/or avoid console.log.",
        "Prefer `const` and aim for 100% coverage.",
        "1. Read the code. 2. Handle errors in the store.",
        "Keep lib/helpers.py tidy and call some_function().",
        "Keep functions under 50 lines, and aim for 80% test coverage.",
        "Follow the OWASP Top 10, and write ISO 8601 dates.",
        "Use `const`, avoid `any`, and remove console.log before you git commit.",
        "Check for `None`, raise ValueError and leave no `TODO`.",
        "Never commit .env files; add them to .gitignore.",
        "Put tests in the tests folder.",
    ]

    assert [text for text in specific + generic if is_specific(around, text)] == specific


def test_a_proposal_cannot_set_its_own_records(worker, project):
    forged = {"id": "mine", "status": "contested", "origin": "user_explicit", "created": "2001"}
    review = {"reviewed": {"by": "person"}}

    said = answered(project, proposal(**forged, review=review, **cites("src/store.py", sha256="f")))

    [memory] = memories(project)
    assert "cannot set id, status, origin, review" in said
    assert (memory.status, memory.origin, memory.reviewed) == ("active", "model_initiated", False)
    assert memory.id != "mine"
    assert len(memory.evidence[0].sha256) == 64


def test_a_live_memory_is_only_ever_replaced_by_a_person(worker, project):
    project.remember("store/close-handles", name="old")

    assert "revision" in answered(project, proposal())
    assert "revision" in answered(project, proposal())
    assert "candidate" in answered(project, proposal(topic="new/topic", replaces="old"))

    found = {(memory.topic, memory.status, memory.replaces) for memory in memories(project)}
    assert len(memories(project)) == 3
    assert found == {
        ("store/close-handles", "active", None),
        ("store/close-handles", "candidate", "old"),
        ("new/topic", "candidate", None),
    }


def test_a_new_file_can_be_the_subject_and_suggests_the_triggers(worker, project):
    file = project.root / "src/cache.py"
    worker.wrote("src/cache.py", "def warm_cache():\n    pass\n")

    data = proposal(body="Call warm_cache first.", triggers=None, **cites(str(file)))

    assert "stored as active" in worker.proposed(data).text
    assert memories(project)[0].triggers[0].paths == ("src/cache.py",)


def test_a_correction_vouches_only_for_its_own_subject(worker):
    worker.ran("npm install")
    worker.prompt("No, don't use npm here. We always use pnpm.")
    claimed = {"evidence": [{"type": "correction", "summary": "The user said so"}]}
    on_npm = [{"on": ["run"], "commands": ["npm install"]}]
    data = proposal(topic="tools/pnpm", title="Use pnpm", body="Never npm.", triggers=on_npm)

    assert "stored as a candidate" in worker.proposed(proposal(**claimed)).text
    assert "stored as active" in worker.proposed(data | claimed).text


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.json", json.dumps(proposal()).encode("utf-8-sig"), "stored as active"),
        ("a.json", json.dumps(proposal()).encode("utf-16"), "stored as active"),
        ("a.toml", tomli_w.dumps(proposal()), "stored as active"),
        ("a.json", json.dumps([proposal()]), "stored as active"),
        ("a.json", json.dumps(proposal(evidence=["src/store.py:4-5"])), "stored as active"),
        ("a.json", json.dumps(proposal(evidence={"path": "src/store.py"})), "stored as active"),
        ("a.json", json.dumps(proposal(topic="area/subject")), "topic: is not filled in"),
        ("a.json", json.dumps(proposal(not_derivable="N/A")), "not_derivable: is not filled in"),
        ("a.json", '{"topic": ', "not valid JSON"),
        ("a.json", "[]", "one object"),
        ("a.json", " " * 70_000, "larger than 64 KB"),
        ("a.md", "A lesson", "must end in .json"),
        ("a.json", json.dumps(proposal(triggers=7, evidence="x", title=[])), "rejected"),
    ],
    ids=range(13),
)
def test_files_as_they_may_be_saved(worker, project, name, content, words):
    assert words in answered(project, content, name)


def test_a_file_that_a_shell_wrote_is_answered_after_that_call(worker, project):
    command = f"mkdir -p .dd/inbox && cat > .dd/inbox/a.json <<'EOF'\n{json.dumps(proposal())}\nEOF"
    project.run(["sh", "-c", command])

    assert "stored as active" in worker.ran(command).text


def test_links_are_not_followed(worker, project, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "a.json").write_text(json.dumps(proposal()), "utf-8")
    (project.root / ".dd/inbox").symlink_to(outside)
    assert worker.stop().text == ""

    (project.root / ".dd/inbox").unlink()
    (project.root / ".dd/inbox").mkdir()
    (project.root / ".dd/inbox/a.json").symlink_to(outside / "a.json")
    assert "rejected" in worker.stop().text
    assert memories(project) == []
    assert (outside / "a.json").exists()


def test_a_file_that_came_with_a_clone_is_left_alone(worker, project):
    project.write(".dd/inbox/a.json", json.dumps(proposal()))
    project.commit()

    assert worker.has_read("src/store.py").text == ""
    assert project.git("status", "--porcelain") == ""


def test_a_file_is_answered_once_among_parallel_sessions(worker, project):
    project.write(".dd/inbox/a.json", json.dumps(proposal()))
    project.write(".dd/inbox/b.json", "{")

    with ThreadPoolExecutor(6) as pool:
        said = "".join(pool.map(lambda _: Worker(project).ran("./save.sh").text, range(6)))

    assert (said.count("stored as"), said.count("rejected"), len(memories(project))) == (1, 1, 1)


def test_many_answers_keep_to_the_delivery_limit(worker, project):
    project.write(".dd/config.json", '{"delivery_limit": 2000}')
    for number in range(4):
        project.write(f".dd/inbox/{number}.json", json.dumps({f"k{n}": 1 for n in range(50)}))

    answers = [answer(Session(project.root.as_posix(), "one"), TurnEnd()) for _ in range(5)]

    assert max(map(len, answers)) <= 2000
    assert "".join(answers).count("rejected") == 4


def test_a_request_waits_for_a_person(worker, project):
    project.remember("old/advice")
    request = {"request": "archive", "target": "old/advice", "why": "The hang is gone."}

    assert "waits for a person" in answered(project, request)
    assert "no memory is named" in answered(project, request | {"target": "no/such"})
    assert memories(project)[0].status == "active"
    assert "The hang is gone." in project.dd("review").stdout


def test_writing_into_the_store_is_pointed_to_the_inbox(worker, project):
    project.remember("by/person")
    project.remember("by/shell", name="shell")

    by_tool = worker.wrote(".dd/memories/tool.toml", tomli_w.dumps(memory_data("by/tool")))
    by_shell = worker.ran("sed -i s/hung/slow/ .dd/memories/shell.toml")

    assert ".dd/inbox/" in by_tool.text
    assert ".dd/inbox/" in by_shell.text
    assert unreviewed(project) == ["by/shell", "by/tool"]


def test_an_agents_accept_is_not_a_review_and_a_persons_is(worker, project):
    for topic in ("by/agent", "by/person"):
        project.remember(topic, status="candidate", origin="model_initiated")
    worker.prompt()
    project.dd("accept", "by/person", "by/agent")

    said = worker.ran("python -I -m deltadictum_core accept by/agent").text

    assert ".dd/inbox/" in said
    assert unreviewed(project) == ["by/agent"]


def test_an_agents_add_is_told_from_what_a_pull_brought(worker, project):
    project.write("new.json", json.dumps(memory_data("by/agent")))
    worker.prompt()
    project.remember("by/pull")
    project.dd("add", "--file", "new.json")

    worker.ran("git pull && uv run deltadictum add --file new.json")

    assert unreviewed(project) == ["by/agent"]


def test_looking_at_the_store_and_using_git_are_not_changes(worker, project):
    project.remember("by/person", name="a")
    commands = [
        "cat .dd/memories/a.toml; deltadictum review --json; deltadictum add --help",
        "git checkout main -- .dd/memories/a.toml && git add .dd/memories/a.toml",
        "git commit -m 'deltadictum accept by/person'",
    ]

    assert [worker.ran(command).text for command in commands] == ["", "", ""]
    assert unreviewed(project) == []
