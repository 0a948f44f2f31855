import pytest

from tests.support.format_10 import CHECKS, TRIGGERS
from tests.support.sessions import record

TYPED = {
    "topic": "tax/rounding",
    "title": "Round per line",
    "body": "Round each line.\r\nNever the total.",
    "not_derivable": "Only the tax office says so.",
    "triggers[0].paths": "src/*.py\r\n\r\n lib/{a,b}.py ",
}
FULL = """\
# Why this is here.
topic = "a/x"
kind = "fact"
title = "A title"
body = "A body"
not_derivable = "A reason"
hold = true

[[triggers]]
on = ["write", "edit"]
paths = ["src/{a,b}.py"]
not = ["dry run"]

[check]
on = ["edit"]
say = "No printing."
paths = ["src/*.py"]
if_content = ' print\\('
severity = "error"
dialect = "javascript"
examples = { violates = ["\\n print()\\n", " print(1)"], passes = "log()" }

[[evidence]]
type = "file"
path = "src/a.py"
lines = [1, 1]
sha256 = "0000"
foreign = { kept = 1 }

[[revisit_when]]
kind = "moon_phase"
description = "Full"
"""


@pytest.fixture(autouse=True)
def sources(project):
    project.write("src/a.py", "if x:\n    print(x)\n")
    project.write("src/b.py", "log(1)\n")


def test_a_new_memory_is_delivered_and_can_be_undone(project, person, agent):
    page = person.press(person.open("/new"), "Add evidence", TYPED)
    page = person.press(page, "Save", {"evidence[0].path": "src/a.py:1-2"})

    stored = project.dd_json("show", "tax/rounding")
    assert stored["triggers"][0]["paths"] == ["src/*.py", "lib/{a,b}.py"]
    assert stored["evidence"][0]["lines"] == [1, 2] and stored["evidence"][0]["sha256"]
    assert "Round each line.\nNever the total." in agent.read("src/a.py").text
    assert person.press(page, "Undo").status == 200
    assert project.dd_json("list", "--all") == []


def test_every_error_stands_beside_its_field_and_nothing_is_lost(project, person):
    bad = {"topic": "Tax Rounding", "title": "", "body": "x" * 1501, "triggers[0].on": []}

    page = person.press(person.open("/new"), "Save", TYPED | bad | {"check.say": "Half a check"})

    assert page.status == 422 and project.dd_json("list", "--all") == []
    assert "lower-case segments" in page.fault("topic")
    assert "not be empty" in page.fault("title") and "1,501 characters" in page.fault("body")
    assert "at least one kind" in page.fault("triggers[0].on")
    assert "if_content" in page.fault("check") and page.fault("not_derivable") == ""
    assert (page.value("topic"), page.value("body")) == ("Tax Rounding", "x" * 1501)
    assert page.value("triggers[0].paths") == "src/*.py\n\n lib/{a,b}.py "
    assert page.value("check.say") == "Half a check"


def test_what_only_the_project_can_refuse_stands_beside_its_field_too(project, person):
    project.remember("tax/taken")
    page = person.press(person.open("/new"), "Add evidence", TYPED)
    check = {"check.say": "No.", "check.paths": "src/", "check.examples.passes": "b"}
    good = {"evidence[0].path": "src/a.py"}

    for typed, field, words in (
        ({"evidence[0].path": "../a.py"}, "evidence[0].path", "not a file of this project"),
        ({"evidence[0].lines": "7-9"}, "evidence[0].lines", "ends at line 2"),
        ({"triggers[0].paths": "", "triggers[0].commands": "make"}, "triggers[0].on", "run"),
        ({"topic": "tax/taken"}, "topic", "already has a live memory"),
        (check | {"check.if_content": "a"}, "check.examples", "Needs both"),
        (
            check | {"check.if_content": "(", "check.examples.violates": "a"},
            "check.if_content",
            "not a valid pattern",
        ),
    ):
        assert words in person.press(page, "Save", good | typed).fault(field)
    assert len(project.dd_json("list", "--all")) == 1


def test_saving_changes_only_what_was_edited(project, person):
    file = project.write(".dd/memories/full.toml", FULL)
    before = project.dd_json("show", "a/x")

    person.press(person.open("/edit/full"), "Save")
    assert file.read_text() == FULL
    person.press(person.open("/edit/full"), "Save", {"title": "Another title"})

    after = project.dd_json("show", "a/x")
    assert after == before | {"title": "Another title"}
    assert file.read_text().startswith("# Why this is here.")


def test_parts_are_added_and_removed(project, person):
    project.write(".dd/memories/full.toml", FULL)
    page = person.press(person.open("/edit/full"), "Add a trigger")
    page = person.press(page, "Remove", {"triggers[1].on": "run", "triggers[1].commands": "make"})
    person.press(person.press(page, "Remove the check"), "Save")

    stored = project.dd_json("show", "a/x")
    assert stored["triggers"] == [{"on": ["run"], "commands": ["make"]}] and "check" not in stored


