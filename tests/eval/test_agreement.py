"""One table of calls through the hook, `explain` and replay, which must decide alike."""

import json

import pytest

from tests.support.hook import Agent
from tests.support.marks import needs_ast_grep
from tests.support.project import Project
from tests.support.rules import NEVER, add_check

NO_FLOATS = {
    "paths": ["src/*.py"],
    "if_content": r"float\(",
    "unless_content": "Decimal",
    "when": "edit",
    "say": "Money is Decimal.",
    "examples": {"violates": "float(x)", "passes": "int(x)"},
}
NO_FORCE = {
    "if_command": r"push.*--force",
    "say": "Never force.",
    "examples": {"violates": "git push --force", "passes": "git push"},
}
CHECKS = {
    "python/uv": {
        "commands": ["pytest -x"],
        "unless_commands": ["uv run"],
        "examples": {"violates": "pytest -x", "passes": "pytest"},
    },
    "no/eval": {
        "paths": ["src/*.py"],
        "if_syntax": "eval($A)",
        "when": "edit",
        "examples": {"violates": "eval(a)", "passes": "a"},
    },
    "go/lint": {"paths": ["*.go"], "must_run": ["make lint"], "before": ["git commit"]},
}
TRIGGERS = {
    "issues/team": {"on": ["tool"], "tools": ["linear/create_*"]},
    "mise/trust": {"on": ["failure"], "output": ["not trusted"]},
    "git/on-main": {"on": ["run"], "commands": ["git tag"], "branches": ["main"]},
    "git/on-release": {"on": ["run"], "commands": ["git tag"], "branches": ["release/*"]},
}

# The action, its text, input or output, the memories that arrive, and whether it is held.
CALLS = [
    ("read", "README.md", "", [], False),
    ("read", "db/1.sql", "", ["db/frozen"], False),
    ("write", "db/2.sql", "x\n", ["db/frozen"], True),
    ("write", "src/c.py", "y = float(x)\n", ["money/floats"], True),
    ("write", "src/old.py", "y = float(x)\nz = 1\n", [], False),
    ("run", "cat docs/a.md", "", ["docs/style"], False),
    ("run", "cat muted.txt", "", [], False),
    ("run", "cat docs/a.md > db/1.sql", "", ["db/frozen", "docs/style"], True),
    ("run", "git push --force", "", ["git/force"], True),
    ("run", "git commit -m 'push --force'", "", [], False),
    ("run", "echo 'x = 1' > src/a.py; echo 'y = float(x)' >> src/a.py", "", ["money/floats"], True),
    ("run", "echo 'y = float(x)' > src/b.py; echo 'import Decimal' >> src/b.py", "", [], False),
    ("run", "rm -r db", "", ["db/frozen"], True),
    ("write", "linked/3.sql", "x\n", ["db/frozen"], True),
    ("run", "uv run ruff && rtk pytest -xq", "", ["python/uv"], True),
    ("run", "uv run pytest -x", "", [], False),
    ("write", "src/d.py", "eval(\n  x)\n", ["no/eval"], True),
    ("write", "src/d.py", "# eval(x)\n", [], False),
    ("run", "echo x > a.go && git commit", "", ["go/lint"], True),
    ("run", "echo x > a.go && make lint && git commit", "", [], False),
    ("run", "make lint && echo x > a.go && git commit", "", ["go/lint"], True),
    ("run", "git tag v1", "", ["git/on-main"], False),
    ("tool", "mcp__linear__create_issue", '{"title": "x"}', ["issues/team"], True),
    ("tool", "mcp__linear__list_issues", "{}", [], False),
    ("tool", "mcp__files__write_file", '{"path": "db/1.sql"}', ["db/frozen"], True),
    ("succeeded", "mise install | tail", "Files are NOT trusted", ["mise/trust"], False),
    ("succeeded", "cat mise.log | tail", "Files are not trusted", [], False),
    ("failed", "mise install", "Files are not trusted", ["mise/trust"], False),
    ("failed", "mise install", "No network", [], False),
]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("agreement")
    project = Project(folder / "project", folder / "home")
    project.remember("db/frozen", paths=["db/*.sql"], hold=True)
    project.remember("docs/style", paths=["docs/**"])
    project.remember("not/wanted", paths=["muted.txt"], hold=True)
    project.remember("money/floats", triggers=NEVER, check=NO_FLOATS, hold=True)
    project.remember("git/force", triggers=NEVER, check=NO_FORCE, hold=True)
    (project.root / "linked").symlink_to("db")
    for topic, check in CHECKS.items():
        add_check(project, topic, check, hold=True)
    for topic, trigger in TRIGGERS.items():
        project.remember(topic, triggers=[trigger], hold="tools" in trigger)
    for path in ("README.md", "db/1.sql", "docs/a.md", "muted.txt"):
        project.write(path, "x\n")
    project.write("src/old.py", "y = float(x)\n")
    project.dd("mute", "not/wanted")
    return project


def tool_call(project, action, value, text):
    if action == "tool":
        return value, json.loads(text)
    if action in ("run", "failed", "succeeded"):
        return "Bash", {"command": value}
    given = {"file_path": str(project.root / value)}
    return ("Read", given) if action == "read" else ("Write", given | {"content": text})


def hook_reply(agent, action, tool, given, text):
    call = {"tool_name": tool, "tool_input": given}
    if action == "failed":
        return agent.send("PostToolUseFailure", **call, error=f"Exit code 1\n{text}")
    if action == "succeeded":
        return agent.send("PostToolUse", **call, tool_response={"stdout": text})
    return agent.call(tool, **given)


def explain_options(action, value, text):
    if action in ("failed", "succeeded"):
        return "--run", value, "--output", text, "--status", "1" if action == "failed" else "0"
    return f"--{action}", value, "--input" if action == "tool" else "--text", text


@pytest.fixture(scope="module")
def replayed(shop):
    """Each call's deliveries, from a session that holds that call alone."""
    for number, (action, value, text, *_) in enumerate(CALLS):
        tool, given = tool_call(shop, action, value, text)
        block = {"type": "tool_use", "id": "1", "name": tool, "input": given}
        entry = {"type": "assistant", "cwd": str(shop.root), "message": {"content": [block]}}
        result = {"tool_use_id": "1", "content": text if action == "succeeded" else ""}
        if action == "failed":
            result |= {"content": f"Exit code 1\n{text}", "is_error": True}
        entries = [
            entry | {"gitBranch": "main"},
            {"type": "user", "message": {"content": [result]}},
        ]
        shop.write(f"sessions/{number}.jsonl", "".join(f"{json.dumps(it)}\n" for it in entries))
    report = shop.dd_json("eval", "replay", "sessions")
    return {int(session["name"]): session["deliveries"] for session in report["sessions"]}


@pytest.mark.parametrize("number", range(len(CALLS)), ids=[call[1] for call in CALLS])
@needs_ast_grep
def test_the_hook_explain_and_replay_agree(shop, replayed, number):
    action, value, text, topics, held = CALLS[number]
    tool, given = tool_call(shop, action, value, text)

    reply = hook_reply(Agent(shop), action, tool, given, text)
    heard = [part.split()[0] for part in reply.text.split("] Title of ")[1:]]
    assert (heard, reply.held) == (topics, held)

    explained = shop.dd_json("explain", *explain_options(action, value, text))
    fired = {hit["topic"] for hit in explained["fires"]} | set(explained["held_by"])
    assert (fired, bool(explained["held_by"])) == (set(topics), held)

    deliveries = replayed[number]
    assert [(it["topic"], it["held"]) for it in deliveries] == [(it, held) for it in topics]
