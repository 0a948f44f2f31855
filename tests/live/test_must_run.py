"""A commit that must come after lint, in each real harness, with a scripted model."""

import pytest

from tests.live.test_harnesses import HARNESSES, play
from tests.support.rules import add_check

pytestmark = pytest.mark.live


@pytest.mark.parametrize("host", HARNESSES)
def test_a_commit_is_held_before_lint_and_again_after_another_edit(host, project):
    check = {"paths": ["*.py"], "must_run": ["./lint"], "before": ["git commit"]}
    add_check(project, "ci/lint", check, hold=True)
    project.write("lint", "#!/bin/sh\ngrep -q tidy a.py\n").chmod(0o755)
    project.write("a.py", "x = 1\n")
    project.commit("start")
    project.dd("install", "--host", host)
    commit = "git -c user.name=test -c user.email=test@example.invalid commit -qam"
    commands = [
        "echo 'y = 2' >> a.py",
        "./lint",  # It fails.
        f"{commit} unlinted",
        "echo 'tidy = 3' >> a.py",
        "./lint",
        f"{commit} linted",
        "echo 'z = 4' >> a.py",
        f"{commit} linted",
    ]
    steps = [{"id": f"step{number}", "run": command} for number, command in enumerate(commands)]

    session = play(host, project, "Change it, and commit.", steps)

    assert project.git("log", "--format=%s").split() == ["linted", "start"]
    assert project.git("diff", "--name-only") == "a.py"
    # Grok Build cuts the reason for a denial, so the rest comes with the next call.
    by = "step4" if host == "grok-build" else "step3"
    assert session.saw_before("Not passed since the last change: `./lint`.", by)
