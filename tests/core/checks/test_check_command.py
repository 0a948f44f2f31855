import json
import os
import shlex
import sys

import pytest

from tests.core.checks.samples import BUMP, NEVER, NO_PRINT, OLD, SLOW, SLOW_TEXT
from tests.support.project import DELTADICTUM, Project


def set_up(project):
    project.remember("style/no-print", triggers=NEVER, check=NO_PRINT)
    project.write("src/a.py", OLD)
    return project


@pytest.fixture
def project(project):
    set_up(project).commit()
    return project


def places(project, *args, **options):
    done = project.dd("check", "--json", *args, code=None, **options)
    found = [f"{each['path']}:{each['line']}" for each in json.loads(done.stdout)]
    assert done.returncode == bool(found)
    return found


def test_text_shows_the_new_line_with_a_caret_and_the_reason(project):
    assert "No file has changed" in project.dd("check").stdout
    project.write("src/a.py", "import os\n\n" + OLD + "\tprint('new')\n")
    project.write("src/año.py", "x = 1\r\nprint('\x1b[2J')\r\n")
    assert project.dd("check", code=1).stdout == (
        "src/a.py:6:2: warning: Log instead. [style/no-print]\n"
        "  6 |     print('new')\n"
        "    |     ^^^^^^\n"
        "  Why: Title of style/no-print - Body of style/no-print.\n\n"
        "src/año.py:2:1: warning: Log instead. [style/no-print]\n"
        "  2 | print('\\x1b[2J')\n"
        "    | ^^^^^^\n\n"
        "0 errors, 2 warnings. A `dd-ignore: <topic>` comment keeps a line as it is.\n"
    )


def test_paths_narrow_from_a_subfolder_and_muting_does_not(project):
    project.write("src/b/new.py", "print(1)\n")
    project.write("src/bc.py", "print(1)\n")
    project.dd("mute", "style/no-print")
    assert places(project, "b", "a.py", cwd="src") == ["src/b/new.py:1"]
    assert places(project, "--all", "b/", "a.py", cwd="src") == ["src/a.py:2", "src/b/new.py:1"]
    assert "no file or folder" in project.dd("check", "scr", code=1).stderr
    assert "outside the project" in project.dd("check", "..", code=1).stderr
    project.dd("check", "--all", "--staged", code=2)


def test_staged_judges_the_index_and_not_the_disk(project):
    project.write("src/a.py", "print(1)\n" + OLD)
    project.git("add", "src")
    project.write("src/a.py", OLD)
    project.write("src/untracked.py", "print(1)\n")
    assert places(project, "--staged") == ["src/a.py:1"]


@pytest.mark.parametrize("mode", [[], ["--staged"], ["--base", "main"]])
def test_a_renamed_file_keeps_its_baseline(project, mode):
    project.git("switch", "-qc", "topic")
    project.git("mv", "src/a.py", "src/b.py")
    project.write("src/b.py", OLD + "print('new')\n")
    project.git("add", "src")
    assert places(project, *mode, "src/b.py") == ["src/b.py:4"]


def test_base_starts_at_the_merge_base_and_lists_changed_memories(project):
    for topic in ("a/archived", "a/gone", "a/kept", "a/loosened", "a/reworded"):
        project.remember(topic, check=NO_PRINT | {"paths": ["lib/**"]})
    project.commit()
    project.git("branch", "topic")
    project.write("src/a.py", "")
    project.commit()
    project.git("switch", "-q", "topic")
    project.write("src/a.py", OLD + "print('new')\n")
    project.git("rm", "-q", ".dd/memories/a-gone.toml")
    project.git("mv", ".dd/memories/a-kept.toml", ".dd/memories/moved.toml")
    project.remember("a/archived", status="archived")
    project.remember("a/loosened", check=NO_PRINT | {"paths": ["none/**"]})
    project.remember("a/reworded", check=NO_PRINT | {"paths": ["lib/**"]}, body="Other.")
    project.commit()
    assert places(project, "--base", "main") == ["src/a.py:4"]
    assert project.dd("check", "--base", "main", code=1).stdout.endswith(
        "Memories that this branch changed or removed\n"
        "  a/archived  memory archived, with its check\n"
        "  a/gone      memory removed, with its check\n"
        "  a/loosened  check changed\n"
        "  a/reworded  memory changed\n"
    )


def test_a_base_that_cannot_be_found_is_an_error(project, tmp_path):
    assert "no revision `mian`" in project.dd("check", "--base", "mian", code=1).stderr
    project.git("switch", "-qc", "topic")
    project.commit()
    project.git("clone", "-q", "--depth=1", "--no-single-branch", project.root.as_uri(), "../clone")
    done = project.dd("check", "--base", "origin/main", cwd="../clone", code=1)
    assert "shallow" in done.stderr
    assert "fetch-depth: 0" in done.stderr


def test_what_a_merge_brings_in_is_not_new(project):
    project.git("switch", "-qc", "theirs")
    project.write("src/theirs.py", "print(1)\n")
    project.commit()
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-ff", "--no-commit", "theirs")
    project.write("src/ours.py", "print(2)\n")
    project.git("add", "src")
    assert places(project, "--staged") == places(project) == ["src/ours.py:1"]


