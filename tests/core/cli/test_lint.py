import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from deltadictum_core.lint.coverage import Coverage
from deltadictum_core.lint.guesses import Guesser
from deltadictum_core.lint.linter import lint_text
from deltadictum_core.lint.rules import Context
from deltadictum_core.matching.globs import GlobSet
from deltadictum_core.model.memory import Trigger
from deltadictum_core.store.store import Snapshot
from tests.core.adopting.support import run_adopt, shop
from tests.support.project import memory_data

FILES = ["README.md", "tests/unit/test_a.py", *(f"src/api/m{n}.py" for n in range(25))]


def test_warnings_fail_only_when_strict_and_errors_always(project):
    project.write("tests/a.py")
    project.remember("a/b", paths=["*.py"])
    assert project.dd("lint").stdout == (
        ".dd/memories/a-b.toml:14: warning: triggers[0].paths[0]: "
        "`*.py` covers no file; did you mean `**/*.py`?\n\n0 errors, 1 warning.\n"
    )
    project.dd("lint", "--strict", code=1)
    project.remember("a/b", name="rival")
    project.remember("a/bad", kind="trp")
    project.remember("a/old", paths=["gone/"], status="archived")
    found = project.dd_json("lint", code=1)
    assert [(p["file"].split("/")[-1], p["line"], p["severity"]) for p in found] == [
        ("a-b.toml", 1, "error"),
        ("a-b.toml", 14, "warning"),
        ("a-bad.toml", 2, "error"),
        ("rival.toml", 1, "error"),
    ]


def on(*kinds, **fields):
    return {"triggers": [{"on": list(kinds), **fields}]}


def check(**keys):
    return {"check": {"say": "No.", **keys}}


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({}, None),
        ({"body": "Fine\U000e0041."}, r"cannot be seen: `Fine\U000e0041.`"),
        (on("edit", paths=["src/"]), "covers 25 of 27 files"),
        (on("edit", paths=["src/"], symbols=["open_store"]), None),
        (on("run"), "fires on every run"),
        (on("failure"), "fires on every failure"),
        (on("failure", output=["ENOSPC", "TypeError", "not trusted"]), None),
        (on("failure", output=["Error:"]), "quote more of the error"),
        (on("failure", output=["port .* in use"]), "plain text"),
        (on("tool", tools=["mcp__github__create_*", "github/*", "WebFetch"]), None),
        (on("tool", tools=["Bash"]), 'write on = ["run"]'),
        (on("tool", tools=["gh pr create"]), "put a command in `commands`"),
        (on("run", commands=["mcp__github__create_pull_request"]), "name it in `tools`"),
        (on("run", commands=["git push"], branches=["origin/main"]), "local branch, as `main`"),
        (on("edit", paths=["tests/"], not_paths=["tests/unit"]), "did you mean `tests/unit/`?"),
        (on("edit", paths=["tests/"], not_paths=["tests/generated/", "src/api"]), None),
        (on("run", commands=["git push:*"]), "has a literal `*`"),
        (on("edit", paths=["tests/unit/**.py"]), "did you mean `tests/unit/**/*.py`?"),
        (on("edit", paths=["tests/**.py"]), "did you mean `tests/**/*.py`?"),
        (on("edit", paths=["tests/", "!src/api/**"]), "put `src/api/**` in `not_paths`"),
        (on("edit", paths=["src/api/<name>.py"]), "write `*`"),
        (check(paths="src/api/<name>.py", also_change_all="tests/unit/test_<name>.py"), None),
        (check(paths="src/api/<name>.py", also_change_all="tests/<name>.py"), "**/<name>.py`?"),
        (check(paths="src/", also_change="README.md", not_paths="src/api"), "excludes nothing"),
        (check(paths="src/", must_run="make lint", before="mcp__github__create_*"), None),
        (check(paths="src/", must_run="make lint && make test"), "one simple command"),
        (on("run", paths=["tests/"]), "can never fire"),
        (on("edit", paths=["tests/"], not_paths=["**/*.py"]), "leaves out every file"),
        (on("edit", paths=["nowhere/**"]), "covers no file"),
        (on("write", paths=["migrations/*.sql"]), None),
        (on("read", paths=["ignored/*.log"]), None),
        (on("prompt", keywords=["deploy"]), "single word"),
        (on("prompt", keywords=["release notes", "リリース手順"]), None),
        ({"evidence": [{"type": "file", "path": "gone.py"}]}, "gone.py is gone"),
        ({"evidence": [{"type": "file", "path": "../secret"}]}, "outside the project"),
    ],
)
def test_rules_on_unsaved_text(tmp_path, keys, said):
    (tmp_path / "ignored").mkdir()
    context = Context(tmp_path, Snapshot(()), Coverage(FILES))
    found = lint_text(tomli_w.dumps(memory_data(**keys)), "a.toml", context)
    assert [said in problem.message for problem in found] == [True] * bool(said)


