"""DD installed as a user would install it, outside the checkout. Needs a package index."""

import os
import shutil
import subprocess
import venv

import pytest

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


@pytest.mark.parametrize("origin", ["git", "wheel", "core and hooks from git"])
def test_the_demo_runs_once_installed(project, source, tmp_path, origin):
    environment = tmp_path / "an environment"
    venv.create(environment, symlinks=os.name != "nt", with_pip=True)
    scripts = environment / ("Scripts" if os.name == "nt" else "bin")
    url = f"git+{source.as_uri()}"
    if origin == "wheel":
        pip(scripts, "wheel", "--no-deps", "--wheel-dir", tmp_path / "dist", source)
        pip(scripts, "install", *(tmp_path / "dist").glob("*.whl"))
    elif origin == "git":
        pip(scripts, "install", url)
    else:
        members = [f"{url}#subdirectory=packages/dd-{name}" for name in ("core", "hooks")]
        pip(scripts, "install", *members)
    shutil.rmtree(source)

    done = project.run([scripts / "deltadictum", "demo"], cwd=project.home)

    assert done.returncode == 0, done.stderr
    assert "[TRAP] Round tax per line" in done.stdout
