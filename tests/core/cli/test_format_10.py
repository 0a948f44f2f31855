"""The additions of format 10 through `add`, `show`, `recall` and `export`."""

import json

from tests.support.format_10 import CHECKS, TRIGGERS

TEXTS = ("--kind", "trap", "--title", "Not so.", "--body", "Why.", "--not-derivable", "Unseen.")


def add(project, topic, *flags):
    return project.dd_json("add", "--topic", topic, *TEXTS, *flags)


def checked(*pairs):
    return [part for pair in pairs for part in ("--check", pair)]


def test_flags_make_the_new_triggers(project):
    failing = add(project, "a/failing", "--command", "mise", "--output", "are not trusted")
    both = add(project, "a/both", "--tool", "WebFetch", "--command", "curl", "--branch", "main")
    named = add(project, "a/named", "--on", "failure", "--tool", "db/query", "--output", "no table")

    assert (failing["schema_version"], failing["triggers"]) == (10, [TRIGGERS["failure"]])
    assert both["triggers"] == [
        {"on": ["run"], "commands": ["curl"], "branches": ["main"]},
        {"on": ["tool"], "tools": ["WebFetch"], "branches": ["main"]},
    ]
    assert named["triggers"] == [{"on": ["failure"], "tools": ["db/query"], "output": ["no table"]}]


def test_flags_make_a_check_that_takes_the_memorys_paths_and_title(project):
    sources, rule = ("--path", "src/**/*.py"), CHECKS["syntax rule"]
    run = checked("must-run=make lint", "before=git commit", "before=github/create_*")
    syntax = checked(f"if_syntax={json.dumps(rule['if_syntax'])}")
    syntax += checked(*(f"{name}={texts[0]}" for name, texts in rule["examples"].items()))
    named = checked("paths=src/<name>.py", "also_change_all=docs/<name>.md", "new_files")

    assert add(project, "a/run", *sources, *run)["check"] == CHECKS["must_run"]
    assert add(project, "a/syntax", *sources, *syntax)["check"] == rule
    assert add(project, "a/named", *sources, *named)["check"] == CHECKS["all companions"]
    assert "KEY=VALUE" in project.dd("add", "--check", "must_run", code=2).stderr


def test_show_recall_and_export_say_what_the_new_keys_hold(project):
    project.remember("a/all", triggers=list(TRIGGERS.values()), check=CHECKS["syntax rule"])
    for name in ("must_run", "commands", "all companions"):
        project.remember(f"b/{name[:3]}", check=CHECKS[name])

    shown = project.dd("show", "a/all").stdout
    assert "on failure  commands mise  output are not trusted" in shown
    assert '"not": {"inside": {"kind": "lambda"}}' in shown
    assert [memory["topic"] for memory in project.dd_json("recall", "trusted")] == ["a/all"]
    guide = project.dd("export", "--out", "-").stdout
    for sentence in (
        "failure of `mise` printing `are not trusted`",
        "call of `linear*/create_issue` or `WebFetch`",
        "run of `git push` on branch `release/*`",
        "After changing `src/**/*.py`, run `make lint` before `git commit` or `github/create_*`.",
        "Do not run `pytest` without `uv run`.",
        "After adding `src/<name>.py`, also change `docs/<name>.md`.",
    ):
        assert sentence in guide


def test_a_check_by_flags_gets_a_trigger_that_can_fire(project):
    named = add(project, "a/named", "--path", "src/<name>.py", *checked("also_change=<name>.md"))
    forced = add(project, "a/forced", *checked("commands=rm -r", "violates=rm -r a", "passes=rm a"))

    assert named["triggers"][0]["paths"] == ["src/*.py"]
    assert named["check"]["paths"] == ["src/<name>.py"]
    assert forced["triggers"] == [{"on": ["run"], "commands": ["rm -r"]}]


def test_what_keeps_a_memory_from_working_is_said(project):
    check = {"paths": ["<dir>/<name>.py"], "also_change": ["<name>.md"], "branches": ["main"]}
    project.remember("a/named", check=check | {"say": "Describe it."})
    project.commit()
    project.git("switch", "-q", "--detach")

    assert "<dir> is literal" in project.dd("lint").stdout
    assert "1 check with `branches` did not run" in project.dd("check").stderr
    project.write(".dd/config.json", '{"wrappers": ["with-env"],}')
    assert ".dd/config.json:1" in project.dd("explain", "--run", "with-env make").stderr
