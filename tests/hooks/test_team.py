"""`install --team`: hooks that are committed, as they run in a teammate's clone."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from deltadictum_hooks.install.hosts import HOSTS
from deltadictum_hooks.install.installation import Installation, commands_of
from tests.support.hook import recorded
from tests.support.project import Project

# For each harness: its payload at a session's start, and an event and payload that read src/.
PAYLOADS = {
    "claude-code": ("SessionStart-startup", "PreToolUse", "PreToolUse-read"),
    "codex": ("session_start", "PreToolUse", "pre_patch_update"),
    "grok-build": ("session_start", "PreToolUse", "pre_read"),
    "copilot-cli": ("sessionStart-new", "preToolUse", "preToolUse-read"),
    "gemini-cli": ("SessionStart-startup", "AfterTool", "AfterTool-read"),
}
SOURCE = "git+https://example.invalid/dd"


@pytest.fixture
def tools(tmp_path):
    """A folder for PATH, without DD."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for program in ("git", "cat", "grep"):
        (folder / program).symlink_to(shutil.which(program))
    return folder


def put_dd_on_path(tools):
    """The program notes each of its runs, which are the slow way to the hook."""
    run = f'exec "{sys.executable}" -m deltadictum_core "$@"'
    (tools / "deltadictum").write_text(f'#!/bin/sh\necho >>"{tools}/runs"\n{run}\n')
    (tools / "deltadictum").chmod(0o755)


def clone_of(project, tmp_path, tools):
    project.remember(paths=["src/**"])
    project.write("src/app.py")
    project.commit()
    project.git("clone", "-q", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone", tmp_path / "teammate", git=False)
    clone.env["PATH"] = str(tools)
    return clone


def run(project, host, moment, *, team=True, cwd="."):
    """What the hook prints at the session's "start", or at a "call"."""
    start, event, call = PAYLOADS[host]
    event, name = (HOSTS[host].start_event, start) if moment == "start" else (event, call)
    command = commands_of(Installation(HOSTS[host], project.root, team).installed_groups())[event]
    payload = json.dumps(recorded(project, host, name))
    done = project.run([shutil.which("sh"), "-c", command], input=payload, cwd=cwd)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("host", PAYLOADS)
def test_a_teammate_is_told_how_to_get_dd_and_then_needs_no_install(project, tmp_path, tools, host):
    project.dd("init", "--source", SOURCE)
    assert "git add" in project.dd("install", "--team", "--host", host).stdout
    assert not project.dd_json("install", "--team", "--host", host)["changes"]
    clone = clone_of(project, tmp_path, tools)
    committed = "".join(clone.read(name) for name in clone.git("ls-files").splitlines())
    assert "deltadictum recall" in committed
    assert not [it for it in (str(tmp_path), str(Path(sys.executable).parent)) if it in committed]

    assert f"uv tool install {SOURCE}" in json.loads(run(clone, host, "start"))["systemMessage"]
    assert run(clone, host, "call") == ""
    assert "no `deltadictum` on PATH" in clone.dd("doctor", code=1).stdout

    put_dd_on_path(tools)
    assert "DD: 1 live" in run(clone, host, "start")
    assert "Body of" in run(clone, host, "call", cwd="src")
    assert (tools / "runs").read_text() == "\n"
    assert "answers" in clone.dd("doctor").stdout
    assert clone.git("status", "--short") == ""


@pytest.mark.parametrize("host", ["claude-code", "codex"])
@pytest.mark.parametrize("scope", [[], ["--user"]])
def test_a_persons_own_install_changes_no_committed_file_and_runs_dd_once(
    project, tmp_path, tools, host, scope
):
    project.dd("install", "--team", "--host", host)
    clone = clone_of(project, tmp_path, tools)
    clone.dd("install", "--host", host, *scope)
    is_one_file = host == "codex" and not scope
    assert ("DD: 1 live" in run(clone, host, "start")) == is_one_file  # DD is not on PATH.

    put_dd_on_path(tools)
    assert [bool(run(clone, host, moment)) for moment in ("start", "call")] == [is_one_file] * 2
    assert "twice" not in clone.dd("doctor").stdout

    assert "uninstall --team" in clone.dd("uninstall", *scope).stderr
    assert "DD: 1 live" in run(clone, host, "start")
    assert clone.git("status", "--short") == ""


def test_a_teams_hooks_replace_a_persons_and_are_removed_without_a_trace(project):
    project.commit()
    project.dd("install", "--host", "gemini-cli")

    project.dd("install", "--team", "--host", "gemini-cli")

    assert "python" not in project.read(".gemini/settings.json")
    assert ".gemini/settings.json" in project.git("status", "--short", "-uall")
    project.dd("uninstall", "--team")
    assert project.git("status", "--short", "--ignored") == ""
    assert not list(project.root.glob(".git/deltadictum*"))


def test_doctor_never_runs_a_changed_team_hook(project):
    project.dd("install", "--team", "--host", "claude-code")
    text = project.read(".claude/settings.json")
    project.write(".claude/settings.json", text.replace("dd_event=", "touch ran; dd_event="))
    assert "not written by this DD" in project.dd("doctor", code=1).stdout
    assert not (project.root / "ran").exists()


def test_team_is_refused_where_it_means_nothing(project):
    assert "not both" in project.dd("install", "--team", "--user", code=2).stderr
    assert "no shared" in project.dd("install", "--team", "--host", "opencode", code=1).stderr
