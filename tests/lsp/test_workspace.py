"""Changes on disk, odd workspaces and settings."""

import shutil

import pytest
import tomli_w
from lsprotocol import types

from tests.lsp.editor import HINT, SHARED_LOOP, WARNING, check, span, started, until
from tests.support.project import Project, memory_data

pytestmark = SHARED_LOOP
TRIGGERS = [{"on": ["edit"], "paths": ["a.py"]}, {"on": ["edit"], "symbols": ["BAD"]}]


def folder(project):
    return types.WorkspaceFolder(uri=project.root.as_uri(), name=project.root.name)


async def surfaces(buffer):
    shown = {
        "codeLens": await buffer.lenses(),
        "inlayHints": await buffer.hints(),
        "hover": await buffer.hover(0),
        "diagnostics": (1, WARNING) in buffer.findings,
        "oldFindings": (0, HINT) in buffer.findings,
    }
    return {name for name, value in shown.items() if value}


@pytest.fixture
def file(project):
    project.remember("a/b", triggers=TRIGGERS, check=check())
    project.write("a.py", "BAD\n")
    project.commit()
    return project.write("a.py", "BAD\nnew BAD\n")


async def test_the_store_is_followed_without_any_word_from_the_editor(project):
    lenses = types.CodeLensWorkspaceClientCapabilities(refresh_support=True)
    hints = types.InlayHintWorkspaceClientCapabilities(refresh_support=True)
    workspace = types.WorkspaceClientCapabilities(code_lens=lenses, inlay_hint=hints)
    capabilities = types.ClientCapabilities(workspace=workspace)
    shutil.rmtree(project.root / ".dd")
    async with started(project.home, capabilities=capabilities) as editor:
        buffer = await editor.open(project.write("a.py", "BAD\n"))

        def messages():
            return [each.message for each in buffer.diagnostics]

        project.remember("a/b", check=check(say="One."))
        await until(lambda: messages() == ["One."] and {"lens", "hint"} == set(editor.redraws))
        project.remember("a/b", check=check(say="Two."))
        await until(lambda: messages() == ["Two."])
        shutil.rmtree(project.root / ".dd")
        await until(lambda: messages() == [])


async def test_each_workspace_folder_has_its_own_memories(tmp_path):
    one, two, late = (Project(tmp_path / name, tmp_path / "home") for name in ("1", "2", "3"))
    for project in (one, two, late):
        project.remember(f"folder/{project.root.name}", check=check())
    async with started(one.home, workspace_folders=[folder(one), folder(two)]) as editor:

        async def topics():
            return sorted(each.name.partition(":")[0] for each in await editor.symbols("folder"))

        assert await topics() == ["folder/1", "folder/2"]
        event = types.WorkspaceFoldersChangeEvent(added=[folder(late)], removed=[folder(one)])
        editor.client.workspace_did_change_workspace_folders(
            types.DidChangeWorkspaceFoldersParams(event=event)
        )
        assert await topics() == ["folder/2", "folder/3"]
        for project in (two, late):
            buffer = await editor.open(project.write("deep/a.py", "BAD"))
            assert [each.code for each in buffer.diagnostics] == [f"folder/{project.root.name}"]


@pytest.mark.parametrize("uri", ["untitled:Untitled-1", "file://", "git:/a.py?ref", "no .dd"])
async def test_a_buffer_outside_any_project_is_left_alone(editor, tmp_path, uri):
    plain = Project(tmp_path / "plain", tmp_path / "home", opted_in=False)
    buffer = await editor.open(plain.root / "a.py" if uri == "no .dd" else uri, "")
    await buffer.type("BAD\nBAD\n")

    assert await surfaces(buffer) == set()
    assert (await buffer.actions(span(0, 0, 0, 3)), await buffer.completions(0, 0)) == ({}, {})
    assert editor.messages == []
    await editor.run("deltadictum.saveSelection", buffer.uri, span(0, 0, 0, 3))
    assert "run `deltadictum init`" in editor.messages[0]
    assert [each.name for each in plain.root.iterdir()] == [".git"]


