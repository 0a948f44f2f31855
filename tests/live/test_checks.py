"""Holds and checks inside the real Claude Code, with a scripted model."""

import pytest

from tests.core.checks.samples import NEVER, NO_FORCE, NO_PRINT
from tests.support import claude_code
from tests.support.harnesses import find_harness

pytestmark = pytest.mark.live


def bash(command):
    return {"name": "Bash", "input": {"command": command}}


def write(path):
    return {"name": "Write", "input": {"file_path": f"$PROJECT/{path}", "content": "new\n"}}


def play(project, *replies):
    claude = find_harness("claude")
    project.commit()
    project.dd("install", "--host", "claude-code")
    turns = [{"text": reply} if isinstance(reply, str) else {"tools": reply} for reply in replies]
    args = ["--allowedTools", "Bash", "Write"]
    session = claude_code.run(
        claude, project.root, "Get on with it.", turns, args=args, home=project.home, timeout=240
    )
    assert session.returncode == 0, session.stderr
    assert [log.read_text("utf-8") for log in project.root.rglob("hook.log")] == []
    return session


def test_a_held_write_and_its_sibling_do_not_happen_and_the_repeat_passes(project):
    project.remember("db/migrations", paths=["db/**"], hold=True)
    project.write("db/README.md")

    session = play(
        project,
        [write("db/first.sql"), write("db/sibling.sql"), write("unrelated.txt")],
        [bash("ls db > between.txt")],
        [write("db/first.sql")],
    )

    before, after_hold = (request.text() for request in session.requests[:2])
    assert "Body of db/migrations." not in before
    assert "Body of db/migrations." in after_hold
    assert after_hold.count("this call was held") == 2
    assert project.read("between.txt") == "README.md\n"
    assert project.read("db/first.sql") == project.read("unrelated.txt") == "new\n"
    assert not (project.root / "db/sibling.sql").exists()


def test_a_held_force_push_runs_only_the_second_time(project):
    project.remember("git/force", triggers=NEVER, check=NO_FORCE, hold=True)
    project.git("init", "-q", "--bare", "../remote.git")
    project.git("remote", "add", "origin", "../remote.git")
    push = bash("git push --force origin main")

    session = play(project, [push], [bash("git ls-remote origin > between.txt")], [push])

    assert "Body of git/force." in session.requests[1].text()
    assert project.read("between.txt") == ""
    assert project.git("rev-parse", "HEAD") in project.git("ls-remote", "origin")


def test_a_finding_made_with_sed_arrives_at_stop_and_the_turn_ends_if_it_stays(project):
    project.remember("style/no-print", triggers=NEVER, check=NO_PRINT)
    project.write("src/a.py", "print('old')\nlog('new')\n")

    session = play(project, [bash("sed -i s/log/print/ src/a.py")], "Done.", "It stays.")

    assert [request.text().count("Log instead.") for request in session.requests] == [0, 0, 1]
    assert "(src/a.py:2)" in session.requests[-1].text()
    assert session.stream[-1]["result"] == "It stays."
