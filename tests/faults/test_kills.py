"""Each kind of change, killed before each of its steps and at random moments, then run again."""

import itertools
import json
import random
import shutil
import signal

import pytest

from deltadictum_core.store.store import Store
from tests.support.hook import Agent
from tests.support.project import memory_data
from tests.support.working import proposal, with_a_store

RULE = "---\npaths: ['src/**']\n---\n# Rule {0}\n\nCall helper_{0} before open_store.\n"


def adding(project):
    project.write("new.json", json.dumps(memory_data("a/b", body="Wanted.")))
    return ["deltadictum", "add", "--file", "new.json", "--replaces", "old"], "", ["Wanted."]


def accepting(project):
    project.remember("a/b", name="new", body="Wanted.", status="candidate", replaces="old")
    return ["deltadictum", "accept", "new"], "", ["Wanted."]


def importing(project):
    for name in "xy":
        project.write(f".claude/rules/{name}.md", RULE.format(name))
    return ["deltadictum", "import", "--move"], "", ["helper_x", "helper_y"]


def compiling(project):
    return ["deltadictum", "compile"], "", ["Body of a/b."]


def maintaining(project):
    row = {"type": "delivery", "id": "old", "topic": "a/b", "at": 1, "tokens": 9}
    project.write(".dd/local/sessions/earlier/activity.jsonl", json.dumps(row))
    return ["deltadictum", "maintain"], "", ["Body of a/b."]


def answering(project):
    file = project.write(".dd/inbox/lesson.json", json.dumps(proposal()))
    given = {"tool_name": "Write", "tool_input": {"file_path": str(file)}, "tool_response": {}}
    payload = Agent(project, "s").payload("PostToolUse", **given)
    return ["hook", "claude-code"], json.dumps(payload), [proposal()["body"]]


def live_bodies(project):
    snapshot = Store(project.root).load()
    topics = [entry.memory.topic for entry in snapshot.live]
    assert (snapshot.problems, len(snapshot.with_id("old"))) == ((), 1)
    assert "a/b" in topics and len(topics) == len(set(topics))
    return [entry.memory.body for entry in snapshot.live]


@pytest.mark.parametrize(
    "prepare", [adding, accepting, importing, compiling, maintaining, answering]
)
def test_a_killed_change_loses_nothing_and_can_be_run_again(project, runner, tmp_path, prepare):
    with_a_store(project)
    project.remember("a/b", name="old")
    argv, sent, wanted = prepare(project)
    start = shutil.copytree(project.root, tmp_path / "start", ignore=shutil.ignore_patterns(".git"))

    def attempt(**fate):
        shutil.rmtree(project.root / ".dd")
        shutil.copytree(start, project.root, dirs_exist_ok=True)
        done = runner.run(project.root, argv, sent, **fate)
        assert done.status in (0, -signal.SIGKILL), done
        live_bodies(project)

        runner.run(project.root, argv, sent)

        live = live_bodies(project)
        assert [sum(text in body for body in live) for text in wanted] == [1] * len(wanted), fate
        assert list(project.root.glob(".dd/inbox/*.json")) == [], fate
        return done

    for step in itertools.count():
        if (whole := attempt(step=step)).status == 0:
            break
    assert step > 3
    moments = random.Random(prepare.__name__)
    for _ in range(2):
        attempt(kill_after=moments.uniform(0, whole.seconds))
    assert runner.dd(project, "compile").status == 0
    assert "[TRAP]" in runner.call(project, "later", "Read", file_path="tests/a.py").text
