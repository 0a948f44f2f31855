"""Each limit at its value and just past it, and inputs shaped to cost more than their size.

Processes run under a cap on memory and processor time. Linear work stays far below both on any
machine, and each shape is large enough that quadratic work would not.
"""

import json
import subprocess

import pytest

from deltadictum_core import limits
from tests.lsp.editor import NEVER, SHARED_LOOP, check, started
from tests.support.hook import Reply, hook_argv, recorded
from tests.support.project import DELTADICTUM, memory_data

resource = pytest.importorskip("resource")

MOST_BYTES, MOST_SECONDS = 1 << 30, 30
READS = {
    "claude-code": "PreToolUse-read",
    "codex": "pre_patch_update",
    "grok-build": "pre_read",
    "opencode": "before_read",
}
FILES = " ".join(f"src/{number}.py" for number in range(10_000))
WORDS = " ".join(f"x{number}" for number in range(50_000))


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
    if hasattr(resource, "prlimit"):  # Only Linux enforces a cap on memory.
        resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))


def capped(project, argv, data=b""):
    return subprocess.run(
        argv, input=data, cwd=project.root, env=project.env, capture_output=True, preexec_fn=cap
    )


def hook(project, payload, host="claude-code", size=0):
    data = json.dumps(payload, ensure_ascii=False).encode().ljust(size)
    done = capped(project, hook_argv(host), data)
    assert (done.returncode, done.stderr) == (0, b"")
    return Reply(done.stdout)


def dd(project, *args):
    done = capped(project, [*DELTADICTUM, *args])
    assert done.returncode in (0, 1)
    assert b"Traceback" not in done.stderr, done.stderr
    return (done.stdout + done.stderr).decode()


def call(agent, tool, **given):
    return agent.payload("PreToolUse", tool_name=tool, tool_input=given, tool_use_id="1")


def bad_text(size):
    return "BAD\n".ljust(size, "x")


@pytest.mark.parametrize("host", READS)
def test_a_payload_is_answered_up_to_the_limit(project, agent, host):
    project.remember(paths=["src/**"])
    payload = recorded(project, host, READS[host])

    assert hook(project, payload, host, limits.PAYLOAD_BYTES + 1).output == {}
    [logged] = agent.failures()
    assert "larger than 32 MB" in logged
    assert "Body of" in hook(project, payload, host, limits.PAYLOAD_BYTES).text


def test_a_memory_file_is_read_up_to_the_limit(project, agent):
    for topic, extra in (("size/full", 0), ("size/over", 1)):
        file = project.remember(topic, paths=["src/**"])
        file.write_bytes(file.read_bytes().ljust(limits.MEMORY_FILE_BYTES + extra, b"#"))

    [line] = [line for line in dd(project, "lint").split("\n") if "larger than 64 KB" in line]
    assert "size-over" in line
    said = hook(project, call(agent, "Read", file_path="src/a.py")).text
    assert ("size/full" in said, "size/over" in said) == (True, False)


def test_an_inbox_file_is_read_up_to_the_limit(project, agent):
    project.write("src/a.py")
    for name, extra in (("full", 0), ("over", 1)):
        data = memory_data(f"size/{name}", paths=["src/a.py"], body="Never rename src/a.py.")
        text = json.dumps(data).ljust(limits.MEMORY_FILE_BYTES + extra)
        project.write(f".dd/inbox/{name}.json", text)

    assert "larger than 64 KB" in hook(project, agent.payload("Stop")).text
    assert [file.name for file in project.root.glob(".dd/inbox/*.json")] == ["over.json"]
    assert len(list(project.root.glob(".dd/memories/size-full-*"))) == 1


def test_a_file_is_judged_up_to_the_limit(project, agent):
    project.remember(triggers=NEVER, check=check(when="edit"))
    for name, extra in (("full.txt", 0), ("over.txt", 1)):
        text = bad_text(limits.JUDGED_FILE_BYTES + extra)
        reply = hook(project, call(agent, "Write", file_path=name, content=text))
        assert (f"{name}:1" in reply.text, "4 MB" in reply.notice) == (not extra, bool(extra))
        project.write(name, text)

    said = dd(project, "check", "--all")
    assert ("full.txt:1" in said, "over.txt:1" in said, "4 MB" in said) == (True, False, True)


