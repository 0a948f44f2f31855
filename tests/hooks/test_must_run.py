"""Checks that ask for a command to have passed since the last change."""

import json
import sys
from pathlib import Path

import pytest

import deltadictum_core
import deltadictum_hooks
from tests.support import hook
from tests.support.acting import Actor
from tests.support.hook import recorded_calls
from tests.support.rules import add_check

LINT = {"paths": ["**/*.go"], "must_run": ["mise run lint"]}
COMMIT = "git commit -m work"


def started(project, check, hold=True):
    add_check(project, "go/lint", check, hold=hold)
    project.write("a.go", "package a\n")
    project.commit()
    agent = Actor(project)
    agent.prompt()
    return agent


@pytest.fixture
def agent(project):
    return started(project, LINT | {"before": ["git commit"]})


def passes(agent, command):
    with agent.running(command):
        pass


def fails(agent, command):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": command}
    agent.send("PreToolUse", **call)
    agent.send("PostToolUseFailure", **call, error="Exit code 1\nno")


def test_a_commit_is_held_before_lint_and_again_after_another_edit(project, agent):
    project.write("theirs.go", "package a\n")
    agent.writes("README.md", "words\n")
    assert not agent.bash("git commit -m docs").text

    agent.appends("a.go", "// one\n")
    reply = agent.bash(COMMIT)
    assert reply.held
    assert "Say of go/lint. Not passed since the last change: `mise run lint`." in reply.text
    passes(agent, "mise run lint")
    assert not agent.bash(COMMIT).text

    agent.generates("b.go", "package a\n")
    assert agent.bash(COMMIT).held
    assert not agent.bash(COMMIT).held
    assert not Actor(project).bash(COMMIT).text


def test_it_works_without_capture(project, tmp_path, monkeypatch):
    for package in (deltadictum_core, deltadictum_hooks):
        (tmp_path / package.__name__).symlink_to(Path(package.__file__).parent)
    start = (
        f"import sys, json; sys.path += [{str(tmp_path)!r}]; import deltadictum_hooks.process as p"
    )
    program = f"{start}; print(end=p.answer('claude-code', json.load(sys.stdin)))"
    agent = started(project, LINT | {"before": ["git commit"]})
    monkeypatch.setattr(hook, "hook_argv", lambda _: [sys.executable, "-I", "-S", "-c", program])

    agent.appends("a.go", "// one\n")
    assert agent.bash(COMMIT).held
    passes(agent, "mise run lint")
    assert not agent.bash("git commit -m other").text
    assert recorded_calls(project) == []


def test_a_run_counts_unless_it_is_known_to_have_failed(agent):
    agent.appends("a.go", "// one\n")
    fails(agent, "mise run lint")
    fails(agent, "cd . && mise run lint && echo done")
    fails(agent, "sh -c 'mise run lint'")
    passes(agent, "mise run lint --help")
    passes(agent, "echo mise run lint")
    passes(agent, "mise run lint && echo // >> a.go")
    assert agent.bash(COMMIT).held

    fails(agent, "mise run lint 2>&1 | grep error")
    assert not agent.bash("git commit -m other").text


def test_a_run_earlier_in_the_same_chain_counts(agent):
    agent.appends("a.go", "// one\n")
    lines = {
        "mise run lint && git add -A && git commit -m \"$(cat <<'E'\nwork\nE\n)\"": False,
        "(cd . && mise run lint) && git commit": False,
        "echo // >> a.go && mise run lint && echo ok && git commit": False,
        "mise run lint && echo // >> a.go && git commit": True,
        "mise run lint; git commit": True,
        "(mise run lint; git commit)": True,
        "mise run lint || git commit": True,
        "git commit && mise run lint": True,
        "if mise run lint; then git add -A; git commit; fi": False,
        "if ! mise run lint; then echo no; else git commit; fi": False,
        "if ! mise run lint; then exit 1; fi; git commit": False,
        "mise run lint || { echo no; exit 1; }; git commit": False,
        "pwsh -c 'mise run lint; if ($?) { git commit }'": False,
        "pwsh -c 'mise run lint; if ($LASTEXITCODE -ne 0) { throw }; git commit'": False,
        "mise run lint\n[ $? -eq 0 ] && git commit": False,
        'mise run lint; rc=$?; if [[ "$rc" != 0 ]]; then exit 1; fi; git commit': False,
        "mise run lint; test $? -ne 0 && git commit": True,
        "mise run lint; echo; [ $? -eq 0 ] && git commit": True,
        "if ! mise run lint; then git commit; fi": True,
        "if mise run lint; then echo ok; fi; git commit": True,
        "pwsh -c 'mise run lint; if ($?) { echo ok } else { git commit }'": True,
    }
    assert {line: agent.bash(line).held for line in lines} == lines


