"""DD inside the real Claude Code, with a scripted model: what reaches the model, and when."""

import json
import shutil
import uuid

import pytest

from tests.support import claude_code
from tests.support.harnesses import find_harness
from tests.support.installation import Copy

pytestmark = pytest.mark.live

# Grep and Glob are offered only when they are named.
TOOLS = ["--allowedTools", "Bash", "Read", "Edit", "Write", "Grep", "Glob", "Agent"]
DONE = {"text": "done"}


def bash(command):
    return "Bash", {"command": command}


# Each way touches `<its name>/file.txt`, which has a memory of its own.
WAYS = {
    "read": ("Read", {"file_path": "$PROJECT/read/file.txt"}),
    "edit": ("Edit", {"file_path": "$PROJECT/edit/file.txt", "old_string": "a", "new_string": "b"}),
    "write": ("Write", {"file_path": "$PROJECT/write/new.txt", "content": "new\n"}),
    "grep-tool": ("Grep", {"pattern": "a", "path": "$PROJECT/grep-tool/file.txt"}),
    "glob-tool": ("Glob", {"pattern": "*.txt", "path": "$PROJECT/glob-tool"}),
    "cat": bash("cat cat/file.txt"),
    "head": bash("head -n 3 head/file.txt"),
    "sed-print": bash("sed -n 1,2p sed-print/file.txt"),
    "grep": bash("grep -n a grep/file.txt"),
    "pipe": bash("cat pipe/file.txt | head -1"),
    "two-files": bash("cat README.md two-files/file.txt"),
    "cd": bash("cd cd && cat file.txt && cd .."),
    "grep-folder": bash("(cd cd; cd ..; grep -r a grep-folder)"),
    "git-show": bash("git show HEAD:git-show/file.txt"),
    "sed-in-place": bash("sed -i s/a/b/ sed-in-place/file.txt"),
    "redirect": bash("echo b > redirect/file.txt"),
    "heredoc": bash("cat > heredoc/file.txt <<'EOF'\nb\nEOF"),
    "tee": bash("echo b | tee -a tee/file.txt"),
    "mv": bash("mv mv/file.txt moved.txt"),
    "rm": bash("rm rm/file.txt"),
}


def remember(project, *names):
    for name in names:
        project.write(f"{name}/file.txt", "a\n")
        trigger = {"on": ["read", "search", "edit", "write"], "paths": [f"{name}/**"]}
        project.remember(f"ways/{name}", triggers=[trigger])
    project.write("README.md", "Nothing to know.\n")
    project.commit()
    project.dd("install", "--host", "claude-code")


def body(name):
    return f"Body of ways/{name}."


def call(name, arguments, **turn):
    return {"tools": [{"name": name, "input": arguments}], **turn}


def read(path, **turn):
    return call("Read", {"file_path": str(path)}, **turn)


def shown_to_person(session):
    printed = [line["stdout"] for line in session.stream if line.get("subtype") == "hook_response"]
    answers = [json.loads(text) for text in printed if text]
    return [answer["systemMessage"] for answer in answers if "systemMessage" in answer]


@pytest.fixture
def play(project):
    claude = find_harness("claude")

    def run(turns, *, cwd=project.root, prompt="Get on with it.", args=()):
        session = claude_code.run(
            claude, cwd, prompt, turns, args=[*args, *TOOLS], home=project.home, timeout=240
        )
        assert session.returncode == 0, session.stderr
        hooks = [line for line in session.stream if line.get("subtype") == "hook_response"]
        assert {(line["exit_code"], line["stderr"]) for line in hooks} == {(0, "")}
        assert [log.read_text("utf-8") for log in project.root.parent.rglob("hook.log")] == []
        return session

    return run


def test_nothing_comes_first_and_each_of_twenty_ways_brings_its_memory(project, play):
    remember(project, *WAYS)

    session = play([call(*way) for way in WAYS.values()])

    first, *after_each = session.requests
    [greeting] = shown_to_person(session)
    for trace in (greeting, "DD - ", "deltadictum", "Title of", "Body of"):
        assert trace not in json.dumps(first.body, ensure_ascii=False)
    arrivals = {name: [request.text().count(body(name)) for request in after_each] for name in WAYS}
    assert arrivals == {name: [0] * n + [1] * (20 - n) for n, name in enumerate(WAYS)}
    assert '"is_error": true' not in json.dumps(after_each[-1].body["messages"])


def test_a_subagent_gets_a_memory_that_its_parent_already_has(project, play):
    remember(project, "src")
    file = project.root / "src/file.txt"
    agent = {"description": "Look", "prompt": "Read it.", "run_in_background": False}

    session = play(
        [
            read(file),
            call("Agent", agent),
            read(file, subagent=True),
            call(*bash("cat src/file.txt"), subagent=True),
            DONE | {"subagent": True},
            call(*bash("cat src/file.txt")),
        ]
    )

    counts = [(r.subagent, r.text().count(body("src"))) for r in session.requests]
    assert [count for subagent, count in counts if subagent] == [0, 1, 1]
    assert counts[-1] == (False, 1)


@pytest.mark.parametrize("start", ["project/src", "worktree", "worktree/src"])
def test_a_session_started_in_a_subfolder_or_a_worktree_gets_the_memory(project, play, start):
    remember(project, "src")
    project.git("worktree", "add", "-q", "../worktree")
    cwd = project.root.parent / start

    session = play([call(*bash("cat file.txt" if cwd.name == "src" else "cat src/*"))], cwd=cwd)

    assert [request.text().count(body("src")) for request in session.requests] == [0, 1]
    assert project.git("-C", cwd, "status", "--porcelain") == ""


def test_a_memory_comes_again_after_compaction_but_not_after_a_resume(project, play):
    remember(project, "src")
    name, touch = str(uuid.uuid4()), [call(*bash("cat src/file.txt | head"))]

    def counts(*args):
        return [request.text().count(body("src")) for request in play(touch, args=args).requests]

    assert counts("--session-id", name) == [0, 1]
    assert counts("--resume", name) == [1, 1]
    play(
        [{"text": "<summary>A file was read.</summary>"}],
        prompt="/compact",
        args=["--resume", name],
    )
    assert counts("--resume", name) == [0, 1]


def test_installed_for_both_project_and_user_it_greets_and_delivers_once(project, play):
    remember(project, "src")
    project.dd("install", "--host", "claude-code", "--user")

    session = play([read(project.root / "src/file.txt")])

    assert len(shown_to_person(session)) == 1
    assert session.requests[-1].text().count(body("src")) == 1


def test_a_removed_installation_tells_the_person_and_blocks_nothing(project, play, tmp_path):
    remember(project, "src")
    Copy(tmp_path / "a copy").dd(project, "install", "--host", "claude-code")
    shutil.rmtree(tmp_path / "a copy")

    session = play([call(*bash("touch ran"))])

    [notice] = shown_to_person(session)
    assert "broken" in notice
    assert notice not in session.requests[-1].text()
    assert (project.root / "ran").exists()
