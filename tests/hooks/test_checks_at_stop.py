import re
import shutil

import pytest

from tests.core.checks.samples import NEVER, NO_PRINT
from tests.support.acting import Actor
from tests.support.project import Project

BUMP = {"paths": ["src/schema.sql"], "also_change": ["VERSION"], "say": "Bump the version."}
OLD = "def f():\n    print('old')\n    return 1\n"


def places(reply):
    return re.findall(r"\((\S+:\d+)\)$", reply.text, re.MULTILINE)


@pytest.fixture(autouse=True)
def committed(project):
    project.remember("style/no-print", triggers=NEVER, check=NO_PRINT)
    project.write("src/a.py", OLD)
    project.write("src/schema.sql", "create table a;\n-- note\n")
    project.write("VERSION", "1")
    project.commit()


@pytest.fixture
def agent(project):
    return Actor(project)


def test_a_change_by_any_means_is_judged_and_stop_never_loops(project, agent):
    agent.prompt()
    agent.generates("src/a.py", "import os\n\n" + OLD + "\n\nprint('new')\n")
    agent.generates("src/año nuevo.py", "x = 1\r\nprint(2)\r\n")
    reply = agent.stop()
    assert reply.text.startswith("DD - check (Title of style/no-print): Log instead. (src/a.py:8)")
    assert "(src/año nuevo.py:2)" in reply.text
    assert reply.text.count("DD - check") == 2
    assert agent.stop(again=True).output == {}
    assert [bool(agent.stop().text) for _ in range(2)] == [True, False]


def test_a_persons_uncommitted_edit_is_not_blamed_or_copied(project, agent):
    project.write("src/a.py", OLD + "print('s3cret-of-a-person')\n")
    project.write("src/theirs.py", "print(1)\n")
    agent.prompt()
    assert agent.stop().output == {}
    agent.generates("src/a.py", "print('agent')\n" + project.read("src/a.py"))
    project.commit()
    assert places(agent.stop()) == ["src/a.py:1"]
    kept = [f.read_bytes() for f in (project.root / ".dd/local").rglob("*") if f.is_file()]
    assert not any(b"s3cret" in data for data in kept)


def test_the_next_turn_starts_afresh_but_a_notification_does_not(project, agent):
    agent.prompt()
    agent.generates("src/b.py", "print(1)\n")
    agent.prompt("<task-notification>done</task-notification>")
    assert places(agent.stop()) == ["src/b.py:1"]
    agent.prompt()
    assert agent.stop().output == {}


@pytest.mark.parametrize(
    "bring_in",
    [
        "git checkout -q other",
        "git merge -q --no-edit other",
        "git pull -q --no-rebase --no-edit . other",
        "git pull -q --rebase . other",
        "git reset -q --hard other",
    ],
)
@pytest.mark.parametrize("commit_first", [False, True])
def test_what_git_brought_in_is_not_blamed(project, agent, bring_in, commit_first):
    project.git("checkout", "-q", "-b", "other")
    project.write("src/a.py", OLD + "print('theirs')\n")
    project.write("src/theirs.py", "print(1)\n")
    project.commit()
    project.git("checkout", "-q", "main")
    agent.prompt()
    if commit_first:
        agent.generates("src/early.py", "print(0)\n")
        project.commit()
    agent.runs(bring_in)
    agent.generates("src/a.py", project.read("src/a.py") + "print('mine')\n")
    kept = ["src/early.py:1"] if commit_first and "reset" not in bring_in else []
    assert places(agent.stop()) == ["src/a.py:5", *kept]
    project.commit()
    assert places(agent.stop()) == ["src/a.py:5", *kept]


@pytest.mark.parametrize(
    "commands",
    [
        "git merge other",
        "git merge -X theirs --no-commit other",
        "git rebase -X theirs main other",
        "git checkout other && git rebase -X theirs main",
        "git checkout other && git commit --amend -m again",
        "git checkout other && git reset --soft HEAD~1",
    ],
)
def test_an_unfinished_merge_and_a_rewritten_branch_are_not_blamed(project, agent, commands):
    project.git("checkout", "-q", "-b", "other")
    project.write("src/a.py", OLD + "print('theirs')\n")
    project.write("src/theirs.py", "print(1)\n")
    project.commit()
    project.git("checkout", "-q", "main")
    project.write("src/a.py", OLD + "conflicting = True\n")
    project.commit()
    agent.prompt()
    agent.runs(commands, ok=False)
    assert "print('theirs')" in project.read("src/a.py")
    agent.generates("src/theirs.py", project.read("src/theirs.py") + "print('mine')\n")
    assert places(agent.stop()) == ["src/theirs.py:2"]


@pytest.mark.parametrize("stashed_in_the_turn", [False, True])
@pytest.mark.parametrize("verb", ["pop", "apply"])
def test_a_persons_stash_is_not_blamed_but_the_agents_is(project, agent, verb, stashed_in_the_turn):
    project.write("src/a.py", OLD + "print('theirs')\n")
    project.write("src/theirs.py", "print(1)\n")
    if not stashed_in_the_turn:
        project.git("stash", "-u")
    agent.prompt()
    agent.generates("src/mine.py", "print(2)\n")
    agent.runs("git stash -u")
    agent.runs(f"git stash {verb if stashed_in_the_turn else 'pop'}")
    if not stashed_in_the_turn:
        agent.runs(f"git stash {verb}")
    assert places(agent.stop()) == ["src/mine.py:1"]


