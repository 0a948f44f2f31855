"""The line that has the agent judge a person's words, at a prompt and after a refusal."""

import json

import pytest

from deltadictum_capture.asking.hint import hint
from tests.support.working import Worker, proposal, with_a_store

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


class Transcribed(Worker):
    """A session whose payloads name its transcript."""

    def payload(self, event, **fields):
        return super().payload(event, transcript_path=str(self.file()), **fields)

    def file(self):
        return self.project.root.parent / f"{self.session}.jsonl"

    def append(self, text):
        with self.file().open("a", encoding="utf-8") as file:
            file.write(text)

    def refused(self, reason, id="toolu_no", *, is_error=True):
        use = {"type": "tool_use", "id": id, "name": "Bash", "input": COMMIT}
        result = {"type": "tool_result", "tool_use_id": id, "content": REFUSED + reason}
        for block in (use, result | {"is_error": is_error}):
            self.append(json.dumps({"message": {"content": [block]}}) + "\n")

    def ended_a_reply(self, reason):
        call = {"tool_name": "Bash", "tool_input": COMMIT, "tool_use_id": "toolu_no"}
        return self.send("PostToolBatch", tool_calls=[call | {"tool_response": REFUSED + reason}])


@pytest.fixture
def watched(worker):
    watched = Transcribed(worker.project)
    watched.append("")
    watched.prompt("Finish the work")
    return watched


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


def test_a_refusal_in_the_transcript_brings_the_line_once_and_suggests_its_call(watched, project):
    watched.refused(RULE)

    assert LINE in watched.ran("make proto").text
    assert watched.ran("make proto").text == ""
    assert "stored as active" in watched.proposed(ABOUT_PROTO).text
    assert project.dd_json("list")[0]["triggers"][0]["commands"] == ["git commit"]


def test_a_refusal_at_the_end_of_a_reply_is_not_met_again_in_the_transcript(watched):
    watched.refused(RULE)

    assert LINE in watched.ended_a_reply(RULE).text
    assert watched.ran("ls").text == ""


def test_a_refusal_that_ends_the_turn_waits_for_the_next_prompt(watched):
    watched.refused(RULE)

    assert watched.stop().text == ""
    assert LINE in watched.prompt("Go on").text


def test_a_half_written_refusal_is_read_once_it_is_whole(watched):
    watched.refused(RULE)
    whole = watched.file().read_text("utf-8")
    watched.file().write_text(whole[:-20], "utf-8")

    assert watched.ran("ls").text == ""
    watched.append(whole[-20:])
    assert LINE in watched.ran("ls").text


def test_only_a_new_refusal_with_a_rule_counts(worker):
    forked = Transcribed(worker.project)
    forked.refused(RULE, "toolu_old")
    assert forked.prompt("Go on").text == ""

    forked.append('not JSON, the user said:\n[]\n{"message": {"content": [1]}}\n')
    forked.refused("what is this for?", "toolu_question")
    forked.refused(RULE, "toolu_a_file_that_quotes_one", is_error=False)
    assert forked.ran("ls").text == ""


def test_a_refusal_in_opencode_brings_the_line(worker):
    error = f"The user rejected permission to use this call with the following feedback: {RULE}"
    state = {"status": "error", "input": COMMIT, "error": error}
    part = {"type": "tool", "tool": "bash", "callID": "call_1", "state": state}
    event = {"type": "message.part.updated", "properties": {"sessionID": "ses_1", "part": part}}
    payload = {"hook": "event", "input": {"event": event}, "cwd": str(worker.cwd)}

    assert LINE in worker.send_bytes(json.dumps(payload).encode(), "opencode").text
