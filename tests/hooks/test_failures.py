"""A memory on `failure` arrives with the result of the call that failed."""

import json
import sys
from pathlib import Path

import pytest

import deltadictum_core
import deltadictum_hooks
from deltadictum_core.events import Call, Outcome
from deltadictum_core.failures import failure_events

ERROR = "mise ERROR Config files in ~/app \x1b[1;31mare NOT\x1b[0m\n   trusted."


def on_failure(**fields):
    return [{"on": ["failure"], **fields}]


def after(agent, command, output):
    given, response = {"command": command}, {"stdout": output}
    return agent.send("PostToolUse", tool_name="Bash", tool_input=given, tool_response=response)


def failed(agent, tool, error, **given):
    return agent.send("PostToolUseFailure", tool_name=tool, tool_input=given, error=error)


@pytest.mark.parametrize(
    ("command", "hidden"),
    [
        ("make 2>&1 | tail -5", True),
        ("make; echo done", True),
        ("make\nls", True),
        ("make || true", True),
        ("make && make install || echo failed", True),
        ("(cd app && make) | head", True),
        ("sh -c 'make | tail'", True),
        ("make && ls; ls", True),
        ("make | tail && ls", True),
        ("git push | tail", True),
        ("make", False),
        ("cd app; make", False),
        ("make && cat log | tail", False),
        ("cat log | python parse.py", False),
        ("set -o pipefail && make | tail", False),
        ("cat log | grep -i error | head; ls", False),
        ("git -C app log -p | head", False),
        ("git diff; git status", False),
    ],
)
def test_which_commands_hide_a_status(command, hidden):
    events = failure_events(Outcome(Call([], command), 0, "some output"))
    assert [event.unconfirmed for event in events] == ([True] if hidden else [])


def test_gits_own_error_counts_although_the_command_only_reads():
    assert failure_events(Outcome(Call([], "git log | head"), 0, "fatal: dubious ownership"))


def test_a_command_whose_status_is_unknown_may_have_failed_unless_it_only_reads():
    assert failure_events(Outcome(Call([], "make"), None, "output"))
    assert not failure_events(Outcome(Call([], "cat log"), None, "output"))


def test_the_fix_arrives_with_its_error_once(project, agent):
    project.remember(
        "mise/trust", triggers=on_failure(commands=["mise"], output=["are not trusted"])
    )

    assert not agent.bash("mise install").text
    assert not failed(agent, "Bash", "Exit code 1\nno network", command="mise install").text
    assert not failed(agent, "Bash", f"Exit code 1\n{ERROR}", command="make").text
    reply = failed(agent, "Bash", f"Exit code 1\n{ERROR}", command="cd app && mise install")

    assert "(this failure):\n[TRAP] Title of mise/trust" in reply.text
    assert reply.output["hookSpecificOutput"]["hookEventName"] == "PostToolUseFailure"
    assert not failed(agent, "Bash", f"Exit code 1\n{ERROR}", command="mise install").text


def test_a_memory_added_in_mid_session_arrives_with_the_next_failure(project, agent):
    project.remember("other/topic", paths=["a.py"])
    agent.prompt()
    assert not after(agent, "mise run lint | tail", ERROR).text

    project.remember("tools/trust", triggers=on_failure(output=["are not trusted"]), body="Trust.")

    assert "Trust." in after(agent, "mise run lint | tail", ERROR).text


def test_a_hidden_failure_fires_only_through_its_output(project, agent):
    project.remember("by/output", triggers=on_failure(output=["not trusted"]))
    project.remember("by/command", triggers=on_failure(commands=["mise"]), hold=True)

    assert not after(agent, "mise install", ERROR).text
    assert not after(agent, "grep -r trusted logs | head", ERROR).text
    piped = after(agent, "mise install | tail", ERROR)
    assert "by/output" in piped.text
    assert "by/command" not in piped.text
    plain = failed(agent, "Bash", "Exit code 2\n", command="mise install")
    assert "by/command" in plain.text
    assert not plain.held


def test_the_linters_word_on_formatting_brings_the_formatter(project, agent):
    project.remember("go/format", triggers=on_failure(output=["not properly formatted"]))

    def after(error):
        call = {"tool_name": "Bash", "tool_input": {"command": "mise run lint"}}
        return agent.send("PostToolUseFailure", **call, error=f"Exit code 1\n{error}").text

    assert not after("a.go:1: unused variable")
    assert "Body of go/format." in after("a.go:1: File is not properly formatted")


def test_it_arrives_without_capture(project, agent, tmp_path):
    project.remember("by/output", triggers=on_failure(output=["not trusted"]))
    for package in (deltadictum_core, deltadictum_hooks):
        (tmp_path / package.__name__).symlink_to(Path(package.__file__).parent)
    start = f"import sys; sys.path += [{str(tmp_path)!r}]; import deltadictum_hooks.process as p"
    call = {"tool_input": {"command": "mise i || true"}, "tool_response": {"stdout": ERROR}}
    payload = json.dumps(agent.payload("PostToolUse", tool_name="Bash", **call))
    program = f"{start}; import json; print(p.answer('claude-code', json.load(sys.stdin)))"

    done = project.run([sys.executable, "-I", "-S", "-c", program], input=payload)

    assert "Body of by/output." in done.stdout, done.stderr
    assert not list(project.root.glob(".dd/local/sessions/*/footprint.jsonl"))


def test_any_tool_can_fail_and_an_interrupted_one_has_not(project, agent):
    project.remember("by/mcp", triggers=on_failure(tools=["notes/*"], output=["no such note"]))
    project.remember("by/read", triggers=on_failure(tools=["Read"]))

    stopped = agent.replay("claude-code", "PostToolUseFailure-read-missing", is_interrupt=True)
    assert not stopped.text
    assert "by/read" in agent.replay("claude-code", "PostToolUseFailure-read-missing").text
    assert "by/mcp" in agent.replay("claude-code", "PostToolUseFailure-mcp").text


@pytest.mark.parametrize(
    ("payload", "trigger"),
    [
        ("post_failure_mcp", {"tools": ["demo/boom"], "output": ["it broke"]}),
        ("post_edit_no_match", {"output": ["string to replace was not found"]}),
        ("post_task_output_fail", {}),
    ],
)
def test_grok_builds_failures(project, agent, payload, trigger):
    project.remember("known/fix", triggers=on_failure(**trigger))

    assert "known/fix" in agent.replay("grok-build", payload).text


def test_a_footprint_replays_tools_failures_and_branches(project, agent):
    project.remember("by/tool", triggers=[{"on": ["tool"], "tools": ["db/query"]}])
    project.remember("by/output", triggers=on_failure(output=["are not trusted"]))
    for branch in ("main", "release"):
        project.remember(f"on/{branch}", triggers=[{"on": ["run"], "branches": [branch]}])
    agent.prompt()
    agent.send("PostToolUse", tool_name="mcp__db__query", tool_input={"sql": "select private"})
    failed(agent, "Bash", f"Exit code 1\n{ERROR.replace(chr(10), '')}", command="mise install")

    [session] = project.dd_json("eval", "replay")["sessions"]

    assert [it["topic"] for it in session["deliveries"]] == ["by/tool", "on/main", "by/output"]
    [footprint] = project.root.glob(".dd/local/sessions/*/footprint.jsonl")
    assert "private" not in footprint.read_text()
