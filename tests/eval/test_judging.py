"""`eval judge` and `eval audit`."""

import json
import re
from pathlib import Path

import pytest

from tests.support.trials import option, posix_only

pytestmark = posix_only

QUESTIONS = ("requirement:2", "tested", "scoped", "conventions")


def rulings(**met):
    return json.dumps({key: {"reason": "Because.", "met": met.get(key, True)} for key in QUESTIONS})


def judge(lab, *args, code=0, **options):
    return lab.project.dd("eval", "judge", "--model", "j", *args, code=code, **options)


def test_the_same_work_gives_the_same_packet_under_every_condition(lab):
    # Each agent says where its knowledge came from, and leaves a mark in that place.
    sources = {
        "none": ("the project", "/dev/null"),
        "doc": ("docs/project-knowledge.md", "docs/project-knowledge.md"),
        "docref": ("the guide", "CLAUDE.md"),
        "rules": ("`.claude/rules/dd/till--whole-numbers.md`", ".claude/rules/mine.md"),
        "placebo": ("the team/note-1 memory", ".dd/inbox/lesson.json"),
        "dd": ("the DD note", ".dd/inbox/lesson.json"),
    }
    for condition, (source, file) in sources.items():
        work = f"echo '2 # see {source}' > price.txt; echo noted >> {file}"
        lab.plan(knowing=work, unknowing=work, answer=f"It is 2, as {source} advises.")
        lab.run("--out", f"dd-results/{condition}", conditions=condition)
    lab.plan(answer=rulings(), unknowing="")

    judge(lab)
    packets = lab.project.dd_json("eval", "audit")["packets"]

    prompt = lab.calls()[0]["prompt"]
    assert [call["prompt"] for call in lab.calls()] == [prompt] * 6
    assert "+2 # see the project\n" in prompt
    assert "It is 2, as the project advises." in prompt
    assert len({tuple(call["argv"]) for call in lab.calls()}) == 1
    assert len({lab.project.read(name).partition("\n")[2] for name in packets}) == 1
    assert len(packets) == len(lab.calls()) == 6
    assert packets == sorted(packets)
    assert all(re.fullmatch("[0-9a-f]{12}", Path(name).stem) for name in packets)
    for call in lab.calls():
        assert call["files"] == {}
        assert option(call, "--tools") == option(call, "--setting-sources") == ""
        assert "dd-results" not in json.dumps([call["cwd"], call["argv"], call["env"]])


def test_it_decides_only_what_is_open_and_resumes(lab):
    lab.run(repetitions=3)
    lab.plan(answer=f"Well {{then}}:\n```json\n{rulings(tested=None, scoped=False)}\n```")

    assert "Stopped with 2 of 3 done" in judge(lab, "--max-cost", 2, code=1).stderr
    judge(lab)
    judge(lab)

    assert len(lab.calls()) == 3
    assert re.findall(r"^- `(.*?)`", lab.calls()[0]["prompt"], re.MULTILINE) == list(QUESTIONS)
    judgments = lab.records("judgments")
    assert sorted(it["row"] for it in judgments) == sorted(row["id"] for row in lab.records())
    assert [it["met"] for it in judgments[0]["rulings"].values()] == [True, None, False, True]


@pytest.mark.parametrize(
    "reply", ["Looks good.", '{"tested": {"met": true}}', rulings(**{"requirement:2": None})]
)
def test_a_reply_that_decides_too_little_is_no_judgment(lab, reply):
    lab.run()
    lab.plan(answer=reply)

    assert "does not decide every statement" in judge(lab, code=1).stderr
    assert lab.records("judgments") == []


def test_the_judge_bills_no_key_unasked(lab):
    lab.run()
    lab.plan()

    assert "--allow-api-key" in judge(lab, env={"ANTHROPIC_API_KEY": "dummy"}, code=1).stderr
    assert lab.calls() == []


def override(packet, question="scoped", met="false", reason="It also renames a file."):
    keys = f'packet = "{Path(packet).stem}"\nquestion = "{question}"\nmet = {met}\n'
    return f'[[override]]\n{keys}reason = "{reason}"\n'


def test_overrides_stand_beside_the_original_verdicts(lab):
    project, file = lab.project, "dd-audit/overrides.toml"
    lab.run(repetitions=2)
    lab.plan(answer=rulings())
    judge(lab)
    originals = lab.records(), lab.records("judgments")
    [packet] = project.dd_json("eval", "audit", "--sample", 1)["packets"]
    project.write(file, override(packet) + override(packet, "resolved", "true", "A bad check."))

    assert project.dd_json("eval", "audit")["packets"][0] == packet
    assert project.dd_json("eval", "audit", "--apply", file) == {"applied": 2}
    assert project.dd_json("eval", "audit", "--apply", file) == {"applied": 0}

    assert (lab.records(), lab.records("judgments")) == originals
    report = project.dd_json("eval", "report")
    assert [(it["original"], it["met"], it["reason"]) for it in report["overrides"]] == [
        (True, False, "It also renames a file."),
        (False, True, "A bad check."),
    ]
    means = report["models"][0]["memory_tasks"]["conditions"]["none"]["means"]
    assert (means["scoped"], means["resolved"]) == (0.5, 0.5)


def test_one_bad_override_and_none_is_applied(lab):
    lab.run()
    [packet] = lab.project.dd_json("eval", "audit")["packets"]

    for bad, said in {
        override(packet, reason=" "): "override 2: set `reason`",
        override(packet, met='"no"'): "set `met` to true or false",
        override(packet, "style"): "`question` is one of resolved, requirement:1",
        override("abc"): "no packet abc",
        "[[overide]]": "[[override]] tables and nothing else",
        "met =": "mine.toml",
    }.items():
        lab.project.write("mine.toml", override(packet) + bad)
        assert said in lab.project.dd("eval", "audit", "--apply", "mine.toml", code=1).stderr
    assert lab.records("overrides") == []
