"""`check` and `lint` never pass because they could not look."""

import json
import shutil
import sys

import pytest

from deltadictum_core.cli.reports import formats
from deltadictum_core.matching.globs import expand
from deltadictum_core.renames import follow_glob
from tests.core.checks.samples import BUMP, NEVER, NO_PRINT, OLD, SLOW, SLOW_TEXT, findings_of
from tests.support.project import Project

BILLING = NO_PRINT | {"paths": ["src/billing/**"], "not_paths": ["src/billing/cli.py"]}
# Counts git's calls, and fails the one whose number is in $FAIL.
FAILING_GIT = """#!/bin/sh
echo >> "$0.calls"
if [ "$(wc -l < "$0.calls")" -eq "$FAIL" ]; then echo "fatal: broken" >&2; exit $STATUS; fi
exec {git} "$@"
"""


@pytest.fixture
def project(project):
    project.remember("style/no-print", triggers=NEVER, check=BILLING)
    project.write("src/billing/a.py", OLD)
    project.write("src/billing/cli.py", "print('allowed')\n")
    project.write("README")
    project.commit()
    project.git("switch", "-qc", "topic")
    return project


@pytest.mark.skipif(sys.platform == "win32", reason="needs an executable script")
@pytest.mark.parametrize(
    "gate", ["check", "check --staged", "check --base main", "check --all src/schema.sql", "lint"]
)
def test_no_gate_passes_when_any_call_of_git_fails(project, tmp_path, gate):
    """Each gate passes here while git works, so only the failure can make it fail."""
    project.remember("db/bump", triggers=NEVER, check=BUMP)
    project.write("VERSION", "2")
    project.commit()
    project.write("src/schema.sql", "create table a;\n")
    project.write("src/billing/a.py", OLD + "more = 1\n")
    project.git("add", "-A")
    git = tmp_path / "bin/git"
    git.parent.mkdir()
    git.write_text(FAILING_GIT.format(git=shutil.which("git")))
    git.chmod(0o755)
    calls, path = git.with_suffix(".calls"), f"{git.parent}:{project.env['PATH']}"

    project.dd(*gate.split(), env={"PATH": path, "FAIL": "0"})
    count = len(calls.read_text())

    assert count > 2
    for number in range(1, count + 1):
        calls.unlink()
        env = {"PATH": path, "FAIL": str(number), "STATUS": "128" if number % 2 else "1"}
        assert "fatal: broken" in project.dd(*gate.split(), env=env, code=1).stderr


def test_a_treeless_clone_that_cannot_reach_its_remote_does_not_pass(project, tmp_path):
    project.write("src/billing/a.py", OLD + "print('new')\n")
    project.commit()
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", "--filter=tree:0", project.root.as_uri(), "../clone")
    clone = Project(tmp_path / "clone", project.home, git=False)
    clone.git("remote", "set-url", "origin", (tmp_path / "gone").as_uri())
    done = clone.dd("check", "--base", "origin/main", code=1)
    assert (done.stdout, "Git cannot read" in done.stderr) == ("", True)


