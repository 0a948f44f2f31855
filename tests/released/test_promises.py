"""What worked in the release still works, and what it stored still opens whole.

The release made `fixtures/`. When a test here fails, mend the code and leave the fixtures alone.
Only the command line and the public Python names are used.
"""

import importlib
import json
import sys
from importlib.util import find_spec
from pathlib import Path

import httpx
import pytest

from deltadictum_core.cli import main
from tests.released import scenario
from tests.support.hook import Agent
from tests.support.project import DELTADICTUM
from tests.support.trials import Lab, posix_only
from tests.support.ui import running_ui

PACKAGES = [f"deltadictum_{name}" for name in ("core", "hooks", "capture", "lsp", "eval")]
# An installed hook command names the folders of these libraries, and of no others.
LIBRARIES = ["attrs", "cattrs", "filelock", "regex", "tomli_w", "tomlkit"]
QUEUES = (
    "candidates requests unreviewed removed stale disputed conflicts duplicates hubs dead ignored"
)
CHANGED_BY_WRITING = ("status", "updated", "schema_version", "file")


def fixture(name):
    return json.loads((scenario.FIXTURES / name).read_text("utf-8"))


def as_released(now, then):
    """`now` without the keys that were added since `then`."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_released(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_released, now, then))
    return now


@pytest.fixture
def stored(project):
    scenario.restore(project)
    return project


def test_every_command_flag_and_choice_exists(monkeypatch, capsys):
    for command, options in fixture("commands.json").items():
        # Every flag is parsed before `--help` or `--version` ends the command.
        words = [*command.split(), "--help", *options["flags"].split()]
        monkeypatch.setattr(sys, "argv", ["deltadictum", *words])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = capsys.readouterr()
        assert not ended.value.code, (command, printed.err)
        unwrapped = "".join(printed.out.split())
        assert [each for each in options["choices"].split() if each not in unwrapped] == []


def test_the_public_python_names_exist():
    assert all(importlib.import_module(package).__version__ for package in PACKAGES)
    assert callable(importlib.import_module("deltadictum_hooks.entry").main)


@posix_only
def test_every_exit_status_and_json_key_is_kept(project):
    Lab(project)
    scenario.restore(project)
    broken = {}
    for command, then in fixture("json-keys.json").items():
        status, output = scenario.answer(project, command)
        lost = set(then["keys"].split()) - scenario.key_paths(output)
        if lost or status != then["status"]:
            broken[command] = (status, sorted(lost))
    assert broken == {}
    report = fixture("report.json")
    assert as_released(json.loads(project.read("dd-results/report.json")), report) == report


def test_every_memory_opens_whole_and_reading_changes_no_file(stored):
    memories = fixture("memories.json")
    listed = stored.dd("list", "--all", "--json")
    assert ({each["id"] for each in json.loads(listed.stdout)}, listed.stderr) == ({*memories}, "")
    for id, then in memories.items():
        assert as_released(scenario.answer(stored, f"show {id}")[1], then) == then
    assert stored.git("status", "--short") == ""


def test_changing_a_memory_keeps_all_else_that_it_held(stored):
    live = {id: it for id, it in fixture("memories.json").items() if it["status"] == "active"}
    stored.dd("dispute", *live, "--why", "Doubt")

    for id, then in live.items():
        now = scenario.answer(stored, f"show {id}")[1]
        assert (now["status"], now["review"]["disputed"]["why"]) == ("contested", "Doubt")
        kept = {key: then[key] for key in then if key not in CHANGED_BY_WRITING}
        assert as_released(now, kept) == kept


def test_a_memory_from_a_newer_format_is_named_and_left_alone(stored):
    text = stored.read(".dd/memories/till-by-hand.toml").replace("till/by-hand", "from/later")
    file = stored.write(".dd/memories/later.toml", f"schema_version = 99\n{text}")
    before = file.read_bytes()

    assert "later.toml" in stored.dd("lint", code=1).stdout
    stored.dd("archive", "later.toml", code=1)
    stored.dd("maintain", "--follow-renames")

    assert file.read_bytes() == before


def test_both_settings_files_are_obeyed_and_kept(stored):
    status = stored.dd_json("status")
    assert (status["setting_problems"], status["muted"]) == (0, ["till/muted"])
    for number in range(9):
        stored.remember(f"long/n{number}", paths=["long.py"], body="word " * 280)
    assert 3000 < len(Agent(stored).read("long.py").text) <= 6000

    stored.dd("mute", "till/muted", "--undo")

    assert json.loads(stored.read(".dd/local/settings.json"))["capture.ask"] is False


def test_every_page_and_form_of_the_review_ui_answers(stored):
    pages = ["/", "/memories", "/memory/schema-8.json", "/new", "/edit/till-by-hand.toml"]
    pages += ["/static/base.css", *(f"/queue/{name}" for name in QUEUES.split())]
    with running_ui(stored) as ui, httpx.Client(base_url=ui.origin, trust_env=False) as client:
        client.get(ui.address, timeout=120)
        assert {page: client.get(page, timeout=120).status_code for page in pages} == dict.fromkeys(
            pages, 200
        )
        for form in ("/new", "/edit/till-by-hand.toml", "/change", "/undo"):
            assert client.post(form, timeout=120).status_code not in (404, 405, 500), form


def install_as_released(project, folder):
    """Write the release's hook files, aimed at today's packages."""
    # Outside its environment this Python finds no DD by itself, so no fallback hides a failure.
    python = project.home / "python"
    python.symlink_to(Path(sys.executable).resolve())
    path = project.env["PATH"].split(":")
    project.env["PATH"] = ":".join(each for each in path if not Path(each, "deltadictum").exists())
    folders = [str(Path(find_spec(name).origin).parents[1]) for name in PACKAGES + LIBRARIES]
    listed = json.dumps(folders)[1:-1]
    for name, text in scenario.stored_files(folder).items():
        escaped = listed if name.endswith(".sh") else json.dumps(listed)[1:-1]
        project.write(name, text.replace("@PYTHON@", str(python)).replace("@FOLDERS@", escaped))


@posix_only
@pytest.mark.parametrize(
    ("host", "folder"),
    [*((host, "installed") for host in scenario.HOOK_FILES), ("codex", "installed-tracked")],
)
def test_the_released_hook_commands_deliver_and_admit_the_waiting_proposal(stored, host, folder):
    install_as_released(stored, folder)

    printed = scenario.play_turn(stored, host, scenario.HOOK_FILES[host])

    assert "Body of till/together-check." in printed
    assert "Body of status/contested." in printed
    for silent in ("till/muted", "status/archived", "status/superseded", "status/rejected"):
        assert f"Body of {silent}" not in printed
    assert "32 columns" in stored.dd_json("show", "inbox/waiting")["body"]


@posix_only
def test_uninstall_removes_the_released_hooks(stored):
    install_as_released(stored, "installed")

    changes = stored.dd_json("uninstall")["changes"]

    assert {"action", "part", "path"} <= set(changes[0])
    assert [file for file in scenario.HOOK_FILES.values() if (stored.root / file).exists()] == []


def test_the_fallbacks_of_the_released_hook_commands_deliver(stored):
    fallbacks = {
        "first": [sys.executable, "-I", "-X", "utf8", "-m", "deltadictum_hooks", "claude-code"],
        "second": [*DELTADICTUM, "install", "--host", "claude-code", "--run-hook"],
    }
    for session, argv in fallbacks.items():
        call = {"tool_name": "Bash", "tool_input": {"command": "cat src/till.py"}}
        payload = Agent(stored, session).payload("PreToolUse", **call)
        assert "Body of status/contested." in stored.run(argv, input=json.dumps(payload)).stdout
