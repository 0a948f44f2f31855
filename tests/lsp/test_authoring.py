import re

import pytest

from tests.lsp.editor import SHARED_LOOP, check

pytestmark = SHARED_LOOP
KINDS = ["trap", "decision", "failed_approach", "procedure", "fact"]
EVENTS = ["prompt", "read", "search", "edit", "write", "run", "tool", "failure"]


@pytest.fixture(autouse=True)
def files(project):
    for path in ("src/a.py", "src/b.py", "src/deep/c.js", "tests/test_a.py"):
        project.write(path)


async def opened_at_bar(editor, project, text):
    """A memory's buffer, and the place of the `|` that `text` had."""
    lines = text.partition("|")[0].split("\n")
    buffer = await editor.open(project.root / ".dd/memories/new.toml", text.replace("|", ""))
    return buffer, (len(lines) - 1, len(lines[-1]))


@pytest.mark.parametrize(
    "keys",
    [
        {"kind": "trapp", "titel": "x"},
        {"paths": ["test/**"]},
        {"check": check("never")},
        {"check": check("(")},
        {"evidence": [{"type": "file", "path": "gone.py"}]},
    ],
)
async def test_problems_are_those_of_lint_at_its_lines(editor, project, keys):
    file = project.remember(**keys)
    printed = re.findall(r"toml:(\d+): (\w+): (.*)", project.dd("lint", "--strict", code=1).stdout)
    shown = [
        (str(each.range.start.line + 1), each.severity.name.lower(), each.message)
        for each in (await editor.open(file)).diagnostics
    ]
    assert printed
    assert sorted(shown) == sorted(printed)


async def test_unsaved_text_is_linted(editor, project):
    buffer = await editor.open(project.remember())
    good = buffer.text
    assert buffer.diagnostics == []
    await buffer.type(good.replace('kind = "trap"', 'kind = "trap'))
    assert [each.range.start.line for each in buffer.diagnostics] == [1]
    await buffer.type(good)
    assert buffer.diagnostics == []


async def test_two_memories_on_a_topic_and_a_shared_id_are_named(editor, project):
    project.remember(name="first", id="same")
    buffer = await editor.open(project.remember(name="second", id="same"))
    assert {each.message.partition(":")[0] for each in buffer.diagnostics} == {"topic", "id"}


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ('kind = "|"', KINDS),
        ("kind = |", KINDS),
        ("hold = |", ["true", "false"]),
        ('[[triggers]]\non = [\n  "read",\n  "|\n]', EVENTS),
        ('[check]\nseverity = "|', ["warning", "error"]),
        ('[[triggers]]\npaths = ["src/|"]', ["src/a.py", "src/b.py", "src/deep/"]),
        ('[[evidence]]\npath = "te|"', ["tests/"]),
        ("[check]\nexamples = { violates = 'x', | }", ["passes"]),
        ('title = "kind = |"', []),
        ('body = """\nkind = |\n"""', []),
        ("# |", []),
    ],
)
async def test_what_is_offered(editor, project, text, labels):
    buffer, place = await opened_at_bar(editor, project, text)
    assert list(await buffer.completions(*place)) == labels


async def test_keys_are_those_that_the_table_still_lacks(editor, project):
    buffer, place = await opened_at_bar(
        editor, project, '[[triggers]]\non = ["read"]\n|\npaths = ["a"]\n[check]\nnot_paths = []'
    )
    keys = [label for label in await buffer.completions(*place) if label[0] != "["]
    assert keys == [
        "symbols",
        "commands",
        "keywords",
        "not",
        "not_paths",
        "tools",
        "output",
        "branches",
    ]


@pytest.mark.parametrize(
    ("text", "label", "result"),
    [
        ('[[triggers]]\non = ["fai|"]', "failure", '[[triggers]]\non = ["failure"]'),
        ("[check]\nmust|", "must_run", "[check]\nmust_run = "),
        ("not_d|", "not_derivable", "not_derivable = "),
        ("kind = fa|", "fact", 'kind = "fact"'),
        ('kind = "fa|"', "fact", 'kind = "fact"'),
        ("[[tr|]]", "[[triggers]]", "[[triggers]]"),
        ('[check]\npaths = ["src/d|"]', "src/deep/", '[check]\npaths = ["src/deep/"]'),
    ],
)
async def test_a_completion_replaces_what_was_typed(editor, project, text, label, result):
    buffer, place = await opened_at_bar(editor, project, text)
    await buffer.apply((await buffer.completions(*place))[label])
    assert buffer.text == result


async def test_other_files_get_no_completion(editor, project):
    buffer = await editor.open(project.root / "pyproject.toml", 'kind = ""')
    assert await buffer.completions(0, 8) == {}


@pytest.mark.parametrize(
    ("text", "opening"),
    [
        ('[[triggers]]\npaths = ["tests/", "src/|**/*.py"]', "Covers 2 files of 4"),
        ("[check]\nalso_change = ['**/*.{js,|ts}']", "Covers 1 file of 4"),
        ('[[triggers]]\nnot_paths = "no|ne/"', "Covers 0 files of 4"),
        ('[check]\nalso_change_all = "src/**/<na|me>.py"', "Covers 2 files of 4"),
        ('not_der|ivable = ""', "Why reading the code would not teach this."),
    ],
)
async def test_hovers_on_globs_and_keys(editor, project, text, opening):
    buffer, place = await opened_at_bar(editor, project, text)
    assert (await buffer.hover(*place)).startswith(opening)


async def test_workspace_symbols_search_live_memories(editor, project):
    file = project.remember("billing/rounding", body="Round invoices per line.")
    project.remember("billing/old", body="Round invoices in total.", status="archived")
    project.remember("testing/close-stores")
    await editor.open(project.root / "src/a.py")

    for query in ("invoices", "billing/rounding", "roun", "invo", 'invoices" ('):
        assert [each.location.uri for each in await editor.symbols(query)] == [file.as_uri()], query
    assert len(await editor.symbols("")) == 2
