"""Triggers on a branch, and paths that a call reaches without naming them."""

import pytest

from tests.support.hook import Agent

NO_FLOATS = {
    "paths": ["**/*.py"],
    "if_content": "float",
    "when": "edit",
    "say": "No floats.",
    "examples": {"violates": "float", "passes": "int"},
}


def test_a_trigger_fires_only_on_its_branches(project, tmp_path):
    trigger = {"on": ["run"], "commands": ["git switch -c"], "branches": ["master", "release/*"]}
    project.remember("git/base", triggers=[trigger])
    project.commit()

    def fires(cwd="."):
        return bool(Agent(project, cwd=cwd).bash("git switch -c fix").text)

    assert not fires()
    project.git("switch", "-qc", "release/1.2")
    assert fires()
    project.git("switch", "-q", "--detach")
    assert not fires()
    project.git("worktree", "add", "-qb", "master", str(tmp_path / "other"))
    assert fires(tmp_path / "other")
    assert Agent(project).bash(f"cd '{tmp_path}/other' && git switch -c fix | cat").text
    assert Agent(project).bash("git -C ../other switch -c fix").text
    assert not Agent(project, cwd=tmp_path / "other").bash("git -C ../project switch -c x").text
    explain = ("explain", "--run", "git switch -c fix", "git/base")
    assert "none of its branches match" in project.dd(*explain).stdout
    assert project.dd_json(*explain, "--branch", "master")["memory"]["fires"]


def test_a_write_through_a_link_fires_what_covers_the_real_path(project, agent):
    project.remember("core/real", paths=["packages/core/**"], hold=True, check=NO_FLOATS)
    project.remember("core/link", paths=["core/**"])
    project.write("packages/core/a.py")
    (project.root / "core").symlink_to("packages/core")
    (project.root / "out").symlink_to(project.home)

    assert not agent.write("out/new.py").text
    reply = agent.write("core/sub/new.py", "float\n")

    assert reply.held
    assert "core/link" in reply.text
    assert reply.text.count("No floats.") == 1
    assert "No floats. (packages/core/sub/new.py:1)" in reply.text
    assert project.dd_json("explain", "--edit", "core/a.py")["held_by"] == ["core/real"]


@pytest.mark.parametrize(
    ("command", "fires"),
    [
        ("rm -r db", True),
        ("rm -fR ./db/", True),
        ("git rm -r db", True),
        ("mv db old", True),
        ("rm db", False),
        ("rm -r build", False),
        ("rm -r link", False),
    ],
)
def test_removing_a_folder_edits_the_files_in_it(project, agent, command, fires):
    project.remember("db/frozen", paths=["db/*.sql", "**/*.lock"])
    project.write("db/001.sql")
    project.write("build/node_modules/a/b.lock")
    (project.root / "link").symlink_to("db")

    assert bool(agent.bash(command).text) is fires


def test_restoring_a_folder_edits_only_the_files_that_differ(project):
    project.remember("db/frozen", paths=["db/*.sql"])
    project.write("db/001.sql", "first\n")
    project.commit()
    project.write("db/001.sql", "second\n")
    project.commit()

    def fires(command, cwd="."):
        return bool(Agent(project, cwd=cwd).bash(command).text)

    assert not fires("git restore .")
    assert fires("git checkout HEAD~ -- db") and fires("git restore -s HEAD~ .", "db")
    project.write("db/001.sql", "third\n")
    assert fires("git checkout -- db") and fires("git checkout db/")
    assert fires("git restore '*.sql'")
    assert not fires("git restore --staged db")


def test_a_tool_that_moves_a_folder_edits_the_files_in_it(project, agent):
    project.remember("db/frozen", paths=["db/*.sql"])
    project.write("db/001.sql")

    assert agent.call("mcp__filesystem__move_file", source="db", destination="old").text