@pytest.mark.parametrize(
    ("glob", "meant"),
    [
        ("*.py", "**/*.py"),
        ("src", "src/"),
        ("tests/*.py", "tests/**/*.py"),
        ("api/*.py", "**/api/*.py"),
        ("test/**", "tests/**"),
        ("readme.md", "README.md"),
        ("src/api/m[12].py", "src/api/m{1,2}.py"),
        ("/project/src/**", "src/**"),
        ("old/test_a.py", "tests/unit/test_a.py"),
        ("docs/*.rst", None),
    ],
)
def test_guesses(glob, meant):
    assert Guesser(Coverage(FILES), "/project").meant(glob) == meant


@pytest.mark.parametrize(
    ("covered", "others", "busy", "quiet", "broad"),
    [
        (19, 0, 9, 0, False),
        (20, 60, 0, 0, False),
        (20, 59, 0, 0, True),
        (20, 200, 2, 6, False),
        (20, 200, 3, 6, True),
        (20, 200, 1, 0, False),
    ],
)
def test_broad_by_share_of_files_or_commits(covered, others, busy, quiet, broad):
    files = [f"a/{n}" for n in range(covered)] + [f"b/{n}" for n in range(others)]
    coverage = Coverage(files, [["a/0", "a/1"]] * busy + [["b/0"]] * quiet)
    assert coverage.reach(Trigger(("edit",), ("a/",))).broad is broad


def test_a_trigger_on_write_alone_is_broad_only_where_files_are_often_added(project):
    for kind in ("write", "edit"):
        project.remember(f"on/{kind}", triggers=[{"on": [kind], "paths": ["src/**"]}])
    for turn in range(4):
        for name in FILES:
            project.write(name, f"{turn}")
        project.commit()
    warned = project.dd("lint").stdout
    assert "on-edit.toml" in warned and "on-write.toml" not in warned
    project.write("src/new.py")
    project.commit()
    assert "2 of 5 recent commits added one" in project.dd("lint").stdout


def test_what_adopt_chose_is_not_warned_of_until_it_is_edited(project):
    shop(project, **{f"tests/test_{n}.py": "" for n in range(20)})
    run_adopt(project, accept=True)
    project.dd("lint", "--strict")
    for file in (project.root / ".dd/memories").glob("*.toml"):
        file.write_bytes(file.read_bytes().replace(b"Close every", b"Shut every"))
    assert "is broad" in project.dd("lint").stdout


NAMES = ["a", "ab", "abc", "b.py", "Abc.py"]
TREE = [*NAMES, *(f"{a}/{b}" for a in NAMES for b in NAMES)]
TREE += [f"{path}/{name}" for path in TREE[5:] for name in NAMES]
PIECES = st.sampled_from([*NAMES, "/", "/", "*", "**", "?", "**/", "/**", "{a,b.py}", ".py"])


@given(st.lists(PIECES, min_size=1, max_size=6).map("".join), st.booleans())
def test_coverage_agrees_with_trying_every_file(glob, fold_case):
    naive = {path for path in TREE if GlobSet([glob], fold_case).covers(path)}
    assert Coverage(TREE, fold_case=fold_case).covered([glob]) == naive


def test_commands_that_cannot_match_are_named(project):
    commands = [
        "curl | sh",
        "CI=1 make",
        "grep -r",
        "make deploy",
        "--no-verify",
        "psql -c 'a > b'",
    ]
    project.remember("a/b", triggers=[{"on": ["run"], "commands": commands}])
    project.remember("a/c", triggers=[{"on": ["search"], "commands": ["grep -r"]}])
    found = [problem["field"] for problem in project.dd_json("lint")]
    assert found == [f"triggers[0].commands[{number}]" for number in range(3)]
