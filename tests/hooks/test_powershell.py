"""PowerShell commands through real hook processes."""

import json
import subprocess

import pytest

from deltadictum_core.api.transcripts import TranscriptReader
from deltadictum_core.events import PowerShellLine
from tests.hooks.test_robustness import imported_by
from tests.support.acting import Actor
from tests.support.hook import Agent, hook_argv, recorded, recorded_calls
from tests.support.rules import add_check

# Each harness's payload before a command, and the keys that lead to the command.
BEFORE = {
    "codex": ("pre_bash_ok", "tool_input"),
    "copilot-cli": ("preToolUse-bash-ok", "toolArgs"),
    "gemini-cli": ("BeforeTool-shell-ok", "tool_input"),
    "grok-build": ("pre_bash_ok", "toolInput"),
    "opencode": ("before_bash_ok", "output", "args"),
}


def ran(agent, command, stdout=""):
    with agent.calling("PowerShell", {"stdout": stdout}, command=command):
        pass
    return agent.last_reply


@pytest.mark.parametrize("host", BEFORE)
def test_every_harness_holds_a_cmdlet_only_where_the_shell_is_powershell(project, host):
    project.remember(triggers=[{"on": ["edit"], "paths": ["db/*.sql"]}], hold=True)
    name, *keys = BEFORE[host]
    payload = given = recorded(project, host, name)
    for key in keys:
        given = given[key]
    given["command"] = r"Remove-Item -Pa db\a.sql"

    def is_held(**env):
        return Agent(project, env=env).send_bytes(json.dumps(payload).encode(), host).held

    assert not is_held(DD_SHELL="sh")
    if host == "copilot-cli":
        payload["toolName"] = "powershell"
        assert is_held()
    else:
        assert is_held(DD_SHELL="powershell")


def test_checks_on_commands_know_every_spelling(project, agent):
    examples = {"violates": "rm -rf a", "passes": "rm a"}
    add_check(project, "a/posix", {"commands": ["rm -rf"], "examples": examples})
    examples = {"violates": "Copy-Item -Force a b", "passes": "Copy-Item a b"}
    add_check(project, "a/cmdlet", {"commands": ["Copy-Item -Force"], "examples": examples})

    assert not agent.call("PowerShell", command="del -r a; 'rm -rf a'").text
    assert not agent.call("PowerShell", command="copy a b -Filter c -Confirm -Include d").text
    assert "a/posix" in agent.call("PowerShell", command="DEL a -r -fo").text
    assert "a/cmdlet" in agent.bash("pwsh -c 'cpi a b -fo'").text


def test_a_required_run_counts_unless_it_failed(project):
    check = {"paths": ["*.go"], "must_run": ["npm run lint"], "before": ["git commit"]}
    add_check(project, "go/lint", check, hold=True)
    project.commit()
    agent = Actor(project)
    agent.prompt()
    agent.writes("a.go", "package a\n")
    lint = "& npm.cmd run lint 2>&1 | Select-Object -Last 5"
    call = {"tool_name": "PowerShell", "tool_input": {"command": lint}, "tool_use_id": "1"}
    agent.send("PreToolUse", **call)
    agent.send("PostToolUseFailure", **call, error="Exit code 1\nno")
    assert agent.call("PowerShell", command="git commit -m one").held

    agent.appends("a.go", "// more\n")
    ran(agent, lint)
    assert not agent.call("PowerShell", command="git commit -m two").text


def test_the_footprint_keeps_the_shell_and_the_job_but_no_text(project):
    project.remember()
    agent = Actor(project)
    agent.prompt()
    ran(agent, "$t = @'\nprivate words\n'@\nSet-Content a.txt $t; Write-Host private; ac b private")
    ran(agent, r"sl src; .\.venv\Scripts\python.exe -m pytest | select -Last 3")

    [file] = project.root.glob(".dd/local/sessions/*/footprint.jsonl")
    rows = [json.loads(line) for line in file.read_text("utf-8").splitlines() if line]
    commands = [it.command for it in TranscriptReader().read(file).items if hasattr(it, "command")]
    assert "private" not in "".join(row["command"] for row in recorded_calls(project))
    assert [(row["job"], row["result"]) for row in rows if "result" in row] == [("pytest", "pass")]
    assert [type(command) for command in commands] == [PowerShellLine] * 2


def test_only_a_powershell_command_loads_its_reader(project, agent):
    project.remember()
    agent.start()

    def modules(tool):
        payload = agent.payload("PreToolUse", tool_name=tool, tool_input={"command": "cat a.py"})
        *argv, start, host = hook_argv()
        watch = (
            "import sys; sys.addaudithook(lambda e, a: e == 'exec' and print(a, file=sys.stderr))"
        )
        argv += [f"{watch}; {start}", host]
        given = json.dumps(payload)
        return subprocess.run(
            argv, input=given, env=agent.env, capture_output=True, text=True
        ).stderr

    assert "shell/powershell/" not in modules("Bash")
    assert "shell/powershell/" in modules("PowerShell")
    command = r"gci src -Filter *.py | % { gc $_ }; rg 'a' src\a; [IO.File]::Delete('a')"
    assert imported_by(agent, "PowerShell", command=command)[0] <= {"_json", "gc"}


def test_explain_reads_a_command_in_the_shell_that_is_named(project):
    project.remember()

    def events(*options):
        found = project.dd_json("explain", *options, "--run", r"gc src\a.py")["events"]
        return [event["kind"] for event in found]

    assert (events("--shell", "powershell"), events()) == (["read"], ["run"])
