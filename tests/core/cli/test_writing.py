"""`add` and `edit`."""

import re
import sys

import pytest
import tomli_w

from tests.support.project import memory_data

FLAGS = ["--topic", "db/vacuum", "--kind", "trap", "--title", "Vacuum locks", "--body", "It locks."]
FLAGS += ["--not-derivable", "Seen in production."]


def editor(project, *replacements):
    """An $EDITOR that makes each (old, new) replacement."""
    script = project.home / "my editor.py"
    script.write_text(
        "import pathlib, sys\nfile = pathlib.Path(sys.argv[1])\ntext = file.read_text()\n"
        f"for old, new in {replacements!r}: text = text.replace(old, new)\nfile.write_text(text)"
    )
    return {"EDITOR": f'"{sys.executable}" "{script}"'}


@pytest.mark.parametrize(
    ("flags", "triggers"),
    [
        (
            ["--path", "*.{a,b}", "--command", "git push"],
            [
                {"on": ["read", "edit", "write"], "paths": ["*.{a,b}"]},
                {"on": ["run"], "commands": ["git push"]},
            ],
        ),
        (
            ["--on", "edit,write", "--path", "db/", "--symbol", "vacuum", "--not-path", "db/old/"],
            [{"on": ["edit", "write"], "paths": ["db/"], "symbols": ["vacuum"],
              "not_paths": ["db/old/"]}],
        ),
    ],
)  # fmt: skip
def test_flags_make_triggers(project, flags, triggers):
    assert project.dd_json("add", *FLAGS, *flags)["triggers"] == triggers


def test_add_hashes_evidence_and_advises(project):
    project.write("db/a.py", "one\ntwo\n")
    project.remember("db/locks", title="Vacuum locks", body="It locks!")
    said = project.dd("add", *FLAGS, "--path", "*.py", "--evidence", "a.py:1-2", cwd="db").stderr
    assert "did you mean `**/*.py`" in said
    assert "db/locks says much the same" in said
    (cited,) = project.dd_json("show", "db/vacuum")["evidence"]
    assert (cited["path"], cited["lines"], len(cited["sha256"])) == ("db/a.py", [1, 2], 64)


def test_a_taken_topic_needs_replaces(project):
    project.remember("db/vacuum")
    assert "--replaces db/vacuum" in project.dd("add", *FLAGS, "--path", "db/", code=1).stderr
    project.dd("add", *FLAGS, "--path", "db/", "--replaces", "db/vacuum")
    assert [memory["title"] for memory in project.dd_json("list")] == ["Vacuum locks"]


def test_without_a_terminal_add_says_what_it_needs(project):
    assert "--not-derivable" in project.dd("add", "--topic", "a/b", code=2).stderr
    assert "$EDITOR" in project.dd("add", code=1).stderr


def test_a_memory_can_be_piped_in(project):
    project.dd("add", "--file", "-", "--candidate", input=tomli_w.dumps(memory_data("a/b")))
    assert project.dd_json("show", "a/b")["status"] == "candidate"


def test_what_was_typed_in_the_template_is_never_lost(project):
    filled = [(f'{key} = ""', f'{key} = "My {key}"') for key in ("title", "body", "not_derivable")]
    typed = [*filled, ('topic = ""', 'topic = "Bad"'), ('[""]', '["db/"]  # my comment')]
    said = project.dd("add", env=editor(project, *typed), code=1).stderr
    draft = re.search(r"deltadictum add --file (\S+)`", said)[1]
    project.write(draft, project.read(draft).replace('"Bad"', '"db/good"'))
    project.dd("add", "--file", draft)
    (file,) = (project.root / ".dd/memories").glob("db-good-*.toml")
    assert re.findall("#.*", file.read_text()) == ["# my comment"]
    assert project.dd_json("show", "db/good")["body"] == "My body"


@pytest.mark.parametrize("failing", [False, True])
def test_an_untouched_template_adds_nothing_and_leaves_no_draft(project, failing):
    project.dd("add", env={"EDITOR": "no-such-editor"} if failing else editor(project), code=1)
    assert not list((project.root / ".dd").glob("**/*.toml"))


def test_edit_saves_only_valid_text_and_keeps_comments(project):
    file = project.remember("a/b")
    file.write_text(before := "# why\n" + file.read_text())
    said = project.dd("edit", "a/b", env=editor(project, ("trap", "trp")), code=1).stderr
    assert file.read_text() == before
    assert '"trp"' in project.read(re.search(r"--file (\S+)`", said)[1])
    project.dd("edit", "a/b", env=editor(project, ("trap", "fact")))
    assert file.read_text().startswith("# why\n")
    assert project.dd_json("show", "a/b")["kind"] == "fact"


def test_edit_repairs_a_broken_file(project):
    project.remember("a/b", kind="trp")
    project.dd("edit", "a-b.toml", env=editor(project, ("trp", "trap")))
    assert len(project.dd_json("list")) == 1
