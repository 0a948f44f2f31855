"""Rule files that the other harnesses load. tests/live holds the usual cases to the binaries."""

import json

import pytest

from tests.support.hook import Agent, recorded

TEXT = "Amounts are whole cents."
READS = {
    "codex": ("pre_bash_ok", "tool_input", lambda path: {"command": f"cat {path}"}),
    "grok-build": ("pre_read", "toolInput", lambda path: {"target_file": path}),
    "opencode": ("before_read", "output", lambda path: {"args": {"filePath": path}}),
}


@pytest.fixture
def shop(project):
    project.write("pkg/src/a.py", "total = 1\n")
    project.write("pkg/src/AGENTS.md", f"{TEXT}\n")
    (project.root / "pkg/src/CLAUDE.md").symlink_to("AGENTS.md")
    project.dd("import")
    project.dd("accept", "rules/pkg-src")
    trust = f'[folders."{project.root.as_posix()}"]\ntrusted = true\n'
    project.write(project.home / ".grok/trusted_folders.toml", trust)
    return project


def delivers(project, host, start="pkg/src", path="pkg/src/a.py", folder=None, env=None):
    """Whether DD tells the rule at a read, in a new session that began in `start`."""
    agent, (name, key, given) = Agent(project, cwd=start, env=env), READS[host]
    call = {key: given(f"{project.root.as_posix()}/{path}"), "cwd": str(folder or agent.cwd)}
    payload = recorded(project, host, name, sessionId=agent.session, session_id=agent.session)
    payload.get("input", {})["sessionID"] = agent.session
    reply = agent.send_bytes(json.dumps(payload | call).encode(), host)
    assert agent.failures() == []
    return TEXT in reply.text


def test_codex_loads_what_lies_above_the_session_and_fits(shop):
    assert not delivers(shop, "codex")
    assert delivers(shop, "codex", start=".", folder=shop.root / "pkg/src")
    shop.write("AGENTS.md", "x" * 32_760)
    assert delivers(shop, "codex")
    shop.write("AGENTS.md", "x")
    shop.write(shop.home / ".codex/config.toml", "project_doc_max_bytes = 0\n")
    assert delivers(shop, "codex")


def test_grok_build_loads_nothing_ignored_or_untrusted(shop):
    assert not delivers(shop, "grok-build")
    assert delivers(shop, "grok-build", start="pkg")
    assert delivers(shop, "grok-build", env={"GROK_HOME": str(shop.home / "other")})
    shop.write(".gitignore", "*.md\n")
    assert delivers(shop, "grok-build")


def test_opencode_loads_at_the_start_or_at_a_read_that_shows_text(shop):
    assert not delivers(shop, "opencode")
    assert not delivers(shop, "opencode", start=".")
    assert delivers(shop, "opencode", start=".", path="pkg/src/missing.py")
    assert delivers(shop, "opencode", start=".dd")
    assert delivers(shop, "opencode", env={"OPENCODE_DISABLE_PROJECT_CONFIG": "1"})
