"""A `.dd/` that is full or read-only, mounted in a namespace that only these tests see."""

import json

import pytest

from tests.support.hook import Agent
from tests.support.project import memory_data
from tests.support.working import proposal, with_a_store

READ_ONLY = "mount --bind .dd .dd && mount -o remount,bind,ro .dd"
SMALL = "cp -a .dd ../dd && mount -t tmpfs -o size=256k none .dd && cp -a ../dd/. .dd"
FILL = "! cat /dev/zero > .dd/filler"
CHANGES = [
    ["add", "--file", "new.json"],
    ["accept", "new"],
    ["archive", "old"],
    ["import", "--move"],
    ["mute", "a/b"],
    ["maintain"],
    ["compile"],
]
READINGS = [["list"], ["show", "old"], ["status"], ["recall", "body"], ["check"], ["health"]]


@pytest.fixture
def shell(project, runner):
    if not runner.can_mount:
        pytest.skip("`unshare` cannot make a mount namespace here")
    with_a_store(project)
    project.remember("a/b", name="old", hold=True)
    project.remember("a/b", name="new", status="candidate", replaces="old")
    project.write("new.json", json.dumps(memory_data("c/d")))
    project.write(".claude/rules/x.md", "---\npaths: ['src/**']\n---\nCall helper_x first.\n")
    project.write(".dd/inbox/lesson.json", json.dumps(proposal()))

    def run(line):
        done = runner.run(project.root, ["sh", "-c", line])
        assert done.status == 0, done

    return run


@pytest.mark.parametrize(
    "mount, fix", [(READ_ONLY, "writable"), (f"{SMALL} && {FILL}", "free some disk space")]
)
def test_commands_read_and_refuse_to_write_in_one_line(project, runner, shell, mount, fix):
    before = runner.memories(project)
    shell(mount)

    for command in CHANGES:
        done = runner.dd(project, *command)
        assert (done.status, done.err.count("\n")) == (1, 1), (command, done)
        assert fix in done.err, command

    assert [runner.dd(project, *command).status for command in READINGS] == [0] * len(READINGS)
    assert runner.memories(project) == before
    assert (project.root / ".claude/rules/x.md").exists()


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("mount", [READ_ONLY, f"{SMALL} && {FILL}"], ids=["read-only", "full"])
def test_hooks_still_deliver_and_hold_once(project, runner, shell, mount, compiled):
    if compiled:
        runner.dd(project, "compile")
    shell(mount)
    agent = Agent(project, "s")

    opening = runner.hook(project, agent.payload("SessionStart")).notice
    assert "1 live memory" in opening and "nothing new is saved" in opening
    runner.hook(project, agent.payload("UserPromptSubmit", prompt="work"))
    write = {"file_path": "tests/a.py", "content": ""}
    first, repeat = (runner.call(project, "s", "Write", **write) for _ in range(2))

    assert (first.held, "Body of a/b." in first.text, repeat.output) == (True, True, {})
    assert runner.hook(project, agent.payload("Stop")).output == {}
    runner.hook(project, agent.payload("SessionStart", source="compact"))
    assert "Body of a/b." in runner.call(project, "s", "Read", file_path="tests/a.py").text


def test_a_stand_in_folder_that_others_can_enter_is_not_used(project, runner, shell):
    shell(READ_ONLY)
    assert runner.call(project, "first", "Read", file_path="tests/a.py").text
    shell('chmod 777 "$TMPDIR"/deltadictum-*')
    assert runner.call(project, "second", "Read", file_path="tests/a.py").output == {}


def test_work_goes_on_from_any_amount_of_free_space(project, runner, shell):
    """The disk fills at another step each time. The inbox file is answered once there is room."""
    shell(SMALL)
    stop = Agent(project, "s").payload("Stop")
    for pages in range(8):
        shell(f"{FILL}; truncate -s -{pages * 4}k .dd/filler")
        runner.dd(project, "accept", "new")
        runner.hook(project, stop)
        live = [each["id"] for each in runner.memories(project) if each["status"] == "active"]
        assert len({"old", "new"} & set(live)) == 1
    shell("rm .dd/filler")
    runner.hook(project, stop)

    live = {m["topic"]: m["id"] for m in runner.memories(project) if m["status"] == "active"}
    assert (live["a/b"], len(live)) == ("new", 2)