def test_a_run_in_a_folder_beside_a_package_does_not_meet_its_check(project):
    agent = started(project, LINT | {"before": ["git commit"]})
    project.write("apps/api/a.txt")
    (project.root / "apps/web/.dd").mkdir(parents=True)
    (project.root / ".dd/memories").rename(project.root / "apps/web/.dd/memories")
    project.commit()
    agent.prompt()
    agent.writes("apps/web/a.go", "package a\n")

    passes(agent, "cd apps/api && mise run lint")
    lines = {
        "git commit": True,
        "cd apps/api && mise run lint && git commit": True,
        "cd apps/web && mise run lint && git commit": False,
        "cd apps && mise run lint && git commit": False,
        "mise run lint && git commit": False,
    }
    assert {line: agent.bash(line).held for line in lines} == lines
    passes(agent, "mise run lint apps/web")
    assert not agent.bash(COMMIT).text

    agent.appends("apps/web/a.go", "// more\n")
    passes(Actor(project, agent.session, cwd="apps/api"), "mise run lint")
    assert agent.bash(COMMIT).held
    agent.appends("apps/web/a.go", "// and more\n")
    # After the call, Claude Code gives the folder that its `cd` led to.
    passes(Actor(project, agent.session, cwd="apps"), "cd apps && mise run lint")
    assert not agent.bash(COMMIT).text


def test_format_lint_and_test_all_come_before_a_commit(project):
    entries = ["mise run fmt", "mise run lint", "mise run test"]
    agent = started(project, LINT | {"must_run": entries, "before": ["git commit"]})
    agent.appends("a.go", "// one\n")
    passes(agent, "mise run test")
    with agent.running("mise run fmt"):
        project.write("a.go", "package formatted\n")

    assert "change: `mise run lint`, `mise run test`." in agent.bash(COMMIT).text
    passes(agent, "mise run lint")
    assert not agent.bash(f"mise run test && {COMMIT}").text


def test_lint_comes_before_a_pull_request_by_command_or_by_tool(project):
    agent = started(project, LINT | {"before": ["gh pr create", "github/create_pull_request"]})
    agent.generates("a.go", "package generated\n")
    agent.runs("git commit -qam work")
    agent.stop()
    agent.prompt()

    assert agent.bash("gh pr create --fill").held
    assert agent.call("mcp__github__create_pull_request", title="a").held
    assert not agent.call("mcp__github__list_issues").text
    passes(agent, "mise run lint")
    agent.runs("git checkout -q HEAD~ && git checkout -q -")
    assert not agent.call("mcp__github__create_pull_request", title="b").text


def test_without_before_it_is_judged_once_at_the_turns_end(project):
    agent = started(project, LINT, hold=False)
    agent.appends("a.go", "// one\n")
    assert not agent.bash(COMMIT).text
    assert "`mise run lint`" in agent.stop().text
    agent.prompt()
    assert not agent.stop().text

    agent.prompt()
    agent.appends("a.go", "// two\n")
    passes(agent, "mise run lint")
    assert not agent.stop().text
    agent.prompt()
    agent.appends("a.go", "// three\n")
    assert "`mise run lint`" in agent.stop().text


def test_it_is_judged_only_in_a_session(project, agent):
    project.write("a.go", "package changed\n")
    assert "nothing to judge" in project.dd("check").stdout

    def outcomes(*action):
        return [each["outcome"] for each in project.dd_json("explain", *action)["checks"]]

    assert "objects unless `mise run lint` passed" in outcomes("--run", COMMIT)[0]
    assert outcomes("--run", f"mise run lint && {COMMIT}") == ["passes the call"]
    assert outcomes("--edit", "a.go") == ["wants `mise run lint` to pass after a change to a.go"]


def test_replay_follows_a_sessions_changes_and_runs(project, agent):
    write = ("Write", {"file_path": str(project.root / "a.go"), "content": "package b\n"})
    commit, lint = [("Bash", {"command": command}) for command in (COMMIT, "mise run lint")]
    entries = []
    for number, (tool, given) in enumerate([commit, write, commit, lint, commit, write, commit]):
        use = {"type": "tool_use", "id": str(number), "name": tool, "input": given}
        result = {"type": "tool_result", "tool_use_id": str(number), "content": ""}
        message = {"id": f"reply-{number}", "content": [use]}
        entries += [{"type": "assistant", "cwd": str(project.root), "message": message}]
        entries += [{"type": "user", "message": {"content": [result]}}]
    project.write("session.jsonl", "".join(f"{json.dumps(entry)}\n" for entry in entries))

    [session] = project.dd_json("eval", "replay", "session.jsonl")["sessions"]
    assert [(it["step"], it["held"]) for it in session["deliveries"]] == [(3, True), (7, True)]


def test_an_edit_that_never_ran_is_no_change(agent):
    agent.edit("a.go", "not in the file", "x")
    agent.end_reply()
    assert not agent.bash(COMMIT).held


def test_a_line_that_stops_at_a_failure_counts_as_a_chain(agent):
    agent.writes("a.go", "package b\n")
    for line in ("set -eu\nmise run lint\n", "mise run lint || exit 1; "):
        assert not agent.bash(line + COMMIT).held
    assert not agent.bash("git commit --dry-run").held
    assert agent.bash(f"set -e; set +e; mise run lint; {COMMIT}").held
