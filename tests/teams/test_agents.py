"""What an agent writes to a package or to the person's own memories waits for a person."""

import json
import shlex

from tests.support.acting import Actor
from tests.support.project import DELTADICTUM, Project, memory_data
from tests.teams.conftest import WEB, remember_in

DD = shlex.join(DELTADICTUM)
ADD = f"{DD} add --kind fact --title T --body B --not-derivable N --path '*.js' --topic"


def propose(agent, folder, topic, **keys):
    agent.writes(f"{folder}.dd/inbox/new.json", json.dumps(memory_data(topic, **keys)))
    return agent.last_reply.text


def waiting(project, queue):
    items = project.dd_json("review")[queue]
    return {(it["memory"]["topic"], it["memory"].get("source")) for it in items}


def test_a_personal_proposal_always_waits_and_stays_out_of_the_repository(monorepo):
    agent = Actor(monorepo)

    said = propose(agent, "", "my/habit", paths=["src/*.js"], personal=True, status="active")

    assert "stored as a candidate" in said
    assert waiting(monorepo, "candidates") == {("my/habit", "personal")}
    assert "my/habit" not in Actor(monorepo).read("src/tool.js").text
    assert monorepo.git("status", "--porcelain") == ""
    assert "accept my/habit" in agent.runs(f"{DD} accept my/habit").text
    assert waiting(monorepo, "candidates") == {("my/habit", "personal")}
    monorepo.dd("accept", "my/habit")
    agent.runs(f"{DD} list")
    assert "[PERSONAL] [TRAP] Title of my/habit" in Actor(monorepo).read("src/tool.js").text


def test_no_way_round_the_inbox_makes_a_personal_memory_live(tmp_path):
    bare = Project(tmp_path / "bare", tmp_path / "home", opted_in=False)
    agent, folder = Actor(bare), bare.home / ".config/deltadictum/memories"

    agent.runs(f"{ADD} by/command --personal")
    remember_in(folder, "the/persons")
    agent.runs(f"{ADD} the/persons --personal --replaces the/persons")
    with agent.calling("Write", file_path=str(folder / "by-file.toml"), content=""):
        remember_in(folder, "by/file")

    assert [each["title"] for each in bare.dd_json("list")] == ["Title of the/persons"]
    candidates = {topic for topic, _ in waiting(bare, "candidates")}
    assert candidates == {"by/command", "the/persons", "by/file"}


def test_what_an_agent_does_to_a_packages_memories_is_marked(monorepo, folders):
    label, agent = f"package {WEB}", Actor(monorepo)
    doomed = remember_in(folders["package"], "to/delete")

    Actor(monorepo, cwd=WEB).runs(f"{ADD} by/command")
    agent.appends(f"{WEB}/.dd/memories/from-package.toml", "# changed\n")
    agent.runs(f"rm {doomed}")

    assert waiting(monorepo, "unreviewed") == {("by/command", label), ("from/package", label)}
    assert waiting(monorepo, "removed") == {("to/delete", label)}
    monorepo.dd("restore", "to/delete")
    assert doomed.exists()


def test_proposals_and_requests_reach_a_package_and_cannot_override_a_pack(monorepo):
    agent = Actor(monorepo)
    agent.runs("cat src/tool.js")
    cited = {"body": "Keep `b` in src/tool.js.", "evidence": ["src/tool.js"]}

    def request(topic):
        asked = {"request": "archive", "target": topic, "why": "It is wrong."}
        agent.writes(".dd/inbox/ask.json", json.dumps(asked))
        return agent.last_reply.text

    assert ".dd/packs/style" in propose(agent, "", "from/pack", paths=["src/tool.js"], **cited)
    propose(agent, f"{WEB}/", "web/new", paths=["src/app.js"], body="Mind src/app.js.")
    assert "is filed" in request("from/package")
    assert "rejected" in request("from/pack")
    assert waiting(monorepo, "candidates") == {("from/pack", None), ("web/new", f"package {WEB}")}
    assert waiting(monorepo, "requests") == {("from/package", f"package {WEB}")}
