"""What Windows and macOS do differently, as far as any system can test it."""

import ast
import json
import os
import shlex
import sys
import unicodedata

import pytest

from deltadictum_core.machine import paths, system
from deltadictum_core.state import local
from deltadictum_hooks.adapters import claude_code, codex, grok_build, opencode
from deltadictum_hooks.install.hosts import CLAUDE_CODE, CODEX, GROK_BUILD
from deltadictum_hooks.install.shells import shell_of
from tests.support.hook import Agent, hook_argv
from tests.support.installation import Copy
from tests.support.sources import MEMBERS, imported_names, modules

BODY = "Body of testing/close-stores."
SPELLINGS = [
    r"C:\shop\src\a.py",
    r"c:\shop\docs\..\src\a.py",
    "C:/shop/src/a.py",
    r"\\?\C:\shop\src\a.py",
    "/c/shop/src/a.py",
    r".\src\a.py",
]


def claude_code_call(tool, cwd, **given):
    payload = {"session_id": "s", "hook_event_name": "PreToolUse", "cwd": cwd}
    return payload | {"tool_name": tool, "tool_input": given}


def reads(path, cwd):
    """For each adapter, a payload that reads `path`."""
    grok = {"sessionId": "s", "toolName": "read_file", "toolInput": {"target_file": path}}
    return {
        claude_code: claude_code_call("Read", cwd, file_path=path),
        codex: claude_code_call("Bash", cwd, command=f"cat {shlex.quote(path)}") | {"turn_id": "t"},
        grok_build: claude_code_call("read_file", cwd, target_file=path) | grok,
        opencode: {
            "hook": "tool.execute.before",
            "cwd": cwd,
            "input": {"tool": "read", "sessionID": "s"},
            "output": {"args": {"filePath": path}},
        },
    }


def files_read(signal):
    return [event.path for event in signal.moment.events if event.kind == "read"]


@pytest.mark.parametrize("cwd", [r"C:\shop", "c:\\shop\\", r"\\?\C:\shop"])
@pytest.mark.parametrize("path", SPELLINGS)
def test_every_adapter_reads_each_spelling_of_a_windows_path_alike(path, cwd):
    for adapter, payload in reads(path, cwd).items():
        signal = adapter.read(payload)

        assert (signal.cwd, files_read(signal)) == ("C:/shop", ["C:/shop/src/a.py"]), adapter


@pytest.mark.parametrize("cwd", [r"\\server\share\shop", r"\\?\UNC\server\share\shop"])
def test_a_network_folder_keeps_its_two_slashes_on_windows(monkeypatch, cwd):
    monkeypatch.setattr(paths, "WINDOWS", True)
    for adapter, payload in reads(r"src\a.py", cwd).items():
        assert files_read(adapter.read(payload)) == ["//server/share/shop/src/a.py"], adapter


@pytest.mark.skipif(sys.platform == "win32", reason="there they are a drive and a separator")
def test_a_posix_path_keeps_its_backslashes_and_one_letter_folders():
    assert paths.absolute(r"/c/a\b", "/shop") == r"/c/a\b"


