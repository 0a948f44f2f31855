"""Every source in real Claude Code, for a teammate who has only cloned the repository."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.live.test_harnesses import heard, play
from tests.support import claude_code
from tests.support.project import Project
from tests.teams.conftest import WEB, remember_in

pytestmark = pytest.mark.live

APP = f"{WEB}/src/app.js"


def test_a_root_a_package_a_pack_and_a_personal_memory_each_arrive_once(project, tmp_path):
    style = Project(tmp_path / "style", project.home)
    style.remember("from/pack", paths=["**/*.js"])
    style.commit()
    project.write(APP, "let a;\n")
    project.write(f"{WEB}/src/other.js", "let b;\n")
    project.dd("init")
    project.remember("from/root", paths=["**/*.js"])
    remember_in(project.root / WEB / ".dd/memories", "from/package", paths=["src/*.js"])
    project.dd("pack", "add", style.root)
    project.dd("install", "--team", "--host", "claude-code")
    project.commit()
    shutil.rmtree(style.root)
    project.git("clone", "-q", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone", tmp_path / "teammate", git=False)
    settings = clone.home / ".config"
    remember_in(settings / "deltadictum/memories", "from/person", paths=["**/*.js"])
    folders = [str(Path(program).parent) for program in (sys.executable, shutil.which("node"))]
    env = {"PATH": ":".join([*folders, claude_code.SYSTEM_PATH]), "XDG_CONFIG_HOME": str(settings)}
    steps = [
        {"id": "read", "read": APP},
        {"id": "edit", "edit": APP, "old": "let a;", "new": "let c;"},
        {"id": "enter", "run": f"cd {WEB} && cat src/other.js"},
        {"id": "undo", "run": "git checkout -- src/app.js && cat src/other.js"},
    ]

    session = play("claude-code", clone, "Look around.", steps, env=env)

    marks = {"root": "", "package": f"[PACKAGE {WEB}] ", "pack": "[PACK style] "}
    for name, mark in (marks | {"person": "[PERSONAL] "}).items():
        assert heard(session, f"{mark}[TRAP] Title of from/{name} - Body of from/{name}.") == 1
    assert clone.git("status", "--short") == ""
    assert not (clone.root / ".dd/local/hook.log").exists()
