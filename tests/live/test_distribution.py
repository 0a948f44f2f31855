"""DD installed as a user would install it, outside the checkout. Needs a package index.

Each installer meets each origin once, with the bundle or with a pair of members.
"""

import json
import os
import shutil
import subprocess
import sys
import venv
import zipfile

import pytest
from uv import find_uv_bin

from deltadictum_core.extensions import PACKAGES
from deltadictum_eval.suite.hashing import task_hash
from deltadictum_eval.suite.loading import load_suite
from tests.lsp.editor import NEVER, check, started
from tests.support.installation import run_installed
from tests.support.project import REPOSITORY, Project

pytestmark = pytest.mark.live
SCRIPTS = "Scripts" if os.name == "nt" else "bin"


def run(*argv, **env):
    # The caller's environment stays, since it says how to reach the index.
    done = subprocess.run(argv, env=os.environ | env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip(folder, *requirements):
    """Install into a new virtual environment, and return its folder."""
    venv.create(folder, symlinks=os.name != "nt")
    into = ["--python", folder / SCRIPTS / "python"]
    run(sys.executable, "-m", "pip", *into, "install", "--no-compile", *requirements)
    return folder


def uv_tool(folder, first, *others):
    """Install as a tool, and return the folder of its environment."""
    places = {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(folder / SCRIPTS)}
    beside = [f"--with={other}" for other in others]
    run(find_uv_bin(), "tool", "install", "--python", sys.executable, first, *beside, **places)
    assert shutil.which("deltadictum", path=folder / SCRIPTS)
    [environment] = folder.glob("tools/deltadictum*")
    return environment


def repository_of_the_work_tree(folder):
    """With uncommitted changes too."""
    source = Project(folder / "source", folder / "home", opted_in=False)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(REPOSITORY / name, source.root)
    litter = shutil.ignore_patterns("__pycache__", "node_modules")
    shutil.copytree(REPOSITORY / "packages", source.root / "packages", ignore=litter)
    source.commit()
    return source.root


def requirement(origin, source, member):
    """What to hand an installer for a member, or for the bundle when that is empty."""
    folder = member and f"packages/dd-{member}"
    if origin == "clone":
        return source / folder
    if origin == "git":
        return f"git+{source.as_uri()}" + (folder and f"#subdirectory={folder}")
    dist = source.parent / f"dist{member}"
    # By way of the sdist, as a release is built.
    run(find_uv_bin(), "build", "--python", sys.executable, "--out-dir", dist, source / folder)
    [wheel] = dist.glob("*.whl")
    return wheel


@pytest.fixture
def install(tmp_path):
    """Install, remove the source, and give the command with the distributions beside it."""

    def install(installer, origin, *members):
        source = repository_of_the_work_tree(tmp_path)
        wanted = [requirement(origin, source, member) for member in members or [""]]
        environment = installer(tmp_path / "an environment", *wanted)
        source.rename(tmp_path / "gone")
        infos = environment.glob("**/site-packages/*.dist-info")
        return environment / SCRIPTS / "deltadictum", {it.name.split("-")[0] for it in infos}

    return install


def succeeds(project, *argv):
    done = project.run(argv)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_hooks_deliver(project, deltadictum):
    project.remember()
    succeeds(project, deltadictum, "init")
    succeeds(project, deltadictum, "install", "--host", "claude-code")
    read = {"tool_name": "Read", "tool_input": {"file_path": str(project.root / "tests/a.py")}}

    opening = run_installed(project, "SessionStart", source="startup")
    answer = run_installed(project, "PreToolUse", **read)

    assert "1 live memory" in opening["systemMessage"]
    assert "Body of testing/close-stores." in answer["hookSpecificOutput"]["additionalContext"]
    assert "[TRAP] Round tax per line" in succeeds(project, deltadictum, "demo")


async def assert_the_server_answers(project, deltadictum):
    project.remember("style/no-bad", triggers=NEVER, check=check())
    async with started(project.home, command=[str(deltadictum)]) as editor:
        buffer = await editor.open(project.write("a.txt", "BAD\n"))

        assert [found.code for found in buffer.diagnostics] == ["style/no-bad"]


def assert_the_others_are_named(project, deltadictum, present):
    for package in (it for it in PACKAGES if it.folder != f"packages/dd-{present}"):
        done = project.run([deltadictum, next(iter(package.commands))])

        assert done.returncode == 1
        assert f"./{package.folder}" in done.stderr
        assert done.stderr.count("\n") == 1


@pytest.mark.asyncio
@pytest.mark.parametrize("origin", ["clone", "git", "wheel"])
@pytest.mark.parametrize("installer", [pip, uv_tool])
async def test_the_bundle_works(project, install, installer, origin):
    deltadictum, installed = install(installer, origin)

    assert {name for name in installed if "deltadictum" in name} == {"deltadictum"}
    assert_hooks_deliver(project, deltadictum)
    await assert_the_server_answers(project, deltadictum)


@pytest.mark.parametrize(("installer", "origin"), [(pip, "git"), (uv_tool, "wheel")])
def test_core_and_hooks_work_alone(project, install, installer, origin):
    deltadictum, installed = install(installer, origin, "core", "hooks")

    assert {"deltadictum_core", "deltadictum_hooks"} <= installed
    assert not {"pygls", "lsprotocol", "starlette", "uvicorn", "jinja2"} & installed
    assert_hooks_deliver(project, deltadictum)
    assert_the_others_are_named(project, deltadictum, "hooks")


@pytest.mark.asyncio
@pytest.mark.parametrize(("installer", "origin"), [(pip, "clone"), (uv_tool, "clone")])
async def test_core_and_the_language_server_work_alone(project, install, installer, origin):
    deltadictum, installed = install(installer, origin, "core", "lsp")

    assert "pygls" in installed
    assert not {"deltadictum_hooks", "starlette"} & installed
    await assert_the_server_answers(project, deltadictum)
    assert_the_others_are_named(project, deltadictum, "lsp")


def test_a_wheel_is_whole_and_proves_the_suite(project, install, tmp_path):
    deltadictum, _ = install(uv_tool, "wheel")
    [wheel] = tmp_path.glob("dist/*.whl")
    files = {
        file.relative_to(folder).as_posix()
        for folder in tmp_path.glob("gone/packages/*/src")
        for file in folder.rglob("*")
        if file.is_file()
    }

    printed = succeeds(project, deltadictum, "eval", "prove", "--json")

    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == files
    proofs = {it["task"]: (it["hash"], it["warnings"]) for it in json.loads(printed)}
    assert proofs == {task.id: (task_hash(task), []) for task in load_suite().tasks}
