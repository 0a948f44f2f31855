"""The line that has the agent judge a person's words, at a prompt and after a refusal."""

import json

import pytest

from deltadictum_capture.asking.hint import hint
from tests.support.working import proposal, with_a_store

LINE = "holds beyond today's task"
RULE = "Always run `make proto` before you commit."
REFUSED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected. "
    "To tell you how to proceed, the user said:\n"
)
COMMIT = {"command": "git commit -m work"}
ABOUT_PROTO = proposal(
    title="Generate first",
    body="Run `make proto` before a commit.",
    triggers=None,
    evidence=None,
)


@pytest.fixture
def worker(project):
    return with_a_store(project)


def ended_a_reply(worker, *results):
    call = {"tool_name": "Bash", "tool_input": COMMIT}
    calls = [
        call | {"tool_use_id": f"toolu_{n}", "tool_response": it} for n, it in enumerate(results)
    ]
    return worker.send("PostToolBatch", tool_calls=calls)


def test_a_rule_brings_one_line_and_its_words_are_evidence(worker, project):
    said = worker.prompt(RULE).text
    worker.ran("make proto")

    assert LINE in said
    assert f"{project.root.as_posix()}/.dd/inbox/NAME.json" in said
    assert "stored as active" in worker.proposed(ABOUT_PROTO).text
    assert project.dd_json("list")[0]["evidence"][0]["type"] == "correction"


def test_the_line_costs_no_turn_and_comes_with_no_other_prompt(worker):
    worker.prompt(RULE)

    assert worker.stop().text == ""
    assert worker.prompt("Now fix the parser").text == ""
    assert worker.prompt(f"<task-notification>{RULE}").text == ""


def test_the_line_comes_beside_a_delivery(worker, project):
    project.remember(
        title="Protos are generated", triggers=[{"on": ["prompt"], "keywords": ["proto"]}]
    )

    said = worker.prompt(RULE).text

    assert "Protos are generated" in said
    assert LINE in said


@pytest.mark.parametrize("root", ["/a", "/" + "d" * 60, "/" + "d" * 100, "/" + "😀" * 70, "/a\nb"])
@pytest.mark.parametrize("refusal", [False, True])
def test_the_line_is_one_line_of_at_most_300_characters(root, refusal):
    line = hint(root, refusal=refusal)

    assert len(line.encode("utf-16-le")) <= 600
    assert "\n" not in line
    assert "/.dd/inbox/NAME.json" in line


def test_the_line_can_be_turned_off_and_then_no_words_are_kept(worker, project):
    project.write(".dd/config.json", '{"capture": {"hint": false}}')

    assert worker.prompt(RULE).text == ""
    assert "proto" not in project.read(f".dd/local/sessions/{worker.session}/footprint.jsonl")


@pytest.mark.parametrize("result", [REFUSED + RULE, [{"type": "text", "text": REFUSED + RULE}]])
def test_a_refusal_brings_the_line_once_and_suggests_its_call(worker, project, result):
    worker.prompt("Finish the work")

    assert LINE in ended_a_reply(worker, "done", result).text
    assert worker.ran("make proto").text == ""
    assert "stored as active" in worker.proposed(ABOUT_PROTO).text
    assert project.dd_json("list")[0]["triggers"][0]["commands"] == ["git commit"]


def test_only_a_refusal_with_a_rule_counts(worker):
    quoted = f"1\t{REFUSED}{RULE}"

    assert ended_a_reply(worker, REFUSED + "what is this for?", quoted, [], None).text == ""


def test_a_refusal_in_opencode_brings_the_line(worker):
    error = f"The user rejected permission to use this call with the following feedback: {RULE}"
    state = {"status": "error", "input": COMMIT, "error": error}
    part = {"type": "tool", "tool": "bash", "callID": "call_1", "state": state}
    event = {"type": "message.part.updated", "properties": {"sessionID": "ses_1", "part": part}}
    payload = {"hook": "event", "input": {"event": event}, "cwd": str(worker.cwd)}

    assert LINE in worker.send_bytes(json.dumps(payload).encode(), "opencode").text
