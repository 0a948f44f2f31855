"""Checks with `if_syntax`."""

import json
import sys

import pytest

from tests.support.acting import Actor
from tests.support.hook import hook_argv
from tests.support.marks import needs_ast_grep
from tests.support.rules import DESCRIBED_ROUTES, PARALLEL_TESTS, add_check, found, never_imports

NO_GET = {
    "paths": ["src/**/*.py"],
    "if_syntax": "requests.get($$$)",
    "examples": {"violates": "requests.get(\n  url)", "passes": "# requests.get(url)"},
}
GO_TESTS = """package a

func TestMain(m *testing.M) {}

func TestSerial(t *testing.T) {
	// t.Parallel()
}

func TestParallel(t *testing.T) {
	if ok {
	}
	t.Parallel()
}

func TestEnvironment(t *testing.T) { t.Setenv("A", "b") }
"""
ROUTES = """@router.get(
    "/a",
    responses=errors(response_description="Not the route's own"),
)
def a(): ...
@router.post("/b", tags=[")"], response_description="B")
def b(): ...
router.get("/c")
"""
IMPORTS = """import shop.web
import os, shop.web.views as views
from shop.web.views import page
from shop import (core,
    web as site)
from ..web import page
import shop.webhooks
from shop.core import web
text = "import shop.web"
"""


@needs_ast_grep
def test_rules_that_a_regular_expression_says_badly(project):
    add_check(project, "go/parallel", PARALLEL_TESTS)
    add_check(project, "api/described", DESCRIBED_ROUTES)
    add_check(project, "core/layers", never_imports(["shop/core/**/*.py"], "shop", "web"))
    project.write("a_test.go", GO_TESTS)
    project.write("shop/api/routes.py", ROUTES)
    project.write("shop/core/imports.py", IMPORTS)

    imports = [f"shop/core/imports.py:{line}" for line in (1, 2, 3, 4, 6)]
    assert found(project, "--all") == ["a_test.go:5", "shop/api/routes.py:1", *imports]
    project.dd("lint")


@needs_ast_grep
def test_only_new_findings_count_and_are_placed_in_characters(project):
    add_check(project, "http/session", NO_GET | {"unless_content": "^# generated"})
    project.write("src/a.py", "requests.get(old)\n")
    project.commit()
    new = "\ufeff'é😀'; requests . get(\r\n  a)\r\nrequests.get(b)  # dd-ignore: http/session\r\n"
    project.write("src/a.py", f"{new}\r\nrequests.get(old)\r\n'requests.get(c)'\r\n")
    project.write("src/b.py", "# generated\nrequests.get(a)\n")

    [finding] = project.dd_json("check", code=1)
    assert (finding["path"], finding["line"], finding["column"]) == ("src/a.py", 1, 7)


@needs_ast_grep
def test_the_language_comes_from_the_name_or_from_the_check(project):
    examples = {"violates": "log.Print(a)", "passes": "other(a)"}
    check = {"if_syntax": "log.Print($A)", "examples": examples}
    add_check(project, "any/language", check | {"paths": ["src/**"]})
    add_check(project, "named/language", check | {"paths": ["bin/*"], "language": "Python"})
    project.write("src/a.go", "package a\n\nfunc a() { log.Print(1) }\n")
    project.write("src/a.tsx", "const a = <b>{log.Print(1)}</b>\n")
    for path in ("src/notes.txt", "bin/tool", "bin/tool.rb"):
        project.write(path, "log.Print(1)\n")

    assert found(project, "--all") == ["bin/tool:1", "src/a.go:3", "src/a.tsx:1"]


@needs_ast_grep
def test_a_whole_rule_may_have_constraints(project):
    rule = {"rule": {"pattern": "requests.$VERB($$$)"}, "constraints": {"VERB": {"regex": "get"}}}
    add_check(project, "http/session", NO_GET | {"if_syntax": rule})
    project.write("src/a.py", "requests.Session()\nrequests.get(a)\n")

    assert found(project, "--all") == ["src/a.py:2"]


