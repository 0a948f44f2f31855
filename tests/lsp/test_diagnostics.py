import json

import pytest
from lsprotocol.types import DiagnosticSeverity as Severity

from tests.lsp.editor import HINT, NEVER, SHARED_LOOP, WARNING, check, corners, until
from tests.support.acting import Actor
from tests.support.marks import needs_ast_grep

pytestmark = SHARED_LOOP
BUMP = {"paths": ["schema.sql"], "also_change": ["VERSION"], "say": "Bump the version."}


@pytest.fixture(autouse=True)
def memory(project):
    return project.remember("style/no-bad", triggers=NEVER, check=check())


async def test_a_finding_is_placed_in_the_clients_units(any_editor, project, memory):
    buffer = await any_editor.open(project.write("a.txt", "page\fbreak\u2028\nfine\n"))
    assert buffer.diagnostics == []

    await buffer.type("page\fbreak\u2028\né😀\fBAD here\n")

    [found] = buffer.diagnostics
    column = {"utf-8": 7, "utf-16": 4, "utf-32": 3}[any_editor.encoding]
    assert corners(found.range) == (1, column, 1, column + 3)
    assert (found.message, found.code, found.severity) == ("Not this.", "style/no-bad", WARNING)
    assert found.code_description.href == memory.as_uri()
    assert "Body of style/no-bad" in await buffer.hover(1, column)
    assert await buffer.hover(1, column - 1) == ""


async def test_a_finding_in_a_notebook_marks_its_line_of_the_json(editor, project):
    cell = {"cell_type": "code", "source": ["a = 1\n", "BAD"], "outputs": ["BAD"]}
    text = json.dumps({"cells": [cell]}, indent=1)

    [found] = (await editor.open(project.write("a.ipynb", text))).diagnostics

    line, start, _, end = corners(found.range)
    assert text.split("\n")[line][start:end] == '"BAD"' and "cell 1, line 2" in found.message


@needs_ast_grep
async def test_a_syntax_check_follows_the_buffer(editor_for, project):
    examples = {"violates": "eval(a)", "passes": "a"}
    rule = {"paths": ["*.py"], "if_syntax": "eval($A)", "say": "No.", "examples": examples}
    project.remember("no/eval", triggers=NEVER, check=rule)
    buffer = await (await editor_for("utf-16")).open(project.write("a.py", "# eval(a)\n"))
    assert buffer.diagnostics == []

    await buffer.type("'😀'; eval(\n  a)\n")

    assert [corners(found.range) for found in buffer.diagnostics] == [(0, 6, 1, 4)]


async def test_the_hook_the_command_and_the_server_agree(editor_for, project):
    file = project.write("src/año 1.py", "old = BAD\n")
    project.commit()
    text = "old = BAD\n\f\nnew = 'é😀' + BAD\nBAD  # dd-ignore: style/no-bad\n"
    buffer = await (await editor_for("utf-32")).open(file, text)
    agent = Actor(project)
    agent.prompt()
    agent.generates(file, text)

    said = [line for line in agent.stop().text.split("\n") if line.startswith("DD - check")]
    printed = json.loads(project.dd("check", "--format", "json", code=1).stdout)
    [shown] = [each for each in buffer.diagnostics if each.severity == WARNING]

    assert said == ["DD - check (Title of style/no-bad): Not this. (src/año 1.py:3)"]
    place = {"path": "src/año 1.py", "line": 3, "column": 14}
    assert printed == [{"topic": "style/no-bad", "message": "Not this."} | place]
    assert (shown.code, shown.message) == ("style/no-bad", "Not this.")
    assert (shown.range.start.line + 1, shown.range.start.character + 1) == (3, 14)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("a\r\nb BAD\r\n", (1, 2, 1, 5)),
        ("a\rb BAD\r", (1, 2, 1, 5)),
        ("\ufeffBAD", (0, 1, 0, 4)),
        ("a\n  BAD(\n 😀x)\n", (1, 2, 2, 5)),
    ],
)
async def test_line_ends_marks_and_long_matches(editor, project, text, place):
    project.remember("style/no-bad", triggers=NEVER, check=check(r"\s*BAD(\([^)]*\))?"))
    buffer = await editor.open(project.root / "not yet saved.txt", text)
    assert [corners(each.range) for each in buffer.diagnostics] == [place]


async def test_old_findings_are_hints_and_a_commit_makes_new_ones_old(editor, project):
    file = project.write("a.txt", "one BAD\n")
    project.commit()
    buffer = await editor.open(file)
    assert buffer.findings == [(0, HINT)]

    await buffer.type("two BAD\none BAD\n")
    assert buffer.findings == [(0, WARNING), (1, HINT)]

    await buffer.save(file)
    project.commit()
    await until(lambda: buffer.findings == [(0, HINT), (1, HINT)])


async def test_a_renamed_file_keeps_its_old_findings(editor, project):
    project.write("a.txt", "one\ntwo\nBAD\n")
    project.commit()
    project.git("mv", "a.txt", "b.txt")
    assert (await editor.open(project.root / "b.txt")).findings == [(2, HINT)]


async def test_a_check_of_severity_error_gives_errors(editor, project):
    project.remember("style/no-bad", triggers=NEVER, check=check(severity="error"))
    assert (await editor.open(project.write("a.txt", "BAD"))).findings == [(0, Severity.Error)]


async def test_a_missing_companion_shows_on_save_until_it_changes(editor, project):
    project.remember("release/bump", triggers=NEVER, check=BUMP)
    file = project.write("schema.sql", "create table a;\n")
    project.write("VERSION", "1")
    project.commit()
    buffer = await editor.open(file)

    await buffer.type("create table b;\n")
    assert buffer.diagnostics == []
    await buffer.save(file)
    assert [(d.code, corners(d.range)) for d in buffer.diagnostics] == [
        ("release/bump", (0, 0, 0, 15))
    ]

    project.write("VERSION", "2")
    await until(lambda: not buffer.diagnostics)


async def test_a_slow_pattern_is_named_and_the_others_still_run(editor, project):
    project.remember("style/slow", triggers=NEVER, check=check(r"BAD|(a|aa)+$"))
    buffer = await editor.open(project.write("a.txt", "a" * 80 + "!\nBAD\n"))
    assert {each.code: each.message for each in buffer.diagnostics} == {
        "style/no-bad": "Not this.",
        "style/slow": "This check timed out on this file; simplify its pattern.",
    }


async def test_what_is_not_judged_or_not_shown_is_said(editor, project):
    buffer = await editor.open(project.write("a.txt", "BAD\n" * 1002))
    assert len(buffer.diagnostics) == 1001
    assert buffer.diagnostics[-1].message == "2 more findings are not shown."

    await buffer.type("BAD\n" + "x" * (5 << 20))
    [notice] = buffer.diagnostics
    assert notice.message == "Checks skip this file, since it is larger than 4 MB."


async def test_closing_clears_the_findings(editor, project):
    buffer = await editor.open(project.write("a.txt", "BAD"))
    assert buffer.diagnostics
    buffer.close()
    await until(lambda: not buffer.diagnostics)


@pytest.mark.parametrize("path", [".dd/inbox/a.toml", ".dd/config.json"])
async def test_dds_own_files_are_not_judged(editor, project, path):
    assert (await editor.open(project.root / path, "BAD")).diagnostics == []