async def test_a_project_needs_no_git(editor, tmp_path):
    project = Project(tmp_path / "plain", tmp_path / "home", git=False)
    project.remember(check=check())
    assert (await editor.open(project.write("a.py", "BAD"))).findings == [(0, WARNING)]


async def test_a_project_opened_through_a_link(editor, project, file, tmp_path):
    (tmp_path / "link").symlink_to(project.root)
    assert len(await surfaces(await editor.open(tmp_path / "link/a.py"))) == 5


async def test_a_file_in_a_linked_folder_is_judged_as_its_target(editor, project):
    project.remember("a/real", paths=["lib/**"], check=check(paths=["lib/**"]))
    project.remember("a/link", paths=["core/**"])
    project.write("lib/.dd/memories/own.toml", tomli_w.dumps(memory_data("a/own", paths=["*"])))
    project.write("lib/a.py", "BAD\n")
    (project.root / "core").symlink_to("lib")

    buffer = await editor.open(project.root / "core/a.py")

    assert buffer.findings == [(0, WARNING)]
    shown = await editor.run("deltadictum.memoriesOf", buffer.uri)
    assert sorted(each["topic"] for each in shown) == ["a/link", "a/own", "a/real"]


async def test_a_memory_with_branches_shows_only_on_them(editor, project, file):
    limited = {"branches": ["release/*"]}
    project.remember("a/b", triggers=[it | limited for it in TRIGGERS], check=check(**limited))
    buffer = await editor.open(file)
    assert await surfaces(buffer) == set()

    project.git("switch", "-c", "release/1")

    await until(lambda: buffer.diagnostics)
    assert len(await surfaces(buffer)) == 5


async def test_bad_files_in_the_store_stop_nothing(editor, project, file):
    project.write(".dd/memories/broken.toml", b"topic = \xff")
    project.write(".dd/config.json", "{")
    project.write(".dd/local/settings.json", "[]")
    assert len(await surfaces(await editor.open(file))) == 5


async def test_showing_memories_writes_nothing(editor, project, file):
    await surfaces(await editor.open(file))
    assert project.git("status", "--porcelain", "--ignored") == "M a.py"


@pytest.mark.parametrize("name", ["codeLens", "inlayHints", "hover", "oldFindings", "diagnostics"])
async def test_each_surface_can_be_switched_off(editor, file, name):
    buffer = await editor.open(file)
    everything = await surfaces(buffer)
    editor.configure({"deltadictum": {name: False}})
    gone = {name, "oldFindings"} if name == "diagnostics" else {name}
    assert everything - await surfaces(buffer) == gone


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"hover": "no"}, "`hover` must be true or false"),
        ({"deltadictum": {"codelens": False}}, "did you mean `codeLens`?"),
        ({"debounceMs": 10**9}, "`debounceMs` must be from 0 to 5000"),
        ({"deltadictum": 7}, "they must be keys and values"),
    ],
)
async def test_a_bad_setting_is_named_and_its_default_holds(editor, file, settings, complaint):
    editor.configure(settings)
    assert len(await surfaces(await editor.open(file))) == 5
    [message] = editor.messages
    assert complaint in message


@pytest.mark.parametrize("settings", [None, [], {"pylsp": {"hover": 1}}])
async def test_settings_that_say_nothing_to_dd_pass_in_silence(editor, file, settings):
    editor.configure(settings)
    assert len(await surfaces(await editor.open(file))) == 5
    assert editor.messages == []


async def test_good_settings_at_the_start_hold_beside_bad_ones(project, file):
    options = {"codeLens": False, "hover": 3}
    async with started(project.home, initialization_options=options) as editor:
        editor.configure({})
        shown = await surfaces(await editor.open(file))
        assert shown == {"inlayHints", "hover", "diagnostics", "oldFindings"}
        assert len(editor.messages) == 1
