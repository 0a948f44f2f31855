"""The bundle only ever makes a hook quicker. These tests spoil it in a copy of the packages."""

import ast
import json
import shutil
import sys
from pathlib import Path

import pytest

import deltadictum_core
import deltadictum_hooks
from deltadictum_hooks.bundle import fast_path_modules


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


def test_fast_path_modules_import_only_each_other_and_built_ins():
    modules = fast_path_modules()
    assert "deltadictum_hooks.engine" in modules
    allowed = {*modules, "deltadictum_core", "_json", *sys.builtin_module_names}
    for name, file in modules.items():
        for node in ast.parse(file.read_bytes()).body:
            if isinstance(node, ast.Import):
                assert {alias.name for alias in node.names} <= allowed, name
            elif isinstance(node, ast.ImportFrom):
                named = {f"{node.module}.{alias.name}" for alias in node.names}
                assert node.module in allowed or named <= allowed, (name, node.module)
