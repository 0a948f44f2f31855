"""A memory whose rule file Claude Code loads by itself. tests/live holds the same to the binary."""

import json
import subprocess

import pytest

from tests.support.hook import Agent, hook_argv

RULE, TEXT = ".claude/rules/money.md", "Amounts are whole cents."
# `-X importtime` would miss the modules that come from the bundle.
NAME_MODULES_RUN = (
    "import sys; sys.addaudithook(lambda event, args: event == 'exec' "
    "and print(args[0].co_filename, file=sys.stderr, flush=True)); "
)


def imported(project, path=RULE, front="paths: src/**"):
    project.write("src/a.py", "total = 1\n")
    project.write(path, f"---\n{front}\n---\n{TEXT}\n")
    project.dd("import")


def test_a_covered_call_counts_as_told_until_the_agent_forgets(project, agent):
    imported(project)
    assert agent.read("src/a.py").text == ""
    assert agent.bash("sed -i s/1/2/ src/a.py").text == ""
    agent.start("compact")
    assert TEXT in agent.bash("sed -i s/1/2/ src/a.py").text


@pytest.mark.parametrize("reason", ["removed", "edited", "disputed", "other key", "other tool"])
def test_dd_delivers_what_claude_code_would_not_say(project, agent, reason):
    path = ".cursor/rules/money.mdc" if reason == "other tool" else RULE
    imported(project, path, "globs: src/**" if reason == "other key" else "paths: src/**")
    [memory] = (project.root / ".dd/memories").iterdir()
    if reason == "removed":
        (project.root / RULE).unlink()
    elif reason == "edited":
        memory.write_text(memory.read_text("utf-8").replace(TEXT, f"{TEXT} Always."), "utf-8")
    elif reason == "disputed":
        project.dd("dispute", "rules/money")
    assert TEXT in agent.read("src/a.py").text


def test_a_held_call_loads_nothing_so_dd_tells_the_rule(project, agent):
    imported(project)
    project.remember(paths=["src/**"], hold=True)
    reply = agent.write("src/a.py")
    assert reply.held
    assert TEXT in reply.text


def test_an_export_covers_a_memory_only_while_it_is_up_to_date(project, agent):
    project.remember(paths=["src/**"])
    project.dd("export", "--format", "claude-rules")
    assert agent.read("src/a.py").text == ""
    project.remember(paths=["src/**"], body="Newer.")
    later = Agent(project)
    later.prompt()
    assert "Newer." in later.read("src/a.py").text


def test_only_a_memory_with_such_a_source_loads_the_logic(project, agent):
    imported(project)
    project.remember(paths=["lib/**"])
    agent.start()

    def imports(path):
        given = {"file_path": str(project.root / path)}
        payload = json.dumps(agent.payload("PreToolUse", tool_name="Read", tool_input=given))
        argv = hook_argv("claude-code")
        argv[-2] = NAME_MODULES_RUN + argv[-2]
        return subprocess.run(
            argv, input=payload, capture_output=True, text=True, env=agent.env
        ).stderr

    for path, is_needed in (("lib/a.py", False), ("src/a.py", True)):
        loaded = imports(path)
        assert "compose.py" in loaded
        assert ("native.py" in loaded, "claude_rules.py" in loaded) == (is_needed, is_needed)
