"""The real `pre-commit` installs this repository's hook and runs it. Needs a package index."""

import json
import os
import shutil
import sys
from importlib.util import find_spec

import pytest

from tests.core.checks.samples import NEVER, NO_PRINT, OLD
from tests.support.harnesses import unavailable
from tests.support.project import REPOSITORY, Project

pytestmark = pytest.mark.live


def test_a_commit_with_a_new_finding_is_refused_and_one_without_goes_through(project, tmp_path):
    if not find_spec("pre_commit"):
        unavailable("pre-commit is not installed")
    source = Project(tmp_path / "source", project.home, opted_in=False)
    for name in ("pyproject.toml", "README.md", ".gitignore", ".pre-commit-hooks.yaml"):
        shutil.copy(REPOSITORY / name, source.root)
    shutil.copytree(REPOSITORY / "packages", source.root / "packages")
    source.commit()
    hooks = [{"id": "deltadictum-check"}]
    repo = {"repo": str(source.root), "rev": source.git("rev-parse", "HEAD"), "hooks": hooks}
    project.write(".pre-commit-config.yaml", json.dumps({"repos": [repo]}))
    project.remember("style/no-print", triggers=NEVER, check=NO_PRINT)
    project.write("src/a.py", OLD)
    project.commit()
    store = {"PRE_COMMIT_HOME": str(tmp_path / "pre-commit")}
    # The caller's environment stays for the installation, since it says how to reach the index.
    reach = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    install = [sys.executable, "-m", "pre_commit", "install", "--install-hooks"]
    done = project.run(install, env=reach | store)
    assert done.returncode == 0, done.stdout + done.stderr

    project.write("src/a.py", "print('new')\n" + OLD)
    refused = project.run(["git", "commit", "-am", "Print"], env=store)
    project.write("src/a.py", "log('new')\n" + OLD)
    accepted = project.run(["git", "commit", "-am", "Log"], env=store)

    assert refused.returncode == 1
    assert "src/a.py:1:1: warning: Log instead." in refused.stderr
    assert "src/a.py:3" not in refused.stderr
    assert accepted.returncode == 0, accepted.stderr

    project.write("src/a.py", "print('new')\n" + OLD)
    project.git("commit", "--no-verify", "-am", "Print")
    in_range = [sys.executable, "-m", "pre_commit", "run", "--from-ref=HEAD~1", "--to-ref=HEAD"]
    done = project.run(in_range, env=store)
    assert (done.returncode, "src/a.py:1:1" in done.stdout) == (1, True)
