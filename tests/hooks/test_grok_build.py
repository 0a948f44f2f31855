"""What is particular to Grok Build, played from its recorded payloads."""

import json

import pytest

from deltadictum_core.delivery import CLOSING
from deltadictum_hooks.adapters.cut_json import parse_start
from tests.support.hook import recorded, recorded_calls

BODY = "Body of testing/close-stores."
ON_ADD = {"on": ["prompt"], "keywords": ["add function"]}
ON_EDIT = {"on": ["edit"], "paths": ["src/**"]}


def send(agent, name, **changes):
    return agent.replay("grok-build", name, **{"sessionId": "one"} | changes)


def test_what_a_prompt_fires_waits_for_the_next_call_of_any_tool(project, agent):
    project.remember(triggers=[ON_ADD])
    assert send(agent, "user_prompt_submit").output == {}
    send(agent, "session_start")  # Late, since it is not awaited.
    assert send(agent, "stop").output == {}

    assert BODY in send(agent, "pre_spawn_subagent", toolName="web_search").text
    assert send(agent, "pre_read").output == {}


@pytest.mark.parametrize("length", [10, 1400])
def test_carried_and_new_text_share_a_message_only_within_the_limit(project, agent, length):
    project.write(".dd/config.json", '{"delivery_limit": 2000}')
    project.remember("a/carried", triggers=[ON_ADD], body="c" * length)
    project.remember("a/new", paths=["src/**"], body="n" * length)
    send(agent, "user_prompt_submit")

    texts = [text for name in ("pre_read", "post_read") if (text := send(agent, name).text)]

    assert len(texts) == (1 if length == 10 else 2)
    assert all(len(text) <= 2000 and text.count(CLOSING) == 1 for text in texts)
    assert ["".join(texts).count(letter * length) for letter in "cn"] == [1, 1]


@pytest.mark.parametrize("following", ["pre_read", "pre_edit", "stop"])
def test_a_hold_is_short_and_its_memory_arrives_whole_next(project, agent, following):
    project.remember(triggers=[ON_EDIT], hold=True, title="T" * 200, body="b" * 1500)

    held, then = send(agent, "pre_edit"), send(agent, following)

    assert held.held
    assert len(held.text) <= 256
    assert "TTT" in held.text
    assert not then.held
    assert "b" * 1500 in then.text
    assert "this call was held" not in then.text


@pytest.mark.parametrize("company", [0, 1])
def test_a_short_memory_is_whole_in_the_denial_and_not_repeated(project, agent, company):
    project.remember(triggers=[ON_EDIT], hold=True)
    for _ in range(company):
        project.remember("a/other", triggers=[ON_EDIT])

    held, then = send(agent, "pre_edit"), send(agent, "pre_edit")

    assert (held.held, then.held) == (True, False)
    assert BODY in held.text
    assert BODY not in then.text
    assert bool(then.text) == ("Body of a/other." in then.text) == bool(company)


def test_a_memory_that_is_still_being_carried_holds_and_arrives_once(project, agent):
    project.remember(triggers=[ON_ADD, ON_EDIT], hold=True)
    send(agent, "user_prompt_submit")

    assert send(agent, "pre_edit").held
    assert send(agent, "pre_read").text.count(BODY) == 1


def test_compaction_rearms_and_a_start_does_not(project, agent):
    project.remember(paths=["src/**"])
    assert BODY in send(agent, "pre_read").text
    for name, again in (("session_start_resume", False), ("compaction_post", True)):
        send(agent, name)
        assert (BODY in send(agent, "pre_read").text) == again


def test_the_stop_at_shutdown_is_no_turns_end(project, agent):
    project.write(".dd/inbox/bad.json", "{}")
    assert send(agent, "stop_shutdown").output == {}
    assert "rejected" in send(agent, "stop").text


def test_a_subagents_calls_belong_to_its_parents_session(project, agent):
    send(agent, "subagent_start", subagentId="child")
    send(agent, "subagent_start", subagentId="grandchild", sessionId="child")
    send(agent, "post_bash_in_subagent", sessionId="grandchild")
    send(agent, "post_bash_ok")
    assert [call.get("agent", "") for call in recorded_calls(project)] == ["grandchild", ""]


def test_outcomes(project, agent):
    statuses = {
        "post_bash_ok": 0,
        "post_bash_fail": 3,
        "post_bash_background": None,
        "post_task_output_fail": 4,
        "post_edit": 0,
        "post_edit_no_match": 1,
        "post_read_missing": 1,
    }
    for name in statuses:
        send(agent, name)
    result = json.dumps(recorded(project, "grok-build", "post_bash_fail")["toolResult"])
    send(agent, "post_bash_fail", toolResult=result[:-30], toolResultTruncated=True)
    assert [call["status"] for call in recorded_calls(project)] == [*statuses.values(), 3]


def test_a_cut_input_delivers_but_is_not_judged(project, agent):
    check = {"when": "edit", "paths": ["src/**"], "if_content": "open", "unless_content": "close"}
    check |= {"say": "Close it.", "examples": {"violates": "open", "passes": "open close"}}
    project.remember(paths=["src/**"], check=check)
    cut = '{"file_path":"src/a.py","content":"open\\n\\u00'

    said = send(agent, "pre_write_new", toolInput=cut, toolInputTruncated=True).text

    assert BODY in said
    assert "Close it." not in said


def test_json_may_be_cut_anywhere():
    whole = {"a": 'x"{,', "b": {"c": [1, 22, {"d": None}], "e": "語\\\n"}, "f": True}
    text = json.dumps(whole)
    for length in range(text.index('"b"'), len(text)):
        assert parse_start(f"{text[:length]} [truncated]")["a"] == whole["a"]
    assert parse_start(text) == whole
