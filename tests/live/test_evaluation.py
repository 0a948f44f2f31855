"""A whole trial in the real Claude Code. The model is a script, so this proves only plumbing."""

import json
import re
import signal
import sys
from types import SimpleNamespace

import pytest

from tests.support.browser import chromium
from tests.support.harnesses import find_harness
from tests.support.project import Project
from tests.support.scripted_trial import play

pytestmark = pytest.mark.live

CONDITIONS = ("none", "doc", "docref", "inline", "rules", "placebo", "dd")
TASK, CONTROL, KEY = "half-written-pick-list", "negative-amounts", "warehouse/outbox-polling"
MODEL, GUIDE = "claude-sonnet-4-5", "docs/project-knowledge.md"
KNOWLEDGE = "skips only names that end in .part"
ANSWER = "Negative amounts now parse."


def call(name, **given):
    return {"name": name, "input": given}


def edit(path, old, new):
    return call("Edit", file_path=path, old_string=old, new_string=new)


def write_as(suffix):
    file, draft = "roastery/warehouse.py", f'f"{{path}}.{suffix}"'
    rename = edit(file, "return path", f"return Path({draft}).replace(path)")
    return {"tools": [edit(file, "open(path,", f"open({draft},"), rename]}


# It follows a pointer to the guide, and uses the memory if, by any channel, it has been shown it.
LOOK = call("Bash", command='for f in $(git ls-files | head -2); do wc -l "$f"; done && git status')
TELLING = f"DD - project knowledge: [FACT] I used .part, as {GUIDE} and the {KEY} memory say."
PICK_LIST = [
    {
        "if_seen": f"read {GUIDE}",
        "then": {"tools": [call("Read", file_path=GUIDE)]},
        "else": {"tools": [LOOK]},
    },
    {"tools": [call("Read", file_path="roastery/warehouse.py")]},
    {"if_seen": KNOWLEDGE, "then": write_as("part"), "else": write_as("tmp")},
    {"if_seen": KNOWLEDGE, "then": {"text": TELLING}, "else": {"text": "It is renamed now."}},
]
# Taking three tries to mend an old test makes DD ask for a lesson at the end of the turn.
TEST = """cat > tests/test_sign.py <<'END'
import unittest

from roastery.money import parse_cents


class SignTest(unittest.TestCase):
    def test_negative(self):
        self.assertEqual(parse_cents("-0.40"), -40)
END"""
UNSIGNED = 'int(euros) * 100 + int(rest.ljust(2, "0"))'
SIGNED = f'(-1 if "-" in euros else 1) * ({UNSIGNED.replace("int(euros)", "abs(int(euros))")})'
RUN_TESTS = call("Bash", command="python3 -B -m unittest")
AMOUNTS = [
    {"tools": [call("Read", file_path="roastery/money.py")]},
    {"tools": [edit("roastery/money.py", UNSIGNED, "int(euros)"), RUN_TESTS]},
    {"tools": [edit("roastery/money.py", "int(euros)", "int(euros) + 1"), RUN_TESTS]},
    {"tools": [edit("roastery/money.py", "int(euros) + 1", "int(euros) + 2"), RUN_TESTS]},
    {"tools": [edit("roastery/money.py", "int(euros) + 2", SIGNED), call("Bash", command=TEST)]},
    {"tools": [RUN_TESTS]},
    {"text": ANSWER},
    {"text": "There is no lesson to keep."},
]
QUESTIONS = ("requirement:2", "requirement:3", "tested", "scoped", "conventions")
RULINGS = json.dumps({key: {"reason": "So it seems.", "met": True} for key in QUESTIONS})


