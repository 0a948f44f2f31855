"""What the dry run says of each trigger and check of format 10, against what really happened."""

from tests.support.format_10 import CHECKS, TRIGGERS
from tests.support.marks import needs_ast_grep
from tests.support.working import Worker


def failed(worker, command, error):
    given = {"tool_name": "Bash", "tool_input": {"command": command}}
    worker.send("PostToolUseFailure", error=f"Exit code 1\n{error}", **given)


@needs_ast_grep
def test_the_dry_run_is_true_of_each_new_trigger_and_check(project, person):
    project.write("src/a.py", "requests.get(\n  url)\n# requests.get(url)\n")
    project.write("docs/a.md")
    project.commit()
    project.write("src/b.py")
    project.commit()
    first, second, third = (Worker(project) for _ in range(3))
    failed(first, "mise install", "mise ERROR Config files in . are not trusted")
    failed(second, "mise install", "mise ERROR no such tool")
    first.after("mcp__linear__list_issues", {})
    second.after("mcp__linear__create_issue", {})
    third.after("mcp__github__create_issue", {})
    first.prompt("Go on")
    project.git("switch", "-qc", "release/1")
    second.prompt("Go on")
    second.ran("git push")
    for command in ("git push", "pytest -q", "uv run pytest"):
        first.ran(command)
    for worker, commands in ((second, ["git commit"]), (third, ["make lint", "git commit"])):
        worker.wrote("src/c.py", "x = 1\n")
        for command in commands:
            worker.ran(command)
    on_a_branch = CHECKS["syntax"] | {"branches": ["release/*"]}
    cases = [
        ({"triggers": [TRIGGERS["failure"]]}, "Sessions 1 of 3"),
        ({"triggers": [TRIGGERS["any failure"]]}, "Sessions 0 of 3"),
        ({"triggers": [TRIGGERS["tool"]]}, "Sessions 1 of 3"),
        ({"triggers": [TRIGGERS["branches"]]}, "Sessions 1 of 3"),
        ({"check": CHECKS["commands"]}, "1 finding in 6 recorded commands pytest -q"),
        ({"check": CHECKS["must_run"]}, "1 finding in 3 recorded sessions git commit"),
        ({"check": CHECKS["syntax"]}, "1 finding in 3 files today src/a.py:1"),
        ({"check": CHECKS["syntax rule"]}, "1 finding in 3 files today src/a.py:1"),
        ({"check": on_a_branch}, "1 finding in 3 files today src/a.py:1"),
        ({"check": CHECKS["all companions"]}, "1 finding in 2 recent commits src/b.py"),
        ({"check": CHECKS["named companion"]}, "1 finding in 2 recent commits src/b.py"),
    ]
    for number, (keys, _) in enumerate(cases):
        project.remember(f"new/m{number}", status="candidate", **keys)

    for number, (keys, words) in enumerate(cases):
        page = person.open(f"/edit/new-m{number}")
        assert words in page.text.partition("nothing is saved")[2], keys
    assert "commits cannot tell" in person.open("/queue/candidates").text
