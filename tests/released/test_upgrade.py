"""The release itself, taken from git's history, is installed, used, and then replaced in place."""

import io
import shutil
import subprocess
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.released import scenario
from tests.support.installation import Copy
from tests.support.project import REPOSITORY
from tests.support.trials import posix_only

PACKAGES = ("core", "hooks", "capture")


def install_the_release(site):
    for name in PACKAGES:
        tree = f"{scenario.RELEASE}:packages/dd-{name}/src"
        argv = ["git", "archive", "--format=zip", "-0", tree]
        done = subprocess.run(argv, cwd=REPOSITORY, capture_output=True, check=False)
        if done.returncode:
            pytest.skip(f"this copy of DD lacks the released commit, {scenario.RELEASE}")
        shutil.rmtree(site / f"deltadictum_{name}", ignore_errors=True)
        zipfile.ZipFile(io.BytesIO(done.stdout)).extractall(site)


def upgrade(site):
    """As an installer does: it removes the files that it put there, and no others."""
    for name in PACKAGES:
        package = site / f"deltadictum_{name}"
        for file in list(package.rglob("*")):
            if file.is_file() and file.suffix != ".bin":
                file.unlink()
        today = Path(find_spec(package.name).origin).parent
        shutil.copytree(today, package, ignore=shutil.ignore_patterns("*.bin"), dirs_exist_ok=True)


@posix_only
def test_hooks_deliver_over_the_index_and_bytecode_that_the_release_left(project, tmp_path):
    copy = Copy(tmp_path / "environment")
    install_the_release(copy.site)
    scenario.restore(project)
    for host, file in scenario.HOOK_FILES.items():
        copy.dd(project, "install", "--host", host)
        assert "Body of status/contested." in scenario.play_turn(project, host, file, "before")

    upgrade(copy.site)

    assert list(copy.site.glob("deltadictum_hooks/__pycache__/*.bin"))
    assert (project.root / ".dd/local/index").is_file()
    for host, file in scenario.HOOK_FILES.items():
        # A session that was under way comes first: no session's start has looked at the index.
        payload = scenario.shell_call(project, host, "make till", f"before-{host}")
        said = scenario.send(project, host, file, "PreToolUse", payload)
        assert "Body of till/every-key." in said
        assert "Body of status/contested." in scenario.play_turn(project, host, file, "after")
