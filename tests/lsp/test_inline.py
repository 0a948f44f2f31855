import pytest
from lsprotocol import types

from tests.lsp.editor import NEVER, SHARED_LOOP, span, started, until

pytestmark = SHARED_LOOP
SYMBOL = [{"on": ["edit", "write"], "symbols": ["open_store"]}]


async def hinted_lines(buffer, within=None):
    return [hint.position.line for hint in await buffer.hints(within)]


async def test_a_lens_names_each_covering_memory_and_opens_it(editor, project):
    memory = project.remember("testing/close-stores")
    project.remember("docs/elsewhere", paths=["docs/**"])
    project.remember("testing/not-live", status="candidate")
    buffer = await editor.open(project.write("tests/test_a.py", "x = 1\n"))

    [lens] = await buffer.lenses()
    assert lens.title == "DD: [TRAP] Title of testing/close-stores"
    await editor.run(lens)
    assert editor.shown == [memory.as_uri()]


async def test_many_memories_share_one_lens_that_asks_which(editor, project):
    files = [project.remember(f"testing/{name}") for name in "abc"]
    buffer = await editor.open(project.write("tests/test_a.py"))

    [lens] = await buffer.lenses()
    assert lens.title == "DD: 3 memories cover this file"
    await editor.run(lens)
    assert editor.shown == [files[-1].as_uri()]


async def test_the_first_line_stands_for_the_file(any_editor, project):
    project.remember("testing/close-stores")
    buffer = await any_editor.open(project.write("tests/test_a.py", "x = 1\ny = 2\n"))

    card = await buffer.hover(0, 2)
    for part in ("TRAP", "Title of", "Body of", "Not derivable: Only a hung CI run shows it."):
        assert part in card
    assert await buffer.hover(1, 2) == ""


async def test_a_symbol_has_a_hover_and_a_hint_in_the_clients_units(any_editor, project):
    project.remember("stores/close", triggers=SYMBOL)
    buffer = await any_editor.open(project.write("a.py", "\f\né😀\fopen_store()\nreopen_store()\n"))
    column = {"utf-8": 7, "utf-16": 4, "utf-32": 3}[any_editor.encoding]

    [hint] = await buffer.hints()
    assert (hint.position.line, hint.position.character) == (1, column + 12)
    assert hint.label == "DD: [TRAP] Title of stores/close"
    assert "Body of stores/close" in hint.tooltip.value
    assert "Body of stores/close" in await buffer.hover(1, column)
    assert [await buffer.hover(1, column - 1), await buffer.hover(2, 5)] == ["", ""]
    assert await buffer.lenses() == []


async def test_hints_are_not_repeated_within_a_screenful(editor, project):
    project.remember("stores/close", triggers=SYMBOL)
    buffer = await editor.open(project.write("a.py", "open_store()\n" * 70))
    assert await hinted_lines(buffer) == [0, 30, 60]
    assert await hinted_lines(buffer, span(10, 0, 40, 0)) == [30]
    assert await buffer.hover(15, 3)


@pytest.mark.parametrize("more", [{"paths": ["src/**"]}, {"not": ["fake"]}, {"on": ["run"]}])
async def test_a_symbol_shows_only_where_its_trigger_would_fire(editor, project, more):
    project.remember("stores/close", triggers=[SYMBOL[0] | more])
    buffer = await editor.open(project.write("a.py", "\nopen_store(fake)\n"))
    assert (await buffer.hints(), await buffer.hover(1, 3)) == ([], "")


async def test_cited_lines_are_followed_and_marked_when_stale(editor, project):
    file = project.write("a.py", "zero\none\ntwo\nthree\n")
    cited = [{"type": "file", "path": "a.py", "lines": [2, 3]}]
    project.remember("facts/cited", triggers=NEVER, evidence=cited)
    project.dd("verify", "facts/cited")
    buffer = await editor.open(file)
    assert await hinted_lines(buffer) == [1]

    await buffer.type("new\nnew\n" + buffer.text)
    await buffer.save(file)
    assert await hinted_lines(buffer) == [3]
    assert [bool(await buffer.hover(line)) for line in (2, 3, 4, 5)] == [False, True, True, False]
    assert "STALE" not in await buffer.hover(3)

    await buffer.type("zero\nONE\ntwo\nthree\n")
    await buffer.save(file)
    assert "STALE EVIDENCE" in await buffer.hover(1)
    assert (await buffer.hints())[0].label.startswith("DD: [STALE EVIDENCE] [TRAP]")


async def test_a_dispute_shows_with_its_reason(editor, project):
    project.remember("testing/close-stores")
    project.dd("dispute", "testing/close-stores", "--why", "Fixed last week")
    buffer = await editor.open(project.write("tests/test_a.py"))
    assert (await buffer.lenses())[0].title.startswith("DD: [DISPUTED] [TRAP]")
    assert "Disputed: Fixed last week" in await buffer.hover(0)


async def test_a_muted_topic_goes_quiet(editor, project):
    project.remember("testing/close-stores")
    buffer = await editor.open(project.write("tests/test_a.py"))
    assert await buffer.lenses()
    project.dd("mute", "testing/close-stores")

    async def quiet():
        return not await buffer.lenses()

    await until(quiet)


async def test_a_memorys_text_is_never_markup(editor, project):
    project.remember(title="[a](b) $(zap)", body="![i](c.png) <b>x</b> __init__ snake_case")
    buffer = await editor.open(project.write("tests/test_a.py"))
    assert r"!\[i\](c.png) \<b\>x\</b\> \_\_init\_\_ snake_case" in await buffer.hover(0)
    assert (await buffer.lenses())[0].title == "DD: [TRAP] [a] (b) $\u200b(zap)"


async def test_a_bare_client_gets_plain_text_and_messages(project):
    project.remember(body="Keep *stars*.")
    async with started(project.home, capabilities=types.ClientCapabilities()) as editor:
        buffer = await editor.open(project.write("tests/test_a.py"))
        assert (await buffer.hover(0)).split("\n")[1] == "Keep *stars*."
        await editor.run((await buffer.lenses())[0])
        assert editor.messages[0].startswith(".dd/memories/testing-close-stores.toml: [TRAP]")


async def test_helix_is_asked_to_open_files_though_it_does_not_offer_to(project):
    memory = project.remember()
    helix = {"capabilities": types.ClientCapabilities(), "client_info": types.ClientInfo("helix")}
    async with started(project.home, **helix) as editor:
        buffer = await editor.open(project.write("tests/test_a.py"))
        await editor.run((await buffer.lenses())[0])
        assert editor.shown == [memory.as_uri()]