def test_a_backslash_in_powershell_separates_folders():
    payload = claude_code_call("PowerShell", r"C:\shop", command=r"cd src; cat .\mail\a.py")

    assert files_read(claude_code.read(payload)) == ["C:/shop/src/mail/a.py"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_project_named_through_a_link_is_still_the_sessions_own(project, agent, tmp_path):
    link = tmp_path / "tmp"
    link.symlink_to(project.root)
    project.remember()
    agent.start(), agent.prompt()
    edit = {"tool_name": "Write", "tool_input": {"file_path": f"{link}/tests/a.py", "content": ""}}

    assert BODY in agent.send("PreToolUse", **edit).text
    assert agent.read("tests/a.py").text == ""
    agent.send("PostToolUse", **edit, tool_response={})
    [footprint] = project.root.glob(".dd/local/sessions/*/footprint.jsonl")
    assert '"tests/a.py"' in footprint.read_text("utf-8")


@pytest.mark.parametrize(("written", "on_disk"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_composed_and_decomposed_names_match(project, agent, written, on_disk):
    project.remember(paths=[unicodedata.normalize(written, "señal/**")])

    assert BODY in agent.read(unicodedata.normalize(on_disk, "señal/a.py")).text


def test_text_survives_a_locale_that_is_not_utf_8(project):
    plain = {"LANG": "C", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    project.remember(body="Ciérralo: 关闭.")

    assert "Ciérralo: 关闭." in project.dd("show", "testing/close-stores", env=plain).stdout
    assert "Ciérralo: 关闭." in Agent(project, env=plain).read("tests/a.py").text


def test_on_windows_a_harness_s_shell_is_found_but_never_in_the_project(
    project, monkeypatch, tmp_path
):
    def shell(host, *folders):
        monkeypatch.setenv("PATH", os.pathsep.join([".", *(str(tmp_path / f) for f in folders)]))
        return shell_of(host)[0].removeprefix(f"{tmp_path.as_posix()}/")

    project.write("sh.exe")
    project.write("pwsh.exe")
    for program in ("Git/cmd/git.exe", "Git/bin/sh.exe", "7/pwsh.exe"):
        (tmp_path / program).parent.mkdir(parents=True)
        (tmp_path / program).touch()
    monkeypatch.chdir(project.root)
    monkeypatch.setattr("deltadictum_hooks.install.shells.WINDOWS", True)

    assert shell(CLAUDE_CODE, "Git/cmd", "7") == "Git/bin/sh.exe"
    assert shell(CLAUDE_CODE, "7") == shell(GROK_BUILD, "Git/cmd", "7") == "7/pwsh.exe"
    assert shell(CODEX, "Git/cmd").endswith("System32/WindowsPowerShell/v1.0/powershell.exe")
    monkeypatch.setenv("GROK_SHELL", "bash")
    assert shell(GROK_BUILD, "Git/cmd", "7") == "Git/bin/sh.exe"


def test_on_windows_replacing_a_file_waits_for_its_reader(monkeypatch, tmp_path):
    refusals, replace = [PermissionError(), PermissionError()], os.replace

    def refuse_at_first(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(system, "WINDOWS", True)
    monkeypatch.setattr(system.os, "replace", refuse_at_first)
    local.replace_file(f"{tmp_path}/index", b"new")

    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("index", b"new")]
    assert refusals == []


def test_on_windows_a_row_is_appended_under_a_lock(project, monkeypatch, tmp_path):
    rows, rivals = f"{tmp_path}/rows", []
    rival = (
        "import os, sys; from deltadictum_core.machine.system import try_lock;"
        "print(try_lock(os.open(sys.argv[1], os.O_RDWR)), end='')"
    )

    def write_beside_a_rival(descriptor, data):
        rivals.append(project.run([sys.executable, "-c", rival, rows]).stdout)
        system.write_all(descriptor, data)

    monkeypatch.setattr(local, "WINDOWS", True)
    monkeypatch.setattr(local, "write_all", write_beside_a_rival)
    local.append_rows(rows, [{"number": 1}], 100)

    assert (rivals, local.read_rows(rows, 100)) == (["False"], [{"number": 1}])


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs a list of open files")
def test_a_hook_replaces_no_file_that_it_holds_open(project, agent, tmp_path):
    watch = """
import os, sys
def watch(event, args):
    if event == "os.rename":
        held = [os.path.realpath(f"/proc/self/fd/{n}") for n in os.listdir("/proc/self/fd")]
        print(os.path.basename(args[1])[:9], args[1] in held, file=sys.stderr, flush=True)
sys.addaudithook(watch)
"""
    copy = Copy(tmp_path / "copy")
    *python, program, host = hook_argv()
    argv = [*python, f"{watch}sys.path.append({str(copy.site)!r})\n{program}", host]
    payload = json.dumps(agent.payload("SessionStart", source="startup"))
    project.run(argv, input=payload)
    os.utime(copy.site / "deltadictum_hooks/engine.py", (0, 0))  # As after an upgrade.

    replaced = project.run(argv, input=payload).stderr

    assert "fast-path False" in replaced
    assert "True" not in replaced


def uses_the_locales_encoding(call):
    name = ast.unparse(call.func)
    named = {keyword.arg: ast.unparse(keyword.value) for keyword in call.keywords}
    given = [ast.unparse(argument) for argument in call.args]
    if "encoding" in named:
        return False
    if name.endswith((".read_text", ".write_text")):
        return len(given) < 1 + name.endswith(".write_text")
    if name == "open" or (
        name.endswith(".open") and not name.endswith(("os.open", "browser.open"))
    ):
        return not {"'rb'", "'wb'", "'ab'", "'xb'"} & {*given, named.get("mode")}
    return name.startswith("subprocess.") and bool({"text", "universal_newlines"} & set(named))


@pytest.mark.parametrize("member", MEMBERS)
def test_no_module_needs_posix_or_the_locales_encoding(member):
    posix_only = {"fcntl", "grp", "posix", "pty", "pwd", "readline", "resource", "termios", "tty"}
    for path, nodes in modules(member).items():
        names = imported_names(nodes)
        calls = [node for node in nodes if isinstance(node, ast.Call)]

        assert not names & posix_only or names & {"nt", "msvcrt"}, path
        assert [ast.unparse(it) for it in calls if uses_the_locales_encoding(it)] == [], path
