"""Replay of what the real Claude Code recorded, against what the real hook delivered to it."""

import json

import pytest

from tests.support import claude_code
from tests.support.harnesses import find_harness

pytestmark = pytest.mark.live


def reply(tool, subagent=False, **given):
    return {"tools": [{"name": tool, "input": given}], "subagent": subagent}


def test_replay_delivers_what_the_hook_did(project):
    claude = find_harness("claude")
    project.write("src/pay.py", "rate = 1\n")
    project.write("db/schema.sql", "-- empty\n")
    project.write(".claude/commands/look.md", "Look into this: $ARGUMENTS\n")
    project.remember("pay/file", paths=["src/pay.py"])
    project.remember("db/schema", paths=["db/**"])
    project.remember("pay/refund", triggers=[{"on": ["prompt"], "keywords": ["refund"]}])
    project.remember("new/edited", triggers=[{"on": ["edit"], "paths": ["new.py"]}])
    project.remember("held/push", hold=True, triggers=[{"on": ["run"], "commands": ["git tag"]}])
    project.commit()
    project.dd("install", "--host", "claude-code")
    read = reply("Read", file_path="$PROJECT/src/pay.py")
    turns = [
        read,
        reply("Agent", description="Look", prompt="The refund", run_in_background=False),
        reply("Bash", subagent=True, command="cat src/pay.py"),
        reply("Write", file_path="$PROJECT/new.py", content="x = 1\n"),
        reply("Bash", command="git tag"),
        reply("Bash", command="cd db"),
        reply("Bash", command="cat schema.sql ../src/pay.py"),
    ]
    options = {"home": project.home, "args": ["--allowedTools", "Bash"]}
    first = claude_code.run(claude, project.root, "/look the refund", turns, **options)
    options["args"] += ["--resume", first.stream[-1]["session_id"]]
    claude_code.run(claude, project.root, "/compact", [], **options)
    claude_code.run(claude, project.root, "Once more", [read], **options)

    [session] = project.dd_json("eval", "replay")["sessions"]

    activity = project.read(f".dd/local/sessions/{session['name']}/activity.jsonl")
    delivered = [json.loads(line) for line in activity.splitlines() if line]
    keys = ("topic", "agent", "event", "clause", "tokens")
    assert session["source"] == "transcript"
    assert len(delivered) == 6
    assert [[it[key] for key in keys] for it in session["deliveries"]] == [
        [it[key] for key in keys] for it in delivered
    ]
