"""The bundle only ever makes a hook quicker. These tests spoil it in a copy of the packages."""

import json
import shutil
import sys
from pathlib import Path

import pytest

import deltadictum_core
import deltadictum_hooks
from deltadictum_hooks.entry import refresh_bundle
from tests.support.hook import hook_argv


@pytest.fixture
def copy(tmp_path):
    for module in (deltadictum_core, deltadictum_hooks):
        source = Path(module.__file__).parent
        shutil.copytree(source, tmp_path / "site" / source.name, ignore=lambda *_: ["__pycache__"])
    return tmp_path / "site"


def send(agent, site, event, **fields):
    start = (
        f"import sys; sys.path += [{str(site)!r}]; import deltadictum_hooks.entry as e; e.main()"
    )
    argv = [sys.executable, "-I", "-S", "-c", start, "claude-code"]
    return agent.project.run(argv, input=json.dumps(agent.payload(event, **fields))).stdout


def read(agent, site):
    send(agent, site, "SessionStart", source="compact")
    return send(agent, site, "PreToolUse", tool_name="Read", tool_input={"file_path": "tests/a.py"})


def test_an_upgraded_module_is_used_at_once_and_bundled_at_the_next_start(project, agent, copy):
    project.remember()
    send(agent, copy, "SessionStart", source="startup")
    (bundle,) = copy.glob("deltadictum_hooks/__pycache__/*.bin")
    delivery = copy / "deltadictum_core/delivery.py"
    delivery.write_text(delivery.read_text().replace("project knowledge", "upgraded words"))
    assert "upgraded words" in read(agent, copy)
    assert b"upgraded words" not in bundle.read_bytes()
    send(agent, copy, "SessionStart", source="startup")
    assert b"upgraded words" in bundle.read_bytes()
    for spoilt in (bundle.read_bytes()[:20_000], b"garbage", b""):
        bundle.write_bytes(spoilt)
        assert "upgraded words" in read(agent, copy)


def test_a_name_that_core_moved_is_found_through_its_api(project, agent, copy):
    project.remember()
    send(agent, copy, "SessionStart", source="startup")
    core = copy / "deltadictum_core"
    (core / "shell/reader.py").rename(core / "shell/moved.py")
    api = core / "api/shell.py"
    api.write_text(api.read_text().replace("shell.reader", "shell.moved"))

    said = send(
        agent, copy, "PreToolUse", tool_name="Bash", tool_input={"command": "cat tests/a.py"}
    )

    assert "Body of" in said


# The hook ends with `_exit`. A module that Python imported by itself has a spec.
REPORT_UNBUNDLED = """\
import sys
before, system = set(sys.modules), sys.modules["nt" if sys.platform == "win32" else "posix"]
def report(status, leave=system._exit):
    print(*[n for n in set(sys.modules) - before if sys.modules[n].__spec__], file=sys.stderr)
    sys.stderr.flush()
    leave(status)
system._exit = report
"""


def test_the_usual_calls_load_only_the_bundle_and_built_ins(project, agent):
    project.remember(paths=["src/**"])
    refresh_bundle("deltadictum_capture.hook")
    agent.start(), agent.prompt()
    *python, program, host = hook_argv()
    file = {"file_path": str(project.root / "src/a.py")}
    shell = "cd src && for f in *.py; do cat $f; done; git diff | head; uv run pytest <<END\nx\nEND"
    calls = {
        "Read": file,
        "Write": file | {"content": "x = 1"},
        "Edit": file | {"old_string": "x", "new_string": "y"},
        "Bash": {"command": shell},
    }
    output = {"stdout": "FAILED tests/test_a.py::test_it\n1 failed in 0.12s"}
    said, loaded = "", set()

    for tool, given in calls.items():
        for event in ("PreToolUse", "PostToolUse"):
            payload = agent.payload(event, tool_name=tool, tool_input=given, tool_response=output)
            argv = [*python, REPORT_UNBUNDLED + program, host]
            done = project.run(argv, input=json.dumps(payload))
            said, loaded = said + done.stdout, loaded | set(done.stderr.split())

    assert "Body of" in said
    assert agent.failures() == []
    packages = {f"deltadictum_{name}" for name in ("core", "hooks", "capture")}
    assert loaded - {*sys.builtin_module_names, "_json"} <= {*packages, "deltadictum_hooks.entry"}
