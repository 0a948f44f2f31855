"""What is particular to OpenCode, played from what its plugin hooks were seen to receive."""

import pytest

from tests.support.hook import recorded_calls


def send(agent, name, **changes):
    return agent.replay("opencode", name, **changes)


@pytest.mark.parametrize(
    ("name", "kind", "path"),
    [
        ("before_read_relative", "read", "**"),
        ("before_edit", "edit", "src/app.py"),
        ("before_write", "write", "**"),
        ("before_patch_move", "write", "src/moved.py"),
        ("before_patch_delete", "edit", "**"),
        ("before_grep", "search", "**"),
    ],
)
def test_each_tool_fires_its_own_kind(project, agent, name, kind, path):
    for each in ("read", "edit", "write", "search"):
        project.remember(f"on/{each}", triggers=[{"on": [each], "paths": [path]}])
    said = send(agent, name).text
    assert said.count("Body of") == 1
    assert f"Body of on/{kind}." in said


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("before_bash_workdir", {"command": "cat a.py", "workdir": "src"}),
        ("before_glob", {"pattern": "*.py", "path": "src"}),
    ],
)
def test_a_calls_own_folder_counts(project, agent, name, args):
    project.remember(triggers=[{"on": ["read", "search"], "paths": ["src/**"]}])
    assert "Body of" in send(agent, name, output={"args": args}).text


def test_outcomes(project, agent):
    statuses = {
        "after_bash_ok": 0,
        "after_bash_fail": 3,
        "after_bash_timeout": None,
        "after_edit": 0,
        "event_tool_error_edit_failing": 1,
    }
    for name in [*statuses, "event_tool_error_bash_denied"]:
        send(agent, name, root="one")
    assert [call["status"] for call in recorded_calls(project)] == list(statuses.values())


def test_only_a_persons_words_are_a_prompt(project, agent):
    project.remember(triggers=[{"on": ["prompt"], "keywords": ["add function", "save"]}])
    assert send(agent, "chat_message_from_plugin").output == {}
    assert "Body of" in send(agent, "chat_message").text


def test_only_the_last_step_ends_a_turn(project, agent):
    project.write(".dd/inbox/bad.json", "{}")
    assert send(agent, "event_step_finish_tool_calls").output == {}
    assert "rejected" in send(agent, "event_step_finish_stop").text
