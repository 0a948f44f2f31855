"""Tools other than a harness's file tools and shell: MCP tools, web tools and monitors."""

import pytest

from deltadictum_core.matching.names import plain_tool
from deltadictum_core.tool_calls import mcp_names, tool_call


def on_tool(**fields):
    return [{"on": ["tool"], **fields}]


def test_an_mcp_call_is_held_once_and_its_repeat_passes(project, agent):
    project.remember("issues/team", triggers=on_tool(tools=["linear*/create_issue"]), hold=True)

    assert not agent.call("mcp__linear__list_issues").text
    assert not agent.call("mcp__jira__create_issue").text
    reply = agent.call("mcp__linear-server__create_issue", title="Outage")
    assert reply.held
    assert "(this call):\n[TRAP] Title of issues/team" in reply.text
    assert not agent.call("mcp__linear-server__create_issue", title="Outage").text


def test_keywords_and_symbols_look_in_the_input(project, agent):
    project.remember("by/keyword", triggers=on_tool(tools=["WebFetch"], keywords=["status page"]))
    project.remember("by/symbol", triggers=on_tool(symbols=["user_emails"]))
    project.remember("any/tool", triggers=on_tool(tools=["Read", "Bash"]))

    assert not agent.call("WebFetch", url="https://example.invalid/").text
    assert not agent.read("user_emails").text
    assert not agent.bash("echo user_emails").text
    assert "by/keyword" in agent.call("WebFetch", url="https://example.invalid/status-page").text
    query = {"batch": [{"sql": "select * from user_emails"}], "limit": 5}
    assert "by/symbol" in agent.call("mcp__db__query", **query).text


@pytest.mark.parametrize(
    ("written", "reported"),
    [
        ("my-db/run_query", "mcp__my_db__run_query"),
        ("mcp__my-db__run_query", "mcp__my-db__run_query"),
        ("linear/create_issue", "mcp__claude_ai_Linear__create_issue"),
        ("linear/create_issue", "mcp__plugin_team_linear__create_issue"),
        ("WebFetch", "web_fetch"),
    ],
)
def test_one_name_serves_every_harness(written, reported):
    assert plain_tool(written) in map(plain_tool, mcp_names(reported))


def test_a_server_alone_means_all_its_tools():
    assert {plain_tool(name) for name in ("mcp__db", "mcp__db__*", "mcp__db__.*", "db/")} == {
        "db/*"
    }


@pytest.mark.parametrize(
    ("tool", "given", "expected"),
    [
        ("read_text_file", {"path": "a.py"}, "read src/a.py"),
        ("read_multiple_files", {"paths": ["a.py", "b.py", 3]}, "read src/a.py, read src/b.py"),
        ("write_file", {"path": "a.py", "content": "y"}, "write src/a.py, edit src/a.py"),
        (
            "edit_file",
            {"path": "a.py", "edits": [{"oldText": "x", "newText": "y"}]},
            "edit src/a.py",
        ),
        ("edit_file", {"path": "a.py", "edits": [], "dryRun": True}, "read src/a.py"),
        ("move_file", {"source": "a.py", "destination": "b.py"}, "edit src/a.py, write src/b.py"),
        ("search_files", {"path": ".", "pattern": "*.py"}, "search src"),
        ("read_file", {"relative_path": "src/a.py"}, "read src/a.py"),
        ("create_text_file", {"relative_path": "new.py", "content": "y"}, "write new.py"),
        ("find_symbol", {"name_path_pattern": "total"}, "search"),
        ("replace_symbol_body", {"relative_path": "src/a.py", "body": "y"}, "edit src/a.py"),
        ("execute_shell_command", {"command": "rm a.py", "cwd": "src"}, "edit src/a.py, run"),
        ("get_file_text_by_path", {"pathInProject": "src/a.py"}, "read src/a.py"),
        ("replace_text_in_file", {"pathInProject": "src/a.py", "oldText": "x"}, "edit src/a.py"),
        ("create_new_file_with_text", {"pathInProject": "/new.py", "text": "y"}, "write new.py"),
        ("list_files_in_folder", {"pathInProject": "/"}, "search"),
        ("jet_brains_find_symbol", {"relative_path": "src"}, "search src"),
        ("jet_brains_rename", {"relative_path": "src/a.py", "new_name": "y"}, "edit src/a.py"),
        ("write_file", {"path": None, "content": 3}, ""),
        ("lookup", {"path": "a.py"}, ""),
    ],
)
def test_the_file_tools_of_mcp_servers(project, tool, given, expected):
    project.write("src/a.py", "x\n")
    root = project.root.as_posix()

    first, *others = tool_call(f"mcp__server__{tool}", given, f"{root}/src").events

    assert first.kind == "tool"
    made = [f"{event.kind} {event.path.removeprefix(root)[1:]}".strip() for event in others]
    assert ", ".join(made) == expected


def test_a_held_file_and_a_check_hold_an_mcp_write(project, agent):
    check = {
        "paths": ["src/*.py"],
        "if_content": "float",
        "when": "edit",
        "say": "No floats.",
        "examples": {"violates": "float", "passes": "int"},
    }
    project.remember("db/frozen", paths=["db/*.sql"], hold=True)
    project.remember("money/floats", paths=["none"], check=check, hold=True)
    project.write("src/a.py", "x = int(y)\n")

    assert agent.call("mcp__filesystem__write_file", path="db/1.sql", content="").held
    edits = [{"oldText": "int", "newText": "float"}]
    reply = agent.call("mcp__filesystem__edit_file", path="src/a.py", edits=edits)
    assert reply.held
    assert "No floats. (src/a.py:1)" in reply.text


def test_a_monitors_command_is_held(project, agent):
    project.remember("ops/deploy", triggers=[{"on": ["run"], "commands": ["deploy"]}], hold=True)

    assert agent.call("Monitor", command="deploy --watch", description="watch").held
