"""What `doctor` says about the hooks."""

import json
import os
import shutil

import pytest

from deltadictum_hooks.extension import DOCTOR_CHECKS
from tests.support.installation import LOCAL_SETTINGS, Copy

INSTALL = ("install", "--host", "claude-code")


@pytest.fixture
def findings(project, monkeypatch):
    """A function that gives the checks' findings, each as "level: message fix"."""
    project.remember()
    project.write(".dd/local/harnesses/claude-code")  # As a session leaves it.
    for name in ("DD_OFF", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GROK_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(project.home))

    def run_checks():
        found = [each for check in DOCTOR_CHECKS for each in check(project.root)]
        assert all(each.fix for each in found if each.level != "ok")
        return [f"{each.level}: {each.message} {each.fix}" for each in found if each.level != "ok"]

    return run_checks


def change_settings(project, change):
    settings = json.loads(project.read(LOCAL_SETTINGS))
    change(settings)
    project.write(LOCAL_SETTINGS, json.dumps(settings))


def start_sessions_with(project, command):
    handler = {"command": f"{command} # deltadictum_hooks.entry"}
    change_settings(project, lambda s: s["hooks"]["SessionStart"][0]["hooks"][0].update(handler))


def test_an_older_installation_is_told_that_install_would_cover_more_tools(project, findings):
    project.dd(*INSTALL)
    change_settings(project, lambda s: s["hooks"]["PreToolUse"][0].update(matcher="Bash|Read"))

    [finding] = findings()

    assert finding.startswith("warning: ")
    assert "miss some tools, such as those of MCP servers" in finding
    project.dd(*INSTALL)
    assert findings() == []


@pytest.mark.parametrize("scope", [(), ("--user",)])
def test_doctor_fails_until_the_hooks_are_installed(project, scope):
    project.remember()
    assert "deltadictum install" in project.dd("doctor", code=1).stdout

    project.dd(*INSTALL, *scope)

    assert "answers" in project.dd("doctor").stdout


def test_a_removed_installation_is_a_problem(project, findings, tmp_path, monkeypatch):
    Copy(tmp_path / "copy").dd(project, *INSTALL)
    assert {finding.split(":")[0] for finding in findings()} == {"warning"}

    shutil.rmtree(tmp_path / "copy")
    monkeypatch.setenv("PATH", os.path.dirname(shutil.which("git")))

    [problem] = [finding for finding in findings() if finding.startswith("problem")]
    assert "is gone" in problem


@pytest.mark.parametrize(
    ("command", "expected"),
    [("true", "does not answer"), ("echo oops >&2; exit 2", "status 2. oops"), ("echo hi", "JSON")],
)
def test_the_installed_command_is_really_run(project, findings, command, expected):
    project.dd(*INSTALL)
    start_sessions_with(project, command)

    assert expected in findings()[-1]


def test_a_command_that_came_with_the_repository_is_not_run(project, findings):
    project.dd(*INSTALL)
    start_sessions_with(project, "touch ran")
    project.git("add", "-f", LOCAL_SETTINGS)

    tracked, foreign = findings()

    assert "git rm --cached" in tracked
    assert "not written by this DD" in foreign
    assert not (project.root / "ran").exists()


def test_a_missing_event_and_a_broken_file_are_problems(project, findings):
    project.dd(*INSTALL)
    change_settings(project, lambda settings: settings["hooks"].pop("PreToolUse"))
    [finding] = findings()
    assert "lacks DD's hook for PreToolUse" in finding

    project.write(LOCAL_SETTINGS, "{")
    [finding] = findings()
    assert "not valid JSON" in finding


def test_switches_that_silence_the_hooks_are_named(project, findings, monkeypatch):
    project.dd(*INSTALL)
    project.write(".claude/settings.json", '{"disableAllHooks": true, "env": {"DD_OFF": "1"}}')
    disabled, off = findings()
    assert disabled.startswith("problem: disableAllHooks")
    assert off.startswith("problem: env.DD_OFF")

    change_settings(project, lambda s: s.update(disableAllHooks=False, env={"DD_OFF": ""}))
    assert findings() == []

    monkeypatch.setenv("DD_OFF", "1")
    assert findings() == ["problem: DD_OFF is set, which silences every hook. Unset DD_OFF."]


@pytest.mark.parametrize(
    ("host", "file", "setting"),
    [
        ("gemini-cli", ".gemini/settings.json", '"hooksConfig": {"enabled": false}'),
        ("gemini-cli", ".gemini/settings.json", '"hooksConfig": {"disabled": ["deltadictum"]}'),
        ("copilot-cli", ".github/copilot/settings.json", '"disableAllHooks": true'),
    ],
)
def test_another_harnesss_off_switch_is_named(project, findings, host, file, setting):
    project.write(file, f"{{{setting}}}")
    project.write(f".dd/local/harnesses/{host}")
    project.dd("install", "--host", host)
    (finding,) = findings()
    assert finding.startswith("problem: ")
    assert f"{file} silences DD" in finding


def test_logged_failures_are_grouped_and_old_ones_only_warn(project, findings):
    project.dd(*INSTALL)
    rows = [json.dumps({"at": at, "error": "Traceback\nKeyError: 'x'"}) for at in ("noon", "one")]
    log = project.write(".dd/local/hook.log", "\n".join([*rows, "garbage", "[]"]))

    [finding] = findings()
    assert finding.startswith("problem: A hook failed 2 times, last at one: KeyError: 'x'")

    os.utime(log, (0, 0))
    assert findings()[0].startswith("warning: A hook failed")