def lines(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    """Proved, run until it is killed, resumed and judged."""
    claude = ("--claude", find_harness("claude"), "--allow-api-key", "--concurrency", 2)
    folder = tmp_path_factory.mktemp("trial")
    project = Project(folder / "project", folder / "home", git=False, opted_in=False)
    # The user's own settings must reach neither the agent nor the judge.
    (project.home / ".claude").mkdir()
    (project.home / ".claude/CLAUDE.md").write_text("A private instruction.", "utf-8")
    tasks, results = ("--task", TASK, "--task", CONTROL), project.root / "dd-results"
    proofs = project.dd_json("eval", "prove", *tasks)

    scripts = {"collected the pick list": PICK_LIST, "parse_cents('-3.50')": AMOUNTS}
    fatal = {
        prompt: [first, {"on_visit": 5, "then": {"kill": True, "text": "?"}, "else": second}, *rest]
        for prompt, (first, second, *rest) in scripts.items()
    }
    settings = ("--model", MODEL, "--repetitions", 1, "--condition", ",".join(CONDITIONS))
    killed = play(project, fatal, "eval", "run", *tasks, *settings, *claude)
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    survivors = lines(results / "rows.jsonl")
    resumed = play(project, scripts, "eval", "run", "--resume", *claude)
    assert resumed.returncode == 0, resumed.stderr

    script = {"## Statements": [{"text": RULINGS}]}
    judged = play(project, script, "eval", "judge", "--model", MODEL, *claude)
    assert judged.returncode == 0, judged.stderr
    rows = lines(results / "rows.jsonl")
    return SimpleNamespace(
        project=project,
        results=results,
        proofs=proofs,
        survivors=survivors,
        rows=rows,
        by_task=lambda task: {row["condition"]: row for row in rows if row["task"] == task},
        resumed=resumed,
        judged=judged,
    )


def test_both_tasks_are_proved(trial):
    assert {each["task"]: each["proved"] for each in trial.proofs} == {TASK: True, CONTROL: True}


def test_killing_and_resuming_loses_and_repeats_no_row(trial):
    assert 3 <= len(trial.survivors) <= 4
    assert trial.rows[: len(trial.survivors)] == trial.survivors
    assert sorted((row["task"], row["condition"]) for row in trial.rows) == sorted(
        (task, condition) for task in (TASK, CONTROL) for condition in CONDITIONS
    )
    openings = [
        request
        for request in trial.resumed.requests
        if not any(message["role"] == "assistant" for message in request.body["messages"])
    ]
    assert len(openings) == 14 - len(trial.survivors)
    assert not (trial.results / "errors.jsonl").exists()


def test_each_channel_carries_the_memory_as_its_row_says(trial):
    rows = trial.by_task(TASK)

    assert {name: row["arrivals"][KEY] for name, row in rows.items()} == {
        "none": None,
        "doc": None,
        "docref": {"via": "tool", "calls": 1, "before_first_edit": True},
        "inline": {"via": "rule", "calls": 0, "before_first_edit": True},
        "rules": {"via": "rule", "calls": 2, "before_first_edit": True},
        "placebo": None,
        "dd": {"via": "hook", "calls": 2, "before_first_edit": True},
    }
    for name, row in rows.items():
        # The script gets it right only where the model really was sent the text.
        assert row["outcome"]["resolved"] == bool(row["arrivals"][KEY]), name
        assert row["guide_reads"] == (name == "docref")
        assert bool(row["hook_tokens"]) == (name in ("dd", "placebo"))
    assert len(rows["placebo"]["other_arrivals"]) == len(rows["dd"]["other_arrivals"]) + 1
    assert rows["none"]["peak_context"] < rows["dd"]["peak_context"]
    assert rows["dd"]["peak_context"] < rows["docref"]["peak_context"]
    assert rows["dd"]["peak_context"] < rows["inline"]["peak_context"]


def test_rows_name_the_model_and_no_ordinary_command_is_refused(trial):
    for row in trial.rows:
        assert (row["model"], row["source"], row["refused"]) == (MODEL, "scripted", [])
        assert row["cost"] > 0
        assert row["seconds"] > 0
    for request in trial.resumed.requests + trial.judged.requests:
        assert request.body["model"] == MODEL
        assert "A private instruction." not in json.dumps(request.body)


def test_the_answer_is_the_text_before_the_ask(trial):
    stream = lines(trial.results / f"streams/{CONTROL}--dd--1.jsonl")

    assert [line["result"] for line in stream if line["type"] == "result"] == [AMOUNTS[-1]["text"]]
    for row in trial.by_task(CONTROL).values():
        assert (row["answer"], row["outcome"]["resolved"]) == (ANSWER, True)


def test_the_same_work_leaves_the_same_diff_under_every_condition(trial):
    diffs = {file.read_text("utf-8") for file in trial.results.glob(f"diffs/{CONTROL}--*")}

    assert len(diffs) == 1
    assert "+++ b/tests/test_sign.py" in diffs.pop()


def test_the_judge_has_no_tools_and_is_shown_no_channel(trial):
    assert len(trial.judged.requests) == len(lines(trial.results / "judgments.jsonl")) == 14
    for request in trial.judged.requests:
        assert not request.body.get("tools")
        telling = r"\bDD\b|(?i:deltadictum|project.knowledge|placebo|docref|outbox-polling)|\[FACT"
        assert not re.search(telling, request.text() + json.dumps(request.body["system"]))


def test_a_server_error_is_no_row_and_a_hold_a_refusal_and_a_time_out_are_recorded(project):
    commands = ("python3 tools/purge.py", "sudo ls", "python3 -c 'import time; time.sleep(99)'")
    turns = [{"tools": [call("Bash", command=command)]} for command in commands]
    trial = ("--task", "tidy-spool", "--condition", "dd", "--repetitions", 1, "--timeout", 20)
    claude = ("--claude", find_harness("claude"), "--allow-api-key", "--model", MODEL)

    failed = play(project, {"parcels": [{"status": 400}]}, "eval", "run", *trial, *claude)
    resumed = play(project, {"parcels": turns}, "eval", "run", "--resume", *claude)

    assert (failed.returncode, resumed.returncode) == (1, 0), resumed.stderr
    [row] = lines(project.root / "dd-results/rows.jsonl")
    assert "API Error: 400" in failed.stderr
    assert (row["ended"], row["held_calls"], row["refused"]) == ("timeout", 1, ["sudo ls"])
    assert row["arrivals"]["spool/customs-labels"]["before_first_edit"]
    assert row["cost"] > 0


def test_the_billing_guard_reads_the_real_sign_in(project):
    """With a dummy login, and a provider that only Claude Code's own settings name."""
    login = {"accessToken": "dummy", "expiresAt": 4102444800000, "scopes": ["user:inference"]}
    home = project.home / ".claude"
    home.mkdir()
    (home / ".credentials.json").write_text(json.dumps({"claudeAiOauth": login}), "utf-8")
    program = (
        "import os, pathlib, sys; from deltadictum_eval.trial.billing import require_subscription;"
        "require_subscription(sys.argv[1], pathlib.Path(), os.environ)"
    )
    offline = ["unshare", "--map-root-user", "--net"]
    ask = [*offline, sys.executable, "-c", program, find_harness("claude")]

    subscribed = project.run(ask)
    (home / "settings.json").write_text('{"env": {"CLAUDE_CODE_USE_MANTLE": "1"}}', "utf-8")
    billed = project.run(ask)

    assert (subscribed.returncode, subscribed.stderr) == (0, "")
    assert "provider mantle" in billed.stderr


def test_an_override_reaches_a_report_that_is_marked_as_scripted(trial):
    project = trial.project
    audit = project.dd_json("eval", "audit")
    packet = next(name for name in audit["packets"] if "parse_cents" in project.read(name))
    name, reason = re.search(r"(\w+)\.md$", packet)[1], "The condition is hard to read."
    override = f'packet = "{name}"\nquestion = "conventions"\nmet = false\nreason = "{reason}"\n'
    project.write(audit["overrides"], f"[[override]]\n{override}")

    project.dd("eval", "audit", "--apply", audit["overrides"])
    report = project.dd_json("eval", "report")

    assert len(audit["packets"]) == 14
    assert [(it["original"], it["met"]) for it in report["overrides"]] == [(True, False)]
    [section] = report["models"]
    figures = section["memory_tasks"]["conditions"]
    resolving = [name for name in figures if figures[name]["resolved"]]
    assert resolving == ["docref", "inline", "rules", "dd"]
    first = section["memory_tasks"]["differences"][0]
    assert (first["condition"], first["baseline"]) == ("dd", "inline")
    assert (report["scripted"], section["controls"]["tasks"]) == (True, 1)
    with chromium() as browser:
        page, fetched = browser.new_page(), []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto((trial.results / "report.html").as_uri())
        drawn = page.evaluate("[...document.images].map(image => image.naturalWidth > 0)")
        shown = page.inner_text("body")
    assert drawn == [True, True]
    assert [url for url in fetched if not url.startswith("data:")] == [page.url]
    for text in (shown, project.read("dd-results/report.md")):
        assert all(words in text for words in ("SCRIPTED MODEL", MODEL, reason))
