import tomllib
from pathlib import Path

import pytest
from pygls.uris import to_fs_path

from tests.lsp.editor import NEVER, SHARED_LOOP, check, span

pytestmark = SHARED_LOOP
IGNORE, SAVE = "DD: Add dd-ignore for a/b", "DD: Save the selection as a memory"


@pytest.fixture(autouse=True)
def memory(project):
    return project.remember("a/b", triggers=NEVER, check=check())


async def actions_at_finding(buffer):
    return await buffer.actions(span(buffer.diagnostics[0].range.start.line, 0))


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.py", "if x:\n\tBAD\n", "if x:\n\t# dd-ignore: a/b\n\tBAD\n"),
        ("a.ts", "a\r\nBAD\r\n", "a\r\n// dd-ignore: a/b\r\nBAD\r\n"),
        ("a.sql", "BAD", "-- dd-ignore: a/b\nBAD"),
        ("a.css", "BAD", "/* dd-ignore: a/b */\nBAD"),
        ("a.md", "BAD", "<!-- dd-ignore: a/b -->\nBAD"),
        ("a.vue", "<script>\nBAD", "<script>\n// dd-ignore: a/b\nBAD"),
        ("a.el", "BAD", "; dd-ignore: a/b\nBAD"),
        ("a.tex", "BAD", "% dd-ignore: a/b\nBAD"),
        ("a.ml", "BAD", "(* dd-ignore: a/b *)\nBAD"),
        ("a.j2", "BAD", "{# dd-ignore: a/b #}\nBAD"),
        ("a.hbs", "BAD", "{{! dd-ignore: a/b }}\nBAD"),
        ("a.erb", "BAD", "<%# dd-ignore: a/b %>\nBAD"),
        ("a.vim", "BAD", '" dd-ignore: a/b\nBAD'),
        ("a.vb", "BAD", "' dd-ignore: a/b\nBAD"),
        ("a.f90", "BAD", "! dd-ignore: a/b\nBAD"),
        ("a.bat", "BAD", "REM dd-ignore: a/b\nBAD"),
        ("a.rst", "BAD", ".. dd-ignore: a/b\nBAD"),
        ("Makefile", "BAD", "# dd-ignore: a/b\nBAD"),
        ("run", "#!/bin/sh\nBAD", "#!/bin/sh\n# dd-ignore: a/b\nBAD"),
        ("tool", "#!/usr/bin/env node\nBAD", "#!/usr/bin/env node\n// dd-ignore: a/b\nBAD"),
        ("a.sh", "run \\\n  BAD\n", "run \\\n  BAD  # dd-ignore: a/b\n"),
        ("a.py", "# dd-ignore: c/d\nBAD", "# dd-ignore: a/b, c/d\nBAD"),
    ],
)
async def test_dd_ignore_is_added_in_the_files_syntax(editor, project, name, before, after):
    buffer = await editor.open(project.root / name, before)
    [edit] = (await actions_at_finding(buffer))[IGNORE].edit.changes[buffer.uri]
    await buffer.apply(edit)
    assert (buffer.text, buffer.diagnostics) == (after, [])


@pytest.mark.parametrize(
    ("name", "text"), [("a.json", '"BAD"'), ("a.sh", "#!BAD"), ("a.sh", "a \\\nBAD \\\nb")]
)
async def test_no_comment_is_offered_where_it_would_break_the_file(editor, project, name, text):
    buffer = await editor.open(project.root / name, text)
    assert list(await actions_at_finding(buffer)) == ["DD: Open a/b", "DD: Dispute a/b"]


async def test_a_line_without_memories_has_no_actions(editor, project):
    assert await (await editor.open(project.root / "a.py", "BAD\nok\n")).actions(span(1, 1)) == {}


async def test_opening_and_disputing(editor, project, memory):
    buffer = await editor.open(project.write("a.py", "BAD"))
    actions = await actions_at_finding(buffer)

    await editor.run(actions["DD: Open a/b"].command)
    await editor.run(actions["DD: Dispute a/b"].command)

    assert editor.shown == [memory.as_uri()]
    assert [each["status"] for each in project.dd_json("list")] == ["contested"]
    assert "DISPUTED" in await buffer.hover(0)
    assert "DD: Dispute a/b" not in await actions_at_finding(buffer)


async def test_a_command_for_a_memory_that_is_gone_says_so(editor, project, memory):
    buffer = await editor.open(project.write("a.py", "BAD"))
    actions = await actions_at_finding(buffer)
    memory.unlink()
    await editor.run(actions["DD: Dispute a/b"].command)
    assert "no memory is named" in editor.messages[0]


async def test_a_saved_selection_is_live_only_once_complete(editor, project):
    source = await editor.open(project.write("src/a.py", "zero\none\ntwo\nthree\n"))
    await editor.run((await source.actions(span(1, 0, 3, 0)))[SAVE].command)
    file = Path(to_fs_path(editor.shown[0]))

    given = tomllib.loads(file.read_text("utf-8"))
    assert given["triggers"] == [{"on": ["read", "edit", "write"], "paths": ["src/a.py"]}]
    assert [(item["path"], item["lines"]) for item in given["evidence"]] == [("src/a.py", [2, 3])]
    draft = await editor.open(file)
    empty = [each.message.partition(":")[0] for each in draft.diagnostics]
    assert empty == ["topic", "title", "body", "not_derivable"]

    for key in empty:
        assert await source.lenses() == []
        await draft.type(draft.text.replace(f'{key} = ""', f'{key} = "src/filled-in"'))
        await draft.save(file)

    assert draft.diagnostics == []
    assert [lens.title for lens in await source.lenses()] == ["DD: [TRAP] src/filled-in"]
    project.dd("lint", "--strict")


async def test_a_selected_name_becomes_the_triggers_symbol(any_editor, project):
    buffer = await any_editor.open(project.write("a.py", "é😀\fopen_store()\n"))
    column = {"utf-8": 7, "utf-16": 4, "utf-32": 3}[any_editor.encoding]
    await any_editor.run((await buffer.actions(span(0, column, 0, column + 10)))[SAVE].command)
    [file] = project.root.glob(".dd/memories/a-????????.toml")
    assert file.name in "".join(any_editor.shown + any_editor.messages)
    assert tomllib.loads(file.read_text("utf-8"))["triggers"][0]["symbols"] == ["open_store"]


async def test_a_draft_is_never_written_through_a_link(editor, project, memory, tmp_path):
    memory.unlink()
    memory.parent.rmdir()
    (outside := tmp_path / "outside").mkdir()
    memory.parent.symlink_to(outside)
    buffer = await editor.open(project.write("a.py", "text\n"))
    await editor.run((await buffer.actions(span(0, 0, 0, 4)))[SAVE].command)
    assert list(outside.iterdir()) == []
    assert editor.messages[-1].startswith("DD cannot start a memory")