@SHARED_LOOP
async def test_the_editor_keeps_the_limits(project):
    project.remember(triggers=NEVER, check=check())
    memory = project.remember("size/over")
    async with started(project.home) as editor:
        full = await editor.open(project.write("a.txt"), bad_text(limits.JUDGED_FILE_BYTES))
        over = await editor.open(project.write("b.txt"), bad_text(limits.JUDGED_FILE_BYTES + 1))
        text = memory.read_text("utf-8").ljust(limits.MEMORY_FILE_BYTES + 1, "#")
        long = await editor.open(memory, text)

    [[found], [skipped], [refused]] = [buffer.diagnostics for buffer in (full, over, long)]
    assert (found.message, "4 MB" in skipped.message) == ("Not this.", True)
    assert "64 KB" in refused.message


@pytest.fixture
def every_trigger(project):
    triggers = [
        {"on": ["edit", "write", "search"], "symbols": ["open_store"]},
        {"on": ["prompt", "search"], "keywords": ["deploy"]},
        {"on": ["edit"], "commands": ["rm src/last.py"]},
    ]
    project.remember(triggers=triggers, check=check(when="edit"))
    project.write("src/a.py", "a\n" * 100_000)


@pytest.mark.usefixtures("every_trigger")
@pytest.mark.parametrize(
    "command",
    [
        f"rm {FILES} src/last.py",
        f"sed -i 's/a/{WORDS} open_store/' {FILES}",
        f"grep '{WORDS} deploy' {FILES}",
    ],
    ids=["rm", "sed", "grep"],
)
def test_what_thousands_of_files_share_is_matched_once(project, agent, command):
    assert "Body of" in hook(project, call(agent, "Bash", command=command)).text


@pytest.mark.usefixtures("every_trigger")
def test_a_long_run_of_combining_marks_is_read(project, agent):
    prompt = "a" + "\u1dc0\u1dc2" * 300_000 + " deploy"
    assert "Body of" in hook(project, agent.payload("UserPromptSubmit", prompt=prompt)).text


@pytest.mark.usefixtures("every_trigger")
def test_an_edit_that_multiplies_a_file_is_not_carried_out(project, agent):
    edit = {"old_string": "a", "new_string": "open_store " * 10_000, "replace_all": True}
    reply = hook(project, call(agent, "Edit", file_path="src/a.py", **edit))
    assert ("Body of" in reply.text, "4 MB" in reply.notice) == (True, True)


@pytest.mark.usefixtures("every_trigger")
@pytest.mark.parametrize(
    "hunks",
    ["@@\n" + " a\n" * 50_000 + "-b\n", "@@\n-a \n+b\n" * 20_000],
    ids=["near misses", "loose hunks"],
)
def test_a_patch_that_is_slow_to_apply_still_delivers(project, agent, hunks):
    given = {"command": f"*** Update File: src/a.py\n{hunks}+open_store\n"}
    payload = recorded(project, "codex", "pre_patch_update", tool_input=given)
    assert "Body of" in hook(project, payload, "codex").text


@pytest.mark.usefixtures("every_trigger")
def test_a_large_file_that_a_call_changes_thousands_of_times_is_skipped(project):
    project.write("src/b.py", "x" * 1_000_000)
    given = {"command": "*** Update File: src/b.py\n@@\n+b\n" * 2000}
    payload = recorded(project, "codex", "pre_patch_update", tool_input=given)
    assert "too many times" in hook(project, payload, "codex").notice


@pytest.mark.usefixtures("every_trigger")
def test_a_path_that_no_file_can_have_is_passed_over(project, agent):
    deep = f"{project.root}{'/a' * 200_000}"
    read = call(agent, "Read", file_path=deep)
    for payload in (read, read | {"cwd": deep}, call(agent, "Glob", pattern=deep)):
        assert hook(project, payload).output == {}
    assert agent.failures() == []


def test_braces_cannot_blow_a_memory_up(project, agent):
    project.remember("many/patterns", paths=[f"{n}" + "{a,b,c}" * 6 for n in range(1000)])
    project.remember("long/pattern", paths=["x" * 50_000 + "{a,b,c}" * 6])
    project.remember("fair/use", paths=["src/" + "{a,b,c}" * 6])

    assert dd(project, "lint").count("too many alternatives") == 2
    assert "fair/use" in hook(project, call(agent, "Read", file_path="src/abcabc")).text


def test_deep_nesting_in_a_memory_file_is_refused(project):
    texts = {
        "key.toml": "a." * 30_000 + "a = 1",
        "table.toml": "[" + "'a' . " * 10_000 + "a]",
        "array.toml": "a = " + "[" * 60_000,
        "array.json": "[" * 60_000,
    }
    for name, text in texts.items():
        project.write(f".dd/memories/{name}", text)

    assert dd(project, "lint").count("nested too deeply") == len(texts)