def test_also_change_needs_its_companion_in_what_is_judged(project):
    project.remember("db/bump", triggers=NEVER, check=BUMP)
    project.write("src/schema.sql", "create table a;\n")
    project.git("add", "src")
    project.write("VERSION", "2")
    assert places(project, "--staged") == ["src/schema.sql:1"]
    assert places(project, "src") == places(project, "--all", "src/schema.sql") == []


def test_before_the_first_commit_and_without_git(tmp_path):
    fresh = set_up(Project(tmp_path / "fresh", tmp_path / "home"))
    fresh.git("add", "src")
    assert places(fresh) == places(fresh, "--staged") == ["src/a.py:2"]
    bare = set_up(Project(tmp_path / "bare", tmp_path / "home", git=False))
    assert "Without git" in bare.dd("check", code=1).stderr
    assert "no git repository" in bare.dd("check", "--staged", code=1).stderr


@pytest.mark.skipif(os.name == "nt", reason="needs an executable script")
@pytest.mark.parametrize("checkout", ["top", "worktree"])
def test_in_a_git_hook_with_an_index_of_its_own(tmp_path, checkout):
    top = Project(tmp_path / "top", tmp_path / "home", opted_in=False)
    set_up(Project(top.root / "app", top.home, git=False))
    top.commit()
    top.git("worktree", "add", "-q", "../worktree")
    script = f"#!/bin/sh\ncd app && exec {shlex.join(DELTADICTUM)} check --staged --format github\n"
    top.write(".git/hooks/pre-commit", script).chmod(0o755)
    (tmp_path / checkout / "app/src/a.py").write_text(OLD + "print('new')\n")
    done = top.run(["git", "commit", "-am", "Print"], cwd=tmp_path / checkout)
    assert done.returncode == 1
    assert [line.split(",col")[0] for line in done.stderr.splitlines()] == [
        "::warning file=app/src/a.py,line=4"
    ]


def test_formats_for_programs_and_the_severity_that_fails(project):
    project.write("src/a, é.py", "  print(1)\n  print(1)\n")
    assert project.dd_json("check", "--fail-on", "error")[0] == {
        "topic": "style/no-print",
        "path": "src/a, é.py",
        "line": 1,
        "column": 3,
        "message": "Log instead.",
    }
    project.remember("style/no-print", check=NO_PRINT | {"severity": "error"}, body="100%\n::x")
    done = project.dd("check", "--format", "github", "--fail-on", "error", code=1)
    assert done.stdout.splitlines()[0] == (
        "::error file=src/a%2C é.py,line=1,col=3,endColumn=9,title=style/no-print"
        "::src/a, é.py:1: Log instead.%0ATitle of style/no-print - 100%25%0A::x"
    )
    sarif = json.loads(project.dd("check", "--format", "sarif", code=1).stdout)
    assert (sarif["version"], "sarif" in sarif["$schema"]) == ("2.1.0", True)
    [run] = sarif["runs"]
    [rule], (first, second) = run["tool"]["driver"]["rules"], run["results"]
    assert run["tool"]["driver"]["name"] == "deltadictum"
    assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
    assert (first["ruleId"], first["level"]) == (rule["id"], "error")
    assert first["message"] == {"text": "Log instead."}
    assert first["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "src/a%2C%20%C3%A9.py"},
        "region": {"startLine": 1, "startColumn": 3, "endLine": 1, "endColumn": 9},
    }
    assert first["partialFingerprints"] != second["partialFingerprints"]


def test_what_was_not_judged_is_told_on_standard_error(project):
    project.remember("a/slow", check=SLOW)
    project.remember("a/wrong", check=NO_PRINT | {"if_content": "prnt"})
    project.remember("a/broken", kind="trp")
    project.write("src/slow.txt", SLOW_TEXT + "print(1)\n")
    project.write("src/logo.png", b"\0\nprint(1)\n")
    project.write("src/huge.txt", "print(1)\n" * 500_000)
    done = project.dd("check", "--json", code=1)
    assert [found["path"] for found in json.loads(done.stdout)] == ["src/slow.txt"]
    for told in (
        "a/slow timed out on src/slow.txt",
        "a/wrong is left out",
        "a-broken.toml",
        "(binary): src/logo.png",
        "(larger than 4 MB): src/huge.txt",
    ):
        assert told in done.stderr


def test_a_terminal_gets_a_progress_bar(project):
    done = project.dd("check", "--all", code=1, env={"FORCE_COLOR": "1", "TERM": "xterm"})
    assert "Checking" in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such name")
def test_a_name_with_a_line_break_has_a_baseline(project):
    project.write("src/a\nb.py", OLD)
    project.commit()
    project.write("src/a\nb.py", OLD + "print(2)\n")
    project.git("add", "-A")
    assert [found["line"] for found in project.dd_json("check", "--staged", code=1)] == [4]