def test_saving_over_a_change_is_refused_with_both_versions(project, person):
    file = project.remember("a/x")
    page = person.open("/edit/a-x")
    project.remember("a/x", body="Theirs came first.")

    page = person.press(page, "Dry run", {"body": "Mine came later."})
    page = person.press(person.press(page, "Save"), "Save")

    assert page.status == 409 and "Theirs came first." in file.read_text()
    assert "Theirs came first." in page.text and page.value("body") == "Mine came later."
    project.remember("a/x", body="A third.")
    page = person.press(page, "Save mine over it")
    assert page.status == 409 and "A third." in page.text
    person.press(page, "Save mine over it")
    assert "Mine came later." in file.read_text()


def test_text_survives_the_removal_of_its_file(project, person):
    file = project.remember("a/x")
    page = person.open("/edit/a-x")
    file.unlink()

    page = person.press(page, "Save", {"body": "Worth keeping."})
    assert page.status == 409
    person.press(page, "Save")

    assert project.dd_json("show", "a/x")["body"] == "Worth keeping."


def test_a_form_that_is_sent_twice_is_saved_once_and_says_so(project, person):
    page = person.open("/new")

    for _ in range(2):
        assert "Added tax/rounding" in person.press(page, "Save", TYPED).text

    assert len(project.dd_json("list", "--all")) == 1


def test_commas_part_entries_except_where_they_belong_to_one(project, person):
    project.remember("a/x", triggers=[{"on": ["failure"], "paths": ["a,b.txt"]}])
    typed = {
        "triggers[0].paths": f"a,b.txt\r\nsrc/{{a,{{b,c}}}}.py,{project.root}/docs/",
        "triggers[0].commands": "git add,git push\r\nmake, cut -d, -f1, gh pr view --json a,b",
        "triggers[0].symbols": '["open", "close"]\r\n`flush`',
        "triggers[0].output": "sorry, try again",
    }

    person.press(person.open("/edit/a-x"), "Save", typed)

    assert project.dd_json("show", "a/x")["triggers"][0] == {
        "on": ["failure"],
        "paths": ["a,b.txt", "src/{a,{b,c}}.py", "docs/"],
        "commands": ["git add", "git push", "make", "cut -d, -f1", "gh pr view --json a,b"],
        "symbols": ["open", "close", "flush"],
        "output": ["sorry, try again"],
    }


def test_triggers_can_be_tried_while_the_rest_is_unfinished(person):
    unfinished = {"topic": "Not A Topic", "check.say": "Half", "triggers[0].paths": "src/a.py"}

    page = person.press(person.open("/new"), "Dry run", unfinished)

    assert "Files 1 of 2" in page.text
    assert page.fault("topic") and page.fault("check") and not page.fault("title")


def test_the_dry_run_counts_sessions_commits_and_findings(project, person):
    project.commit()
    for name in ("src/a.py", "docs/x.md", "docs/y.md"):
        project.write(name, f"# {name}\nprint(1)\n")
        project.commit()
    for touch in ("read src/a.py", "edit src/b.py", "read docs/x.md"):
        record(project, touch)
    run = {"type": "call", "command": "git push --force", "events": [{"kind": "run"}]}
    record(project, rows=[run])
    page = person.open("/new")

    def tried(**check):
        typed = {f"check.{key.replace('__', '.')}": value for key, value in check.items()}
        typed |= {"triggers[0].paths": "src/*.py", "check.say": "No."}
        return person.press(page, "Dry run", typed).text

    examples = {"examples__violates": "print --force", "examples__passes": "log"}
    text = tried(paths="src/", if_content="print", **examples)
    assert "Would have fired in 2 of 4 recorded sessions" in text
    assert "Commits 2 of 4" in text and "Files 2 of 4" in text
    assert "1 finding in 2 files today src/a.py:2print(1)" in text
    assert "1 finding in 1 recorded command git push" in tried(if_command="--force", **examples)
    assert "1 finding in 2 recent commits" in tried(paths="src/a.py", also_change="src/b.py")
    named = {"paths": "docs/<name>.md", "also_change_all": "src/<name>.py", "new_files": "on"}
    assert "2 findings in 2 recent commits" in tried(**named)
    edit = {"type": "call", "events": [{"kind": "edit", "path": "src/a.py"}]}
    lint = {"type": "call", "command": "make lint", "events": [{"kind": "run"}]}
    record(project, rows=[edit, run, lint, run])
    linted = tried(paths="src/", must_run="make lint", before="git push")
    assert "1 finding in 5 recorded sessions git push" in linted
    assert project.dd_json("list", "--all") == []


def test_the_form_shows_and_keeps_every_key_of_format_10(project, person):
    for number, check in enumerate(CHECKS.values()):
        project.remember(f"new/m{number}", triggers=list(TRIGGERS.values()), check=check)
    before = project.dd_json("list")

    for memory in before:
        editor = person.open(f"/edit/{memory['id']}")
        page = person.press(editor, "Save", {"title": "Retitled"})
        assert page.status == 200
        assert "are not trusted" in page.text and "release/*" in page.text
        for key in memory["check"].keys() - {"examples"}:
            assert key.replace("_", " ") in page.text

    after = project.dd_json("list")
    assert {memory["title"] for memory in after} == {"Retitled"}
    assert [(m["triggers"], m["check"]) for m in after] == [
        (m["triggers"], m["check"]) for m in before
    ]
