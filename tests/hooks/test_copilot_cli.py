"""GitHub Copilot CLI's recorded payloads."""

import json
import shutil

import pytest

from deltadictum_hooks.adapters import copilot_cli
from deltadictum_hooks.install.hosts import HOSTS
from deltadictum_hooks.install.installation import Installation, commands_of
from tests.support.hook import PAYLOADS, recorded, recorded_calls
from tests.support.installation import Copy

HOST = "copilot-cli"
NO_PRINT = {
    "paths": ["src/*.py"],
    "if_content": r"print\(",
    "say": "Log, do not print.",
    "examples": {"violates": "print(1)", "passes": "log(1)"},
}


def test_each_tool_delivers_under_a_top_level_key(project, agent):
    project.remember(triggers=[{"on": ["read", "search", "edit", "write"], "paths": ["src/**"]}])
    for name in ("read", "read-range", "grep", "edit", "create", "apply-patch"):
        reply = agent.replay(HOST, f"preToolUse-{name}", sessionId=name)
        assert list(reply.output) == ["additionalContext"], name
        assert "Body of" in reply.text


def test_a_hold_denies_and_its_repeat_passes(project, agent):
    project.remember(paths=["src/**"], hold=True)
    first, repeat = (agent.replay(HOST, "preToolUse-edit") for _ in range(2))
    assert (first.output["permissionDecision"], repeat.output) == ("deny", {})


def test_the_status_is_the_last_line_of_the_result(project, agent):
    for name in ("ok", "fail", "fail-silent", "large", "background", "still-running"):
        agent.replay(HOST, f"postToolUse-bash-{name}", sessionId="s")
    agent.replay(HOST, "postToolUseFailure-edit-nomatch", sessionId="s")
    assert [call["status"] for call in recorded_calls(project)] == [0, 3, 1, 4, None, None, 1]


def test_a_poll_brings_the_status_of_a_slow_command_once(project, agent):
    names = ("bash-still-running", "bash-background", "read-bash", "read-bash")
    rows = []
    for number, name in enumerate(f"postToolUse-{name}" for name in names):
        agent.replay(HOST, name, sessionId="s")
        sent, id = recorded(project, HOST, name), {"toolCallId": f"call-{number}"}
        start = id | {"toolName": sent["toolName"], "arguments": sent["toolArgs"]}
        end = id | {"result": {"content": sent["toolResult"]["textResultForLlm"]}}
        rows.append(json.dumps({"type": "tool.execution_start", "data": start}))
        rows.append(json.dumps({"type": "tool.execution_complete", "data": end}))
        project.write(project.home / ".copilot/session-state/s/events.jsonl", "\n".join(rows))
    first, _, ended = recorded_calls(project)
    assert (first["status"], ended["status"], ended["command"]) == (None, 5, first["command"])


@pytest.mark.parametrize("forgetting", ["preCompact-auto", "sessionStart-resume"])
def test_a_compaction_or_a_resume_rearms(project, agent, forgetting):
    project.remember(paths=["src/**"])
    names = ("preToolUse-read", "preToolUse-read", forgetting, "preToolUse-read")
    said = [agent.replay(HOST, name, sessionId="s").text for name in names]
    assert [bool(text) for text in said] == [True, False, False, True]


def test_a_continuation_is_no_prompt(project, agent):
    project.remember(check=NO_PRINT)
    project.remember("own/words", triggers=[{"on": ["prompt"], "keywords": ["print"]}])
    project.commit()

    def send(name, **changes):
        return agent.replay(HOST, name, sessionId="s", **changes)

    send("userPromptSubmitted-plain")
    given = {"path": "src/app.py", "file_text": "print(1)\n"}
    send("preToolUse-create", toolArgs=given)
    project.write("src/app.py", "print(1)\n")
    send("postToolUse-create", toolArgs=given)
    reason = send("agentStop-first").output["reason"]

    assert not send("userPromptSubmitted-plain", prompt=reason).text
    assert not send("agentStop-second").text
    assert "Body of own/words." in send("userPromptSubmitted-plain", prompt=reason).text


def test_only_the_stop_that_can_send_a_subagent_back_ends_its_turn(project):
    assert copilot_cli.read(recorded(project, HOST, "agentStop-in-subagent")) is None
    stop, call = (
        copilot_cli.read(recorded(project, HOST, name))
        for name in ("subagentStop-first", "preToolUse-in-subagent")
    )
    assert call.agent
    assert (stop.session, stop.agent) == (call.session, call.agent)


def test_claude_codes_hook_is_silent_when_copilot_runs_it(project, agent):
    project.remember(paths=["**"])
    names = [file.stem for file in (PAYLOADS / HOST).glob("pascal-*")]
    assert names
    for name in names:
        assert not agent.send_bytes(json.dumps(recorded(project, HOST, name)).encode()).output


def test_a_teams_own_handlers_are_left_alone(project):
    theirs = {"version": 1, "hooks": {"agentStop": [{"type": "command", "bash": "make"}]}}
    project.write(".github/hooks/dd.json", json.dumps(theirs))

    project.dd("install", "--host", HOST)
    assert len(json.loads(project.read(".github/hooks/dd.json"))["hooks"]["agentStop"]) == 2
    project.dd("uninstall")

    assert json.loads(project.read(".github/hooks/dd.json")) == theirs


@pytest.mark.parametrize("host", [HOST, "gemini-cli"])
def test_a_python_that_cannot_start_fails_no_hook(project, tmp_path, host):
    copy = Copy(tmp_path / "copy")
    copy.dd(project, "install", "--host", host)
    for python in copy.python.parent.glob("python*"):
        python.unlink()
        python.write_text("#!/bin/sh\necho 'no libpython' >&2\nexit 127\n")
        python.chmod(0o755)
    payload = json.dumps(recorded(project, HOST, "preToolUse-read"))

    for command in commands_of(Installation(HOSTS[host], project.root).installed_groups()).values():
        done = project.run([shutil.which("sh"), "-c", command], input=payload, env={"PATH": "/bin"})
        assert (done.returncode, done.stderr) == (0, "")
