"""DD installed as a user would install it, outside the checkout. Needs a package index."""

import json
import os
import shutil
import subprocess
import venv
import zipfile

import pytest

from deltadictum_eval.suite.hashing import task_hash
from deltadictum_eval.suite.loading import load_suite
from tests.support.project import REPOSITORY, Project

pytestmark = pytest.mark.live


def pip(scripts, *args):
    # The caller's environment stays, since it says how to reach the index.
    argv = [scripts / "python", "-m", "pip", *args]
    done = subprocess.run(argv, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def source(tmp_path):
    """A repository of the work tree as it stands, uncommitted changes included."""
    source = Project(tmp_path / "source", tmp_path / "home", opted_in=False)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(REPOSITORY / name, source.root)
    shutil.copytree(REPOSITORY / "packages", source.root / "packages")
    source.commit()
    return source.root


@pytest.fixture
def scripts(tmp_path):
    """The folder of programs in a new virtual environment."""
    environment = tmp_path / "an environment"
    venv.create(environment, symlinks=os.name != "nt", with_pip=True)
    return environment / ("Scripts" if os.name == "nt" else "bin")


def assert_the_demo_runs(project, scripts):
    done = project.run([scripts / "deltadictum", "demo"], cwd=project.home)

    assert done.returncode == 0, done.stderr
    assert "[TRAP] Round tax per line" in done.stdout


@pytest.mark.parametrize(
    "parts",
    [[""], [f"#subdirectory=packages/dd-{name}" for name in ("core", "hooks")]],
    ids=["the bundle", "core and hooks"],
)
def test_the_demo_runs_once_installed_from_git(project, source, scripts, parts):
    pip(scripts, "install", *(f"git+{source.as_uri()}{part}" for part in parts))
    shutil.rmtree(source)

    assert_the_demo_runs(project, scripts)


def test_a_wheel_is_whole_runs_the_demo_and_proves_the_suite(project, source, scripts, tmp_path):
    pip(scripts, "wheel", "--no-deps", "--wheel-dir", tmp_path / "dist", source)
    [wheel] = (tmp_path / "dist").glob("*.whl")
    pip(scripts, "install", wheel)
    files = {
        file.relative_to(folder).as_posix()
        for folder in source.glob("packages/*/src")
        for file in folder.rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    shutil.rmtree(source)

    done = project.run([scripts / "deltadictum", "eval", "prove", "--json"], cwd=project.home)

    with zipfile.ZipFile(wheel) as archive:
        assert files - set(archive.namelist()) == set()
    assert_the_demo_runs(project, scripts)
    assert done.returncode == 0, done.stdout + done.stderr
    proofs = {it["task"]: (it["hash"], it["warnings"]) for it in json.loads(done.stdout)}
    assert proofs == {task.id: (task_hash(task), []) for task in load_suite().tasks}
