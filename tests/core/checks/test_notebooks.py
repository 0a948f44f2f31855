"""Checks read a notebook's cells, not its JSON."""

import json

import pytest

from tests.support.hook import Agent
from tests.support.marks import needs_ast_grep
from tests.support.rules import add_check

TOKEN = {
    "paths": ["*.ipynb"],
    "if_content": r'^token = "\w+"$',
    "examples": {"violates": 'token = "a"', "passes": "token = load()"},
}


def notebook(*sources, indent=1):
    output = {"data": {"application/json": {"source": ['token = "printed"\n']}}}
    cells = [{"cell_type": "markdown", "source": ["Never eval(text)\n", "\n", "eval(text)"]}]
    cells += [
        {"cell_type": "code", "outputs": [output], "source": source.splitlines(keepends=True)}
        for source in sources
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=indent)


@pytest.mark.parametrize("indent", [1, None])
@needs_ast_grep
def test_a_finding_names_its_cell_and_the_line_of_the_file(project, indent):
    add_check(project, "no/tokens", TOKEN)
    examples = {"violates": "eval(a)", "passes": "b"}
    add_check(
        project, "no/eval", {"paths": ["*.ipynb"], "if_syntax": "eval($A)", "examples": examples}
    )
    project.write("a.ipynb", notebook('token = "old"', indent=indent))
    project.commit()
    text = notebook("", '%time x\ntoken = "new"\n', 'eval(\n  a)\ntoken = "old"', indent=indent)
    project.write("a.ipynb", text)

    findings = {each["message"]: each["line"] for each in project.dd_json("check", code=1)}
    assert len(findings) == 2
    lines = text.split("\n")
    assert "new" in lines[findings["Say of no/tokens. In cell 3, line 2."] - 1]
    assert "eval(\\n" in lines[findings["Say of no/eval. In cell 4, line 1."] - 1]


def test_a_file_that_is_no_notebook_is_read_as_text(project):
    add_check(project, "no/tokens", TOKEN)
    project.write("a.ipynb", '<<<<<<< ours\ntoken = "a"\n')
    project.write("b.ipynb", '{"cells": [1]}')
    project.write("c.ipynb", '{"cells": []}')

    assert [each["path"] for each in project.dd_json("check", "--all", code=1)] == ["a.ipynb"]


def test_the_edit_of_a_cell_is_judged_before_it_is_made(project):
    add_check(project, "no/tokens", TOKEN | {"when": "edit"}, hold=True)
    path = str(project.write("a.ipynb", notebook('token = "old"')))
    agent = Agent(project)

    assert not agent.call("NotebookEdit", notebook_path=path, new_source='token = "old"\nx').text
    assert agent.call("NotebookEdit", notebook_path=path, new_source='token = "new"').held
    assert project.dd_json("explain", "--edit", "a.ipynb", "--text", 'token = "new"')["held_by"]


@needs_ast_grep
def test_syntax_is_not_looked_for_in_the_edit_of_a_markdown_cell(project):
    check = {"paths": ["*.ipynb"], "if_syntax": "eval($A)", "when": "edit"}
    examples = {"violates": "eval(a)", "passes": "b"}
    add_check(project, "no/eval", check | {"examples": examples}, hold=True)
    text = notebook("x").replace('"markdown"', '"markdown", "id": "intro"')
    given = {"notebook_path": str(project.write("a.ipynb", text)), "new_source": "eval(b)"}

    for cell, held in [
        ({"cell_id": "intro"}, False),
        ({"cell_id": "cell-0"}, False),
        ({"cell_id": "cell-1", "cell_type": "markdown"}, False),
        ({"cell_id": "cell-1"}, True),
        ({"cell_id": "intro", "cell_type": "code"}, True),
    ]:
        assert bool(Agent(project).call("NotebookEdit", **given, **cell).held) is held, cell
