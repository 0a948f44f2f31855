"""Checks on `commands`, the matching of options and wrappers, and how often they speak."""

import json

import pytest

from deltadictum_core.call_scope import CallScope
from deltadictum_core.checks.runner import CheckRunner
from deltadictum_core.decision import decide
from deltadictum_core.events import Call
from deltadictum_core.index.build import index_of
from deltadictum_core.model.memory import Check, Memory, Trigger
from deltadictum_core.shell.reader import read_command
from tests.support.hook import Agent
from tests.support.rules import add_check

FORCE = {
    "commands": ["git push --force", "git push -f"],
    "examples": {"violates": "git push -f", "passes": "git push --force-with-lease"},
}
# An entry, the lines that fit it, and those that do not.
ENTRIES = [
    ("git clean -f", ["git clean -fd", "git clean -d -xf"], ["git clean -n", "git clean -- -f"]),
    ("git clean -ff", ["git clean -ffd", "git clean -f -f"], ["git clean -fd"]),
    ("rm -rf", ["rm -fr x", "rm -f -r x", "rm x -vfr"], ["rm -r x", "rm -r -- -f", "rm --rf x"]),
    ("git push --force origin", ["git push origin --force"], ["git origin push --force"]),
    (
        "git push --force",
        [
            "git -C x push --force",
            "git push --force-with-lease a && git push --force b",
            "rtk git push --force",
            "rtk -v proxy git push --force",
            "sh -c 'sudo git push --force'",
        ],
        [
            "git push && git worktree remove --force w",
            "gh issue list --search 'git push --force'",
            "git commit -m 'git push --force'",
            "git stash push --force",
        ],
    ),
    (
        "npm install",
        [
            "npm --prefix web install",
            "git submodule -q foreach --recursive 'git pull && npm install'",
            "git submodule foreach npm install",
            "git rebase -i -x 'npm install' main",
            "git rebase main --exec='npm install'",
            "git bisect run npm install",
        ],
        ["npm run install", "npm -w a run-script build install", "git rebase -X 'npm install'"],
    ),
    ("npm test", ["npm run test"], []),
    ("npm run install", ["npm run install"], ["npm install"]),
    ("uv pip install", ["uv pip install a"], ["uv run pip install a"]),
    ("find -delete", ["find . -name a -delete"], ["find . -d -e -l -t -e -e -exec true ;"]),
    ("find -d", ["find -d . -delete"], ["find . -delete"]),
    ("tool -d", ["tool -xd", "tool -d4"], ["tool -delete", "tool -dry-run", "tool -I/dir"]),
    ("terraform apply -auto-approve", ["terraform apply -auto-approve=true"], ["terraform apply"]),
    ("git checkout -- .", ["git checkout HEAD -- ."], ["git checkout ."]),
    ("npm test -- --watch", ["npm test -- --watch"], ["npm test --watch"]),
    ("--no-verify", ["git commit --no-verify"], ["git commit -- --no-verify"]),
    ("./release.sh", ["bash scripts/release.sh"], ["cat release.sh"]),
]


@pytest.mark.parametrize(("entry", "fitting", "others"), ENTRIES, ids=[row[0] for row in ENTRIES])
def test_a_trigger_and_a_check_read_an_entry_alike(entry, fitting, others):
    trigger, check = Trigger(("run",), commands=(entry,)), Check("No.", commands=(entry,))
    index = index_of([Memory("a", "a/b", "trap", "T", "B", "N", (trigger,), check=check)])
    for line in fitting + others:
        call = Call(read_command(line, "/nowhere"), line)
        decision = decide([CallScope(index, call)], CheckRunner())
        assert bool(decision.hits) is bool(decision.findings) is (line in fitting), line


def test_python_tools_run_only_through_uv(project):
    violates = ["uv run ruff check . && pytest", "python -m pytest", "(uv run a; .venv/bin/pytest)"]
    passes = ["cat pytest.ini", "uv run --frozen pytest", "uv run sh -c 'pytest'", "uv add pytest"]
    check = {"commands": ["pytest", "ruff"], "unless_commands": ["uv run"]}
    add_check(project, "python/uv", check | {"examples": {"violates": violates, "passes": passes}})
    agent = Agent(project)

    project.dd("lint")
    assert "Say of python/uv." in agent.bash(violates[0]).text
    assert not agent.bash(passes[0]).text


def test_branches_start_from_develop(project):
    check = {
        "commands": ["git switch -c", "git checkout -b"],
        "unless_commands": ["git switch develop", "git checkout develop"],
        "branches": ["main"],
        "examples": {"violates": "git switch -c x", "passes": "git switch -c x develop"},
    }
    add_check(project, "git/develop", check, hold=True)
    project.commit()
    agent = Agent(project)

    assert agent.bash("git switch -c x").held
    assert not agent.bash("git checkout develop && git pull && git checkout -b x").text
    project.git("switch", "-qc", "develop")
    assert not agent.bash("git switch -c y").text
    assert agent.bash("git switch main && git switch -c y").held


def test_each_different_violation_is_held_once(project):
    add_check(project, "git/force", FORCE, hold=True)
    agent = Agent(project)

    for branch in ("a", "b", "main"):
        assert agent.bash(f"git push --force origin {branch}").held
        assert not agent.bash(f"git push --force origin {branch}").held
    assert not agent.bash("git push --force origin a").held


def test_each_different_command_is_warned_of_twice(project):
    add_check(project, "git/force", FORCE)
    agent = Agent(project)

    heard = [bool(agent.bash(f"git push -f origin {branch}").text) for branch in "aaabc"]
    assert heard == [True, True, False, True, True]


def test_rtk_reads_files(project):
    project.remember("docs/style", paths=["docs/*.md"])
    project.write("docs/a.md")

    for command in ("rtk read -l minimal docs/a.md", "rtk grep word docs/a.md"):
        assert "Body of docs/style." in Agent(project).bash(command).text


def test_a_team_names_its_own_wrappers(project):
    add_check(project, "git/force", FORCE)
    project.remember("docs/style", paths=["docs/*.md"])
    agent = Agent(project)
    assert not agent.bash("with-env git push -f").text
    settings = json.dumps({"wrappers": ["./bin/with-env", "dev exec *"]})
    project.write(".dd/config.json", f"\ufeff{settings}\r\n")

    for wrapper in ("with-env", "bin/with-env -q A=1", "with-env -f x --", "sudo dev exec web"):
        assert "Say of git/force." in agent.bash(f"{wrapper} git push -f").text, wrapper
    assert not agent.bash("dev help git push -f").text
    assert project.dd_json("explain", "--run", "with-env cat docs/a.md")["fires"]
    assert "wrappers" not in project.dd("lint").stdout
