"""A repository whose references are in a reftable, which needs git 2.45 or later."""

import os

import pytest

from tests.core.checks.samples import NEVER, NO_PRINT, OLD
from tests.hooks.test_who_changed_it import places
from tests.support.acting import Actor
from tests.support.project import REPOSITORY, Project

pytestmark = pytest.mark.live

NEW_GIT = REPOSITORY / ".tools/git/bin"


def test_a_persons_stash_and_the_agents_commits_are_told_apart(tmp_path):
    if not (NEW_GIT / "git").exists() and not os.environ.get("CI"):
        pytest.skip("needs the git that .ci/run installs")
    project = Project(tmp_path / "project", tmp_path / "home", git=False)
    project.env["PATH"] = f"{NEW_GIT}{os.pathsep}{project.env['PATH']}"
    project.git("init", "-q", "-b", "main", "--ref-format=reftable")
    project.remember("style/no-print", triggers=NEVER, check=NO_PRINT)
    project.write("src/a.py", OLD)
    project.commit()
    project.write("src/a.py", OLD + "print('theirs')\n")
    project.write("src/theirs.py", "print(1)\n")
    project.git("stash", "-u")
    agent = Actor(project)

    agent.prompt()
    agent.runs("git switch -c topic && echo 'print(2)' > src/b.py && git add -A && git commit -m b")
    agent.runs("git switch main && git stash pop")

    assert places(agent.stop()) == ["src/b.py:1"]
