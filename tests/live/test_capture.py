"""The learning loop inside the real Claude Code, with a scripted model."""

import json
import shlex
import sys

import pytest

from tests.support import claude_code
from tests.support.harnesses import find_harness
from tests.support.working import proposal

pytestmark = pytest.mark.live


def call(name, id, **given):
    return {"tools": [{"name": name, "id": f"toolu_{id}", "input": given}]}


def test_a_fix_becomes_a_memory_that_the_next_session_receives(project):
    project.write("src/store.py", "def open_store():\n    return 'open'\n")
    test = "from src.store import open_store\n\ndef test_it():\n    assert open_store() == 'shut'\n"
    project.write("tests/test_store.py", test)
    project.commit()
    project.dd("install", "--host", "claude-code", "--allow-inbox")
    claude, file = find_harness("claude"), "$PROJECT/src/store.py"
    run_tests = f"{sys.executable} -B -m pytest -q -p no:cacheprovider 2>&1 | tail -3"
    lesson = {"file_path": "$PROJECT/.dd/inbox/store.json", "content": json.dumps(proposal())}
    turns = [
        call("Bash", "red", command=run_tests),
        call("Read", "read", file_path=file),
        call("Edit", "fix", file_path=file, old_string="'open'", new_string="'shut'"),
        call("Bash", "green", command=run_tests),
        call("Bash", "wander", command="cd src"),
        {"text": "Fixed."},
        call("Write", "save", **lesson),
        {"text": "Fixed, and saved."},
    ]
    # The mode in which a write needs approval, so that only DD's rule lets the proposal through.
    args = ["--permission-mode", "default", "--allowedTools", "Bash", "Read", "Edit(src/**)"]

    first = claude_code.run(claude, project.root, "Fix the test.", turns, args=args, timeout=240)
    turns = [call("Read", "again", file_path=file)]
    second = claude_code.run(claude, project.root, "Look around.", turns, timeout=240)

    assert not first.saw_before("Saving nothing is right", "toolu_green")
    assert first.saw_before("Saving nothing is right", "toolu_save")
    assert "stored as active" in first.requests[-1].text()
    assert "dd-recall" not in json.dumps(first.requests[0].body)
    assert not second.saw_before("Close the handle", "toolu_again")
    assert "[UNREVIEWED] [TRAP] Close the handle" in second.requests[-1].text()
    assert not (project.root / ".dd/local/hook.log").exists()


def test_a_rule_in_a_prompt_or_a_refusal_brings_the_line_and_is_evidence(project):
    project.write("Makefile", "proto:\n\ttrue\n")
    project.commit()
    project.dd("install", "--host", "claude-code", "--allow-inbox")
    # Nobody is at the permission dialog, so a hook answers it in the dialog's own words.
    refusal = (
        "The user doesn't want to proceed with this tool use. To tell you how to proceed, "
        "the user said:\nAlways run `make proto` before you commit."
    )
    decision = {"behavior": "deny", "message": refusal}
    answer = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}
    refuse = {"type": "command", "command": f"printf %s {shlex.quote(json.dumps(answer))}"}
    settings = {"hooks": {"PermissionRequest": [{"hooks": [refuse]}]}}
    rule = proposal(title="Generate first", body="Run `make proto` before a commit.")
    rule = {key: value for key, value in rule.items() if key not in ("triggers", "evidence")}
    turns = [
        call("Bash", "commit", command="git commit --allow-empty -m work"),
        call("Bash", "proto", command="echo generated"),
        call("Write", "save", file_path="$PROJECT/.dd/inbox/proto.json", content=json.dumps(rule)),
    ]
    args = ["--permission-mode", "default", "--settings", json.dumps(settings)]

    prompt = "Commit the work. Never push to main."
    run = claude_code.run(find_harness("claude"), project.root, prompt, turns, args=args)

    assert run.saw_before("if what the user just said holds", "toolu_commit")
    assert not run.saw_before("said in refusing", "toolu_commit")
    assert run.saw_before("said in refusing", "toolu_proto")
    assert "stored as active" in run.requests[-1].text()
    assert project.dd_json("list")[0]["triggers"][0]["commands"] == ["git commit"]
    assert not (project.root / ".dd/local/hook.log").exists()