@needs_ast_grep
def test_many_checks_on_one_file_each_find_their_own(project):
    for name in "abc":
        examples = {"violates": f"{name}(1)", "passes": f"{name}()"}
        add_check(
            project, f"calls/{name}", NO_GET | {"if_syntax": f"{name}($A)", "examples": examples}
        )
    for number, text in enumerate(
        ["a(), b(), c()", "a(), b(1), c()", "a(), b(1), c()", "a(1), b(), c(1)"]
    ):
        project.write(f"src/{number}.py", text)

    findings = [
        (it["path"][4], it["topic"][-1]) for it in project.dd_json("check", "--all", code=1)
    ]
    assert findings == [("1", "b"), ("2", "b"), ("3", "a"), ("3", "c")]


@needs_ast_grep
def test_lint_names_what_is_wrong_with_a_rule(project):
    faults = {
        "unknown field `patern`": {"if_syntax": {"patern": "f()"}},
        "Kind `cal` is invalid": {"if_syntax": {"kind": "cal"}},
        "Multiple AST nodes": {"if_syntax": "a()\nb()"},
        "is not one of bash, c, cpp": {"language": "cobol"},
        "`paths` do not tell it": {"paths": ["src/*.sql"]},
        "is not a finding": {"if_syntax": "requests.post($$$)"},
    }
    for number, keys in enumerate(faults.values()):
        add_check(project, f"wrong/rule-{number}", NO_GET | keys)

    done = project.dd("lint", code=1)
    said = " ".join(done.stdout.split())
    assert [fault for fault in faults if fault not in said] == []
    assert "backtrace" not in said + done.stderr


@needs_ast_grep
def test_an_agent_hears_at_the_call_and_at_the_turns_end(project):
    add_check(project, "http/session", NO_GET | {"when": "edit"}, hold=True)
    project.commit()
    agent = Actor(project)
    agent.prompt()

    assert not agent.write("src/a.py", "# requests.get(a)\n").text
    assert agent.write("src/a.py", "requests.get(a)\n").held
    agent.generates("src/b.py", "\nrequests.get(a)\n")
    assert "Say of http/session. (src/b.py:2)" in agent.stop().text


@pytest.mark.parametrize(("content", "loads"), [("get(a)\n", False), ("requests.get(a)\n", True)])
@needs_ast_grep
def test_the_library_is_loaded_only_for_a_text_that_may_match(project, content, loads):
    add_check(project, "http/session", NO_GET | {"when": "edit"})
    agent = Actor(project)
    agent.prompt()
    given = {"file_path": str(project.root / "src/a.py"), "content": content}
    payload = json.dumps(agent.payload("PreToolUse", tool_name="Write", tool_input=given))

    done = project.run(hook_argv("claude-code", "-X", "importtime"), input=payload)
    assert ("ast_grep_py" in done.stderr) is loads


def test_without_the_library_the_gates_fail_and_say_why(project):
    add_check(project, "http/session", NO_GET)
    start = "import sys, deltadictum_core.cli as c; sys.modules['ast_grep_py'] = None; c.main()"

    for command in (["check", "--all"], ["lint"]):
        done = project.run([sys.executable, "-c", start, *command])
        assert done.returncode != 0
        assert "needs ast-grep-py" in " ".join((done.stdout + done.stderr).split())
        assert "Traceback" not in done.stderr


@needs_ast_grep
def test_a_pattern_that_is_no_whole_program_is_read_as_meant(project):
    cases = {
        "a.go": ("http.DefaultClient", "package a\nfunc a() { http.DefaultClient.Do(r) }"),
        "b.go": ("sql.DB", "package a\nvar db *sql.DB"),
        "c.cpp": ("std::endl", "void a() { std::cout << std::endl; }"),
        "d.dart": ("print($$$)", "void a() { print(1); }"),
        "e.sol": ("tx.origin", "contract A { function a() public { f(tx.origin); } }"),
        "f.css": ("color: red", "a { color: red; }"),
        "g.json": ('"debug": true', '{"a": {"debug": true}}'),
    }
    for path, (pattern, code) in cases.items():
        examples = {"violates": code, "passes": "{}"}
        check = {"paths": [path], "if_syntax": pattern, "examples": examples}
        add_check(project, f"no/{path}", check)
        project.write(path, code)

    assert [place.partition(":")[0] for place in found(project, "--all")] == list(cases)
