"""The installed commands start Python only when there is work, and lose nothing by it."""

import json
import os
import re
import shutil

import pytest

from tests.support.hook import recorded_calls
from tests.support.installation import LOCAL_SETTINGS, installed_command
from tests.support.project import Project

SHELLS = [shell for shell in ("sh", "bash", "zsh") if shutil.which(shell)]


class Harness:
    """Runs the installed hooks whose matchers fit, and counts the times that Python starts."""

    def __init__(self, project, settings, shell="sh", cwd="."):
        self.project, self.settings, self.shell, self.cwd = project, settings, shell, cwd
        self.pythons = 0

    def send(self, event, **fields):
        [group] = json.loads(self.settings.read_text())["hooks"][event]
        if not re.search(group.get("matcher", ""), fields.get("tool_name", "")):
            return ""
        cwd = str(self.project.root / self.cwd)
        payload = {"session_id": "s", "cwd": cwd, "hook_event_name": event} | fields
        argv = [shutil.which(self.shell), "-xc", installed_command(self.settings, event)]
        done = self.project.run(argv, cwd=self.cwd, input=json.dumps(payload))
        assert done.returncode == 0, done.stderr
        self.pythons += len(re.findall(r"^\+.* -I -S -X utf8 -c ", done.stderr, re.MULTILINE))
        return done.stdout

    def reply(self, *calls):
        """What is said before each call of one reply of the model."""
        said = []
        for tool, given in calls:
            said.append(self.send("PreToolUse", tool_name=tool, tool_input=given))
            if "deny" not in said[-1]:
                self.send("PostToolUse", tool_name=tool, tool_input=given, tool_response={})
        self.send("PostToolBatch", tool_calls=["x" * 200_000])
        return said

    def count(self, *calls):
        before = self.pythons
        self.reply(*calls)
        return self.pythons - before


def read(project, path):
    return "Read", {"file_path": str(project.root / path)}


def write(project, path):
    return "Write", {"file_path": str(project.root / path), "content": "x = 1\n"}


def start(project, **options):
    project.dd("install", "--host", "claude-code")
    harness = Harness(project, project.root / LOCAL_SETTINGS, **options)
    harness.send("SessionStart", source="startup")
    os.utime(project.root / ".dd/local/index", (0, 0))  # A shell may compare whole seconds.
    harness.send("UserPromptSubmit", prompt="Work.")
    return harness


@pytest.mark.parametrize("shell", SHELLS)
def test_a_read_starts_one_python_and_is_still_recorded_once(project, shell):
    project.remember()
    project.write("tests/a.py")
    harness = start(project, shell=shell, cwd="tests")

    assert harness.count(read(project, "tests/a.py")) == 1
    assert harness.count(("Bash", {"command": "make"})) == 2
    assert harness.count(write(project, "b.py")) == 2

    assert [call["tool"] for call in recorded_calls(project)] == ["Read", "Bash", "Write"]


@pytest.mark.parametrize("shell", SHELLS)
def test_a_refusal_reaches_python_in_a_project_without_holds(project, shell):
    harness = start(project, shell=shell)
    reason = "The user doesn't want to proceed; the user said:\nNever use `$HOME` or 100%s\\n."
    long = {"tool_name": "Read", "tool_response": "x" * 200_000}
    refused = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_response": reason}

    assert "said in refusing" in harness.send("PostToolBatch", tool_calls=[long, refused])
    assert r"`$HOME` or 100%s\\n" in project.read(".dd/local/sessions/s/footprint.jsonl")


def test_a_hold_added_during_a_session_covers_the_whole_reply_and_then_lets_go(project):
    harness = start(project)
    assert harness.count(read(project, "a.py")) == 1

    project.remember("late/hold", paths=["src/**"], hold=True)

    siblings = harness.reply(write(project, "src/a.py"), write(project, "src/b.py"))
    assert ["deny" in said for said in siblings] == [True, True]
    assert harness.reply(write(project, "src/c.py")) == [""]


@pytest.mark.parametrize("shell", SHELLS)
def test_with_user_a_repository_starts_python_only_if_it_has_something_to_deliver(tmp_path, shell):
    plain = Project(tmp_path / "plain", tmp_path / "home", opted_in=False)
    plain.write("src/a.py")
    plain.commit()
    plain.dd("install", "--host", "claude-code", "--user")
    harness = Harness(plain, plain.home / ".claude/settings.json", shell, cwd="src")
    harness.send("SessionStart", source="startup")
    harness.reply(read(plain, "src/a.py"), ("Bash", {"command": "make"}))
    assert harness.pythons == 0

    personal = plain.home / ".config/deltadictum/memories"
    personal.mkdir(parents=True)
    assert harness.count(read(plain, "src/a.py"))
    personal.rmdir()

    for folder in ("src/clone", "packages/web", "packages/deep/and/tracked"):
        Project(plain.root / folder, plain.home, git=False).remember(folder, paths=["*.py"])
        if "tracked" in folder:
            plain.commit()
        assert f"Body of {folder}" in harness.reply(read(plain, f"{folder}/a.py"))[0]
        shutil.rmtree(plain.root / folder)
