"""Imported and exported rules in the real Claude Code: each reaches the model exactly once."""

import pytest

from tests.support import claude_code
from tests.support.harnesses import find_harness

pytestmark = pytest.mark.live

TOOLS = ["--allowedTools", "Bash", "Read", "Edit", "Write", "Grep"]
READ = ("Read", {"file_path": "$PROJECT/@/f.txt"})


def bash(command):
    return "Bash", {"command": command}


# `@` stands for the case's own folder. Each table is keyed by who should bring the rule.
CALLS = {
    "claude": [
        READ,
        ("Write", {"file_path": "$PROJECT/@/new.txt", "content": "b"}),
        ("Edit", {"file_path": "$PROJECT/@/f.txt", "old_string": "a", "new_string": "b"}),
        *map(bash, ["cat @/f.txt", "cat -n @/f.txt", "nl @/f.txt", "head -n 3 @/f.txt"]),
        *map(bash, ["tail -5 @/f.txt", "sed -n '1,2p' @/f.txt", "grep -i -A 2 A @/f.txt"]),
        *map(bash, ["grep -F a @/f.txt", "grep -E -B1 -C1 a @/f.txt", "rg -n a @/f.txt"]),
    ],
    "dd": [
        ("Grep", {"pattern": "a", "path": "$PROJECT/@/f.txt"}),
        *map(bash, ["cat @/f.txt | head -1", "cat README.md @/f.txt", "(cd @ && cat f.txt)"]),
        *map(bash, ["sed -i s/a/b/ @/f.txt", "echo b > @/f.txt", "git show HEAD:@/f.txt"]),
        *map(bash, ["grep absent @/f.txt", "grep -c a @/f.txt", "head -c 1 @/f.txt"]),
        *map(bash, ["cat @/f.txt 2>/dev/null", "sed -n /a/p @/f.txt"]),
    ],
}
RULE = ".claude/rules/@.md"
SOURCES = {
    "claude": [
        (RULE, "paths: none/**, @/*.{txt,md}"),
        (RULE, 'description: a: b\npaths:\n  - "/@/**"  # all'),
        (RULE, "paths: [none, @/f.txt]"),
        ("@/.claude/rules/a.md", "paths: *.txt"),
        ("@/CLAUDE.md", None),
        ("@/.claude/CLAUDE.md", None),
    ],
    "dd": [
        (RULE, 'paths: "./@/**"'),
        (RULE, "paths: '@\\*.txt'"),
        (".claude/rules/@.mdc", "paths: @/**"),
        (".cursor/rules/@.mdc", "globs: @/**"),
    ],
}


def turn(call, folder):
    name, given = call
    return {
        "tools": [{"name": name, "input": {k: v.replace("@", folder) for k, v in given.items()}}]
    }


def play(project, turns, prompt="Get on with it."):
    project.write("README.md", "Nothing to know.\n")
    project.commit()
    project.dd("install", "--host", "claude-code")
    claude = find_harness("claude")
    session = claude_code.run(
        claude, project.root, prompt, turns, args=TOOLS, home=project.home, timeout=240
    )
    assert session.returncode == 0, session.stderr
    assert not (project.root / ".dd/local/hook.log").exists()
    return session


def bringers(session, text):
    """Who brought `text` to the model, once for each time."""
    hooks = [line["stdout"] for line in session.stream if line.get("subtype") == "hook_response"]
    by_dd = "".join(hooks).count(text)
    return ["dd"] * by_dd + ["claude"] * (session.requests[-1].text().count(text) - by_dd)


def import_all(project):
    project.dd("import")
    if waiting := project.dd_json("list", "--status", "candidate"):
        project.dd("accept", *[memory["id"] for memory in waiting])


def test_each_call_and_each_source_brings_its_rule_once(project):
    cases = [(who, call, RULE, "paths: @/**") for who in CALLS for call in CALLS[who]]
    cases += [(who, READ, *source) for who in SOURCES for source in SOURCES[who]]
    turns = []
    for number, (who, call, path, front) in enumerate(cases):
        folder = f"case{number}"
        head = f"---\n{front}\n---\n".replace("@", folder) if front else ""
        project.write(f"{folder}/f.txt", "a\n")
        project.write(path.replace("@", folder), f"{head}Mind {folder}.\n")
        turns.append(turn(call, folder))
        if who == "claude":  # A later call that Claude Code does not cover must not repeat it.
            turns[-1]["tools"] += turn(bash("echo c >> @/f.txt"), folder)["tools"]
    import_all(project)

    session = play(project, turns)

    heard = [(bringers(session, f"Mind case{n}."), *case[1:]) for n, case in enumerate(cases)]
    assert heard == [([who], *rest) for who, *rest in cases]


@pytest.mark.parametrize(
    ("rival", "who"),
    [("other/CLAUDE.md", "claude"), ("CLAUDE.md", "dd"), ("pkg/CLAUDE.md", "dd")],
)
def test_agents_md_is_loaded_only_where_there_is_no_claude_md(project, rival, who):
    project.write("pkg/f.txt", "a\n")
    project.write("pkg/AGENTS.md", "Mind the package.\n")
    import_all(project)
    project.write(rival, "Be kind.\n")
    assert bringers(play(project, [turn(READ, "pkg")]), "Mind the package.") == [who]


def test_exported_rules_arrive_once_at_a_read_or_a_mention(project):
    folders = {"plain": "plain", "route": "app/[id]", "mentioned": "mentioned", "piped": "piped"}
    for name, folder in folders.items():
        project.write(f"{folder}/f.txt", "a\n")
        project.remember(f"ways/{name}", paths=[f"{folder}/**"])
    project.dd("export", "--format", "claude-rules")
    turns = [turn(READ, "plain"), turn(READ, "app/[id]"), turn(bash("cat @/f.txt | wc"), "piped")]

    session = play(project, turns, prompt="Look at @mentioned/f.txt")

    heard = [bringers(session, f"Body of ways/{name}.") for name in folders]
    assert heard == [["claude"], ["claude"], ["claude"], ["dd"]]