def test_a_worktree_and_a_named_file_in_a_submodule_are_judged(project, tmp_path):
    project.git("worktree", "add", "-q", tmp_path / "tree")
    tree = Project(tmp_path / "tree", project.home, git=False)
    library = Project(tree.root / "src/lib", project.home, opted_in=False)
    library.write("l.py", OLD)
    library.commit()
    tree.commit()
    agent = Actor(tree, cwd="src")
    agent.prompt()
    agent.edit("src/lib/l.py")
    library.write("l.py", OLD + "print(2)\n")
    agent.generates("src/b.py", "print(1)\n")
    (tree.root / "src/link.py").symlink_to("a.py")
    tree.commit()
    assert places(agent.stop()) == ["src/b.py:1", "src/lib/l.py:4"]


def test_a_renamed_file_keeps_its_baseline(project, agent):
    project.write("src/draft.py", "a = 1\nprint('draft')\n")
    agent.prompt()
    agent.runs("rm src/a.py && mv src/draft.py src/final.py")
    agent.generates("src/b.py", OLD + "print('new')\n")
    assert places(agent.stop()) == ["src/b.py:4"]


def test_ignore_comments_silence(project, agent):
    agent.prompt()
    lines = [
        "print(1)  # dd-ignore: style/no-print",
        "",
        "/* dd-ignore: a/b, style/no-print */",
        "print(2)",
        "print(3)  # dd-ignore: style/no-print-at-all",
        "print('dd-ignore: style/no-print')",
    ]
    agent.generates("src/b.py", "\n".join(lines))
    assert places(agent.stop()) == ["src/b.py:5", "src/b.py:6"]


def test_also_change_wants_its_companion_on_the_branch(project, agent):
    project.remember("db/bump", triggers=NEVER, check=BUMP)
    project.git("checkout", "-q", "-b", "feature")
    agent.prompt()
    agent.generates("src/schema.sql", "create table b;\n")
    assert places(agent.stop()) == ["src/schema.sql:1"]
    agent.generates("VERSION", "2")
    assert agent.stop().output == {}
    project.commit()
    agent.prompt()
    agent.generates("src/schema.sql", "create table c;\n")
    assert agent.stop().output == {}


@pytest.mark.parametrize(
    ("now", "found"),
    [("create table a;\n-- other\n", False), ("-- note\n", True), ("create table b;\n", True)],
)
def test_also_change_can_watch_some_lines_only(project, agent, now, found):
    project.remember("db/bump", triggers=NEVER, check=BUMP | {"if_content": "^create"})
    agent.prompt()
    agent.generates("src/schema.sql", now)
    assert bool(agent.stop().text) is found


def test_binary_and_oversized_files_are_skipped_and_the_person_told(project, agent):
    agent.prompt()
    agent.generates("src/blob.bin", b"\0\nprint(1)\n")
    agent.generates("src/huge.py", "print(1)\n" * 500_000)
    reply = agent.stop()
    assert not reply.text
    assert "src/blob.bin was not checked (binary)" in reply.notice
    assert "src/huge.py was not checked (larger than 4 MB)" in reply.notice


def test_without_git_the_named_files_are_judged(project, agent):
    shutil.rmtree(project.root / ".git")
    agent.prompt()
    agent.bash("echo 'print(2)' >> src/a.py")
    project.write("src/a.py", OLD + "print(2)\n")
    project.write("src/unnamed.py", "print(1)\n")
    assert places(agent.stop()) == ["src/a.py:4"]


def test_a_project_below_gits_top_level_and_before_any_commit(tmp_path):
    outer = Project(tmp_path / "outer", tmp_path / "home", opted_in=False)
    inner = Project(outer.root / "pkg", tmp_path / "home", git=False)
    inner.remember("style/no-print", triggers=NEVER, check=NO_PRINT)
    agent = Actor(inner)
    agent.prompt()
    with agent.running():
        inner.write("src/a.py", "print(1)\n")
        outer.write("src/b.py", "print(1)\n")
    outer.commit()
    assert places(agent.stop()) == ["src/a.py:1"]


def test_git_runs_without_locks_and_only_for_file_checks(project, tmp_path):
    spy = tmp_path / "bin/git"
    spy.parent.mkdir()
    spy.write_text(f'#!/bin/sh\necho "$1" >> "$0.log"\nexec {shutil.which("git")} "$@"\n')
    spy.chmod(0o755)
    agent = Actor(project, env={"PATH": f"{spy.parent}:{project.env['PATH']}"})
    agent.prompt(), agent.stop()
    log = spy.with_suffix(".log")
    assert set(log.read_text().split()) == {"--no-optional-locks"}
    log.unlink()
    project.remember("style/no-print")
    project.dd("compile")  # Compiling asks git for the project's packages.
    agent.prompt(), agent.write("src/a.py"), agent.stop()
    assert not log.exists()