def test_a_staged_file_whose_content_git_lost_does_not_pass(project):
    project.write("src/billing/b.py", "print(1)\n")
    project.git("add", "-A")
    blob = project.git("rev-parse", ":src/billing/b.py")
    (project.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert "src/billing/b.py" in project.dd("check", "--staged", code=1).stderr


def test_a_check_follows_a_moved_folder_and_fails_until_it_is_pointed_there(project):
    project.git("mv", "src/billing", "src/payments")
    project.write("src/payments/a.py", OLD + "print('new')\n")
    project.git("add", "-A")
    assert [each["line"] for each in project.dd_json("check", "--staged", code=1)] == [4]
    project.commit()
    done = project.dd("check", "--base", "main", "--json", code=1)
    assert [(f["path"], f["line"]) for f in json.loads(done.stdout)] == [("src/payments/a.py", 4)]
    told = "src/billing/** moved to src/payments/**; run `deltadictum maintain --follow-renames`"
    assert told in done.stderr
    project.write("src/payments/a.py", OLD)
    for form in ("text", "github", "sarif"):
        assert told in project.dd("check", "--base", "main", "--format", form, code=1).stdout
    assert told in project.dd("lint", code=1).stdout

    project.dd("maintain", "--follow-renames")

    check = project.dd_json("show", "style/no-print")["check"]
    assert (check["paths"], check["not_paths"]) == (["src/payments/**"], ["src/payments/cli.py"])
    project.dd("lint"), project.dd("check", "--base", "main")


def test_deleting_a_checks_files_is_told_and_moving_one_file_out_is_not(project):
    project.git("mv", "src/billing/a.py", "src/a.py")
    assert "lost" not in project.dd("check").stdout
    project.git("rm", "-qrf", "src")
    assert "src/billing/** covers no file now" in project.dd("check").stdout


@pytest.mark.parametrize(
    ("glob", "new", "followed"),
    [
        ("src/billing/*/*.py", "src/payments/api/a.py", "src/payments/*/*.py"),
        ("**/billing/**", "src/payments/api/a.py", "**/payments/**"),
        ("src/billing/**", "apps/shop/src/billing/api/a.py", "apps/shop/src/billing/**"),
        ("src/billing/api/**", "billing/api/a.py", "billing/api/**"),
        ("src/billing/", "src/billing2/api/a.py", "src/billing2/**"),
        ("src/billing/**/*.py", "src/payments/api/a.ts", None),
    ],
)
def test_a_glob_follows_its_files(glob, new, followed):
    assert follow_glob(expand(glob)[0], {"src/billing/api/a.py": new}) == followed


def test_a_weakened_check_is_told_in_every_format(project):
    project.remember("style/no-print", triggers=NEVER)
    project.commit()
    for form in ("text", "github", "sarif", "json"):
        done = project.dd("check", "--base", "main", "--format", form)
        assert "check removed" in (done.stderr if form == "json" else done.stdout), form


def test_an_older_dd_than_the_project_asks_for_does_not_pass(project):
    project.write(".dd/config.json", '{"min_version": "999.0"}')
    assert "upgrade DD" in project.dd("check", code=1).stderr
    for unreadable in ('{"min_version": "999.0",', '{"min_version": ">=999"}'):
        project.write(".dd/config.json", unreadable)
        assert ".dd/config.json:1" in project.dd("check", code=1).stderr


def test_pre_commits_range_is_judged(project):
    project.write("src/billing/a.py", OLD + "print('new')\n")
    project.commit()
    project.git("switch", "-q", "main")
    env = {"PRE_COMMIT_FROM_REF": "main", "PRE_COMMIT_TO_REF": "topic"}
    assert [each["line"] for each in project.dd_json("check", "--staged", env=env, code=1)] == [4]


def test_a_sparse_checkout_hides_nothing_and_loses_nothing(project):
    cites = {"evidence": [{"type": "file", "path": "src/billing/a.py"}]}
    watches = {"revisit_when": [{"kind": "file_changed", "path": "src/billing/cli.py"}]}
    project.remember("a/cites", **cites, **watches)
    project.write(".dd/config.json", '{"auto_accept": false}')
    project.write("src/billing/a.py", OLD + "print('new')\n")
    project.commit()
    project.git("sparse-checkout", "set", "docs")

    assert "git sparse-checkout add .dd" in project.dd("doctor", code=1).stdout
    for command in ("init", "check", "list"):
        assert "git sparse-checkout add .dd" in project.dd(command, code=1).stderr
    assert not (project.root / ".dd").exists()

    project.git("sparse-checkout", "add", ".dd")
    assert project.dd_json("review")["stale"] == []
    project.dd("verify", "--all")
    assert [each["line"] for each in project.dd_json("check", "--base", "main", code=1)] == [4]
    assert "outside the sparse checkout" in project.dd("check", "--all").stderr


def test_sarif_keeps_to_what_github_takes():
    findings = findings_of("x", "x\n" * (formats.MOST_SARIF_RESULTS + 1))
    findings[0].check.say = "Use {name}."
    results = formats.as_sarif(findings, [], "")["runs"][0]["results"]
    assert len(results) == 25_000
    assert results[0]["message"] == {"text": "Use {{name}}."}
    assert "primaryLocationLineHash" not in results[0]["partialFingerprints"]


def test_a_check_that_cannot_be_read_run_or_finished_fails_the_gate(project):
    project.remember("a/b", kind="trp", body="Run the check.")
    assert "a-b.toml" in project.dd("check").stderr
    project.write("src/slow.txt", SLOW_TEXT)
    for fields, told in [
        ({"kind": "trp", "check": NO_PRINT}, "a-b.toml"),
        ({"chekc": NO_PRINT, "kind": "trp"}, "a-b.toml"),
        ({"check": NO_PRINT | {"if_content": "prnt"}}, "a/b is left out"),
        ({"check": SLOW}, "a/b timed out"),
    ]:
        project.remember("a/b", **fields)
        done = project.dd("check", "--fail-on", "error", code=1)
        assert (done.stdout, told in done.stderr, "run fails" in done.stderr) == ("", True, True)
