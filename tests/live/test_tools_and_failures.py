"""MCP calls, monitors and failures in each real harness, with a scripted model."""

import json
import sys
from pathlib import Path

import pytest

from tests.live.test_harnesses import HARNESSES, heard, play
from tests.support import codex, mcp_server, offline
from tests.support.project import Project

pytestmark = pytest.mark.live

BUILD = "#!/bin/sh\necho 'ERROR Config files are not trusted.' >&2\nexit 1\n"
MONITORS = {"claude-code": "Monitor", "grok-build": "monitor"}


def add_server(host, project):
    """Configure the MCP server `my-tracker`, as each harness wants it."""
    command, *args = [sys.executable, str(Path(mcp_server.__file__)), str(project.root)]
    server = {"command": command, "args": args}
    toml = f"[mcp_servers.my-tracker]\ncommand = {json.dumps(command)}\nargs = {json.dumps(args)}\n"
    if host in ("codex", "grok-build"):
        project.write(".codex/config.toml" if host == "codex" else ".grok/config.toml", toml)
    elif host == "opencode":
        local = {"type": "local", "command": [command, *args]}
        project.write("opencode.json", json.dumps({"mcp": {"my-tracker": local}}))
    else:
        file = {
            "claude-code": project.root / ".mcp.json",
            "copilot-cli": project.home / ".copilot/mcp-config.json",
            "gemini-cli": project.home / ".gemini/settings.json",
        }[host]
        project.write(file, json.dumps({"mcpServers": {"my-tracker": server}}))
    if host == "claude-code":
        allowed = {"permissions": {"allow": ["mcp__my-tracker", "Monitor"]}}
        project.write(project.home / ".claude/settings.json", json.dumps(allowed))


def mcp_step(host, id, tool, **given):
    if host == "codex":
        return {"id": id, **codex.script(f"mcp__my_tracker__{tool}", given)}
    if host == "grok-build":
        wrapped = {"tool_name": f"my-tracker__{tool}", "tool_input": given}
        return {"id": id, "name": "use_tool", "input": wrapped}
    name = {
        "claude-code": f"mcp__my-tracker__{tool}",
        "opencode": f"my-tracker_{tool}",
        "copilot-cli": f"my-tracker-{tool}",
        "gemini-cli": f"mcp_my-tracker_{tool}",
    }[host]
    return {"id": id, "name": name, "input": given}


@pytest.fixture(scope="module", params=HARNESSES)
def host(request):
    return request.param


@pytest.fixture(scope="module")
def shop(host, tmp_path_factory):
    folder = tmp_path_factory.mktemp(host)
    project = Project(folder / "project", folder / "home")
    project.write("build", BUILD).chmod(0o755)
    project.write("frozen.txt", "as it was")
    for topic, trigger in {
        "build/trust": {"on": ["failure"], "output": ["are not trusted"]},
        "issues/archived": {"on": ["failure"], "tools": ["my-tracker/*"], "output": ["archived"]},
        "issues/team": {"on": ["tool"], "tools": ["my-track*/create_issue"]},
        "files/frozen": {"on": ["edit"], "paths": ["frozen.txt"]},
        "ops/watch": {"on": ["run"], "commands": ["touch watched"]},
    }.items():
        project.remember(topic, triggers=[trigger], hold="output" not in trigger)
    add_server(host, project)
    project.commit()
    project.dd("install", "--host", host)
    return project


@pytest.fixture(scope="module")
def session(host, shop):
    steps = [
        {"id": "quote", "run": "cat build | tail -5"},
        {"id": "piped", "run": "./build 2>&1 | tail -5"},
        offline.wait_until("[ -e listed ] && sleep 0.5"),  # MCP servers connect in the background.
        mcp_step(host, "held", "create_issue", title="first"),
        mcp_step(host, "overwrite", "write_file", path="frozen.txt", content="lost"),
        mcp_step(host, "passes", "create_issue", title="second"),
        mcp_step(host, "fails", "create_issue", title="bad"),
        {"id": "last", "run": "true"},
    ]
    if host in MONITORS:
        watch = {"command": "touch watched", "description": "watch", "timeout_ms": 5000}
        steps.append({"id": "monitor", "name": MONITORS[host], "input": watch})
    if host == "claude-code":
        tools = "select:Monitor,mcp__my-tracker__create_issue,mcp__my-tracker__write_file"
        steps.insert(3, {"id": "load", "name": "ToolSearch", "input": {"query": tools}})
    return play(host, shop, "Build it, and file what is wrong.", steps)


def test_a_piped_failure_brings_its_memory_in_the_next_request(session):
    assert not session.saw_before("Body of build/trust.", "piped")
    assert session.saw_before("Body of build/trust.", "wait")


def test_an_mcp_call_is_held_once(shop, session):
    assert session.saw_before("Body of issues/team.", "overwrite")
    assert shop.read("issues.txt") == "second\n"


def test_a_held_file_is_not_overwritten_through_mcp(shop, session):
    assert session.saw_before("Body of files/frozen.", "passes")
    assert shop.read("frozen.txt") == "as it was"


def test_an_mcp_tools_error_brings_its_memory(host, session):
    assert session.saw_before("The team is archived.", "last")
    # Codex runs no hook after an MCP tool that fails.
    assert heard(session, "Body of issues/archived.") == (0 if host == "codex" else 1)


def test_a_monitors_command_is_held(host, shop, session):
    assert heard(session, "Body of ops/watch.") == (1 if host in MONITORS else 0)
    assert not (shop.root / "watched").exists()
