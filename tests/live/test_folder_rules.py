"""Each imported rule reaches the model once in Codex, Grok Build and OpenCode."""

import json

import pytest

from tests.live.test_harnesses import play
from tests.live.test_native_rules import import_all

pytestmark = pytest.mark.live

START = "top/start"
# A rule file -> (the folder that it is for, the harnesses that load it in the session below).
SOURCES = {
    "top/AGENTS.md": ("top", "codex grok-build opencode"),
    "top/CLAUDE.md": ("top", "grok-build"),
    "top/start/AGENTS.md": (START, "grok-build opencode"),
    "top/start/read/AGENTS.md": (f"{START}/read", "opencode"),
    "top/start/read/CLAUDE.md": (f"{START}/read", ""),
    "top/start/alone/CLAUDE.md": (f"{START}/alone", "opencode"),
    "top/start/shell/AGENTS.md": (f"{START}/shell", ""),
    ".claude/rules/flat.md": (START, "grok-build"),
    ".claude/rules/sub/deep.md": (START, ""),
    ".cursor/rules/plain.md": (START, "grok-build"),
    ".cursor/rules/usual.mdc": (START, ""),
    ".github/instructions/copilot.instructions.md": (START, ""),
}
STEPS = [
    {"id": "read", "read": "read/f.txt"},
    {"id": "alone", "read": "alone/f.txt"},
    {"id": "shell", "run": "cat shell/f.txt"},
    {"text": "Done."},
]


@pytest.mark.parametrize("host", ["codex", "grok-build", "opencode"])
def test_a_rule_comes_from_the_harness_or_from_dd_and_never_from_both(project, host):
    for folder in ("read", "alone", "shell"):
        project.write(f"{START}/{folder}/f.txt", "a\n")
    for number, (path, (folder, _)) in enumerate(SOURCES.items()):
        front = f"---\npaths: {folder}/**\n---\n" if path.startswith(".") else ""
        project.write(path, f"{front}Mind case {number}.\n")
    project.write(f"{START}/AGENTS.override.md", "Only Codex reads this.\n")
    import_all(project)
    project.commit()
    project.dd("install", "--host", host)

    session = play(host, project, "Look around.", STEPS, cwd=START)

    heard = json.dumps(session.requests[-1].body["messages"])
    texts = {path: f"Mind case {number}." for number, path in enumerate(SOURCES)}
    assert {path: heard.count(text) for path, text in texts.items()} == dict.fromkeys(SOURCES, 1)
    native = [path for path, text in texts.items() if f" - {text}" not in heard]
    assert native == [path for path, (_, hosts) in SOURCES.items() if host in hosts.split()]
