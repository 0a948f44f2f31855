"""Many processes at once, and many branches."""

import json
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.support.hook import Agent
from tests.support.project import memory_data

# Eight processes for the price of one import. Each revises one topic and adds one of its own.
WRITERS = f"""
import os
from deltadictum_core.store import editing, review, rewrite
from deltadictum_core.store.store import Store

print("ready", flush=True)
for number in range(8):
    if not os.fork():
        store = Store(".")
        for topic in ("shared/topic", f"own/n{{number}}"):
            data = {memory_data()!r} | {{"topic": topic, "body": f"From {{number}}."}}
            entry = editing.add(store, data, revise=True).entry
            if not entry.is_live:
                review.accept(store, entry.memory.id)
        os._exit(0)
assert [os.wait()[1] for _ in range(8)] == [0] * 8
"""


def test_eight_writers_beside_thirty_two_hooks(project, runner):
    project.remember("steady/topic")
    project.remember("shared/topic")
    runner.dd(project, "compile")
    agents = [Agent(project, f"session-{number % 8}") for number in range(32)]
    argv = [sys.executable, "-c", WRITERS]

    with subprocess.Popen(argv, cwd=project.root, stdout=subprocess.PIPE) as writers:
        writers.stdout.readline()
        with ThreadPoolExecutor(32) as pool:
            told = list(pool.map(lambda agent: agent.read("tests/a.py").text, agents))

    assert writers.returncode == 0
    steady = [a.session for a, text in zip(agents, told, strict=True) if "of steady/" in text]
    assert sorted(steady) == [f"session-{number}" for number in range(8)]
    assert not any("DISPUTED" in text for text in told)
    statuses = Counter(each["status"] for each in runner.memories(project))
    assert statuses == {"active": 10, "superseded": 8}
    runner.dd(project, "compile")
    assert Agent(project).read("tests/a.py").text.count("[TRAP]") == 10


def test_branches_that_add_memories_merge_cleanly(project, runner):
    runner.dd(project, "init")
    project.commit()
    for branch in ("left", "right"):
        project.git("checkout", "-q", "-b", branch, "main")
        for topic in (f"only/{branch}", "on/both"):
            draft = json.dumps(memory_data(topic, body=f"{topic} says {branch}."))
            assert runner.dd(project, "add", "--file", "-", input=draft).status == 0
        runner.dd(project, "compile")
        project.commit()

    project.git("merge", "-q", "--no-edit", "left")

    runner.dd(project, "compile")
    told = Agent(project).read("tests/a.py").text
    assert (told.count("[TRAP]"), told.count("[DISPUTED]")) == (4, 2)
    assert project.git("status", "--porcelain") == ""
    chosen = next(project.root.glob(".dd/memories/on-both-*"))
    assert runner.dd(project, "accept", chosen.name).status == 0
    assert Counter(each["status"] for each in runner.memories(project))["active"] == 3
