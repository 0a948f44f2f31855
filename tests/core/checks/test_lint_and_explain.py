import pytest
import tomli_w

from deltadictum_core.lint.coverage import Coverage
from deltadictum_core.lint.linter import lint_text
from deltadictum_core.lint.rules import Context
from deltadictum_core.store.store import Snapshot
from tests.core.checks.samples import BUMP, NEVER, NO_FORCE, NO_PRINT, OLD, SLOW, SLOW_TEXT
from tests.support.project import memory_data


@pytest.mark.parametrize(
    ("check", "field", "key", "said"),
    [
        (NO_PRINT | {"if_content": "print("}, "if_content", "if_content", "not a valid pattern"),
        (NO_PRINT | {"unless_content": "["}, "unless_content", "unless_content", "not a valid"),
        (NO_PRINT | {"if_content": "prnt"}, "examples.violates", "violates", "is not a finding"),
        (NO_FORCE | {"if_command": "git"}, "examples.passes", "passes", "is a finding"),
        (NO_PRINT | {"paths": ["*.sql"]}, "paths[0]", '"*.sql"', "did you mean `**/*.sql`?"),
        (BUMP, "also_change[0]", '"VERSION"', "covers no file"),
    ],
)
def test_a_fault_in_a_check_is_put_at_its_field(tmp_path, check, field, key, said):
    text = tomli_w.dumps(memory_data(triggers=NEVER, check=check))
    context = Context(tmp_path, Snapshot(()), Coverage(["src/schema.sql"]))
    [problem] = lint_text(text, "a.toml", context)
    assert problem.field == f"check.{field}"
    assert key in text.split("\n")[problem.line - 1]
    assert said in problem.message


def test_lint_finds_time_outs_and_comments_that_name_no_memory(project):
    project.remember("style/slow", triggers=NEVER, check=SLOW)
    project.remember("style/old", status="archived")
    project.write("src/slow.txt", SLOW_TEXT)
    names = ("style/slow", "style/slwo", "style/old", "<topic>")
    project.write("unchecked.py", "".join(f"x = 1  # dd-ignore: {name}\n" for name in names))
    slow, typo, retired = project.dd_json("lint", code=1)
    assert (slow["field"], slow["severity"]) == ("check.if_content", "error")
    assert "timed out on src/slow.txt" in slow["message"]
    assert (typo["file"], typo["line"], retired["line"]) == ("unchecked.py", 2, 3)
    assert typo["message"] == "`style/slwo` names no memory; did you mean `style/slow`?"


def test_explain_shows_what_checks_find_and_what_holds(project):
    project.remember("git/force", triggers=NEVER, check=NO_FORCE, hold=True)
    assert project.dd("explain", "--run", "git push --force").stdout.endswith(
        "Checks\n"
        "  git/force  objects to the command  (holds the call)\n"
        "    Do not force.\n\n"
        "The call would be held once, and its repeat would pass.\n"
    )
    prose = project.dd_json("explain", "--run", "git commit -m 'ban git push --force'")
    assert (prose["checks"][0]["findings"], prose["held_by"]) == ([], [])


def test_explain_judges_the_text_of_an_edit(project):
    project.remember("a/b", triggers=NEVER, check=NO_PRINT, hold=True)
    project.write("src/a.py", OLD)
    found = project.dd_json("explain", "--edit", "src/a.py", "--text", "print(2)")
    assert (found["checks"][0]["findings"], found["held_by"]) == ([{"line": 4, "column": 1}], [])

    def reason(path):
        return project.dd_json("explain", "--edit", path, "a/b")["memory"]["reasons"][-1]

    assert reason("src/a.py") == "check: it judges src/a.py at the end of the turn"
    assert reason("b.py") == "check: it does not apply here: it judges changes to src/**"
