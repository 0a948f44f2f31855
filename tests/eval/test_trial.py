"""`eval run`: what each session is given, and what its row records."""

import json
import os
import pty
import subprocess

import pytest
import tomli_w

from tests.support.project import DELTADICTUM, Project, memory_data
from tests.support.sources import MEMBERS
from tests.support.trials import KNOWLEDGE, names, option, posix_only

pytestmark = posix_only

ALL = "none,doc,docref,inline,rules,placebo,dd"
MINE = tomli_w.dumps(memory_data("own/habit", paths=["price.txt"], body="Only mine."))
GUIDE = "docs/project-knowledge.md"


def calls_by_condition(lab):
    return {row["condition"]: call for row, call in zip(lab.records(), lab.calls(), strict=True)}


def holders(call):
    return [name for name, text in call["files"].items() if KNOWLEDGE in text]


def test_conditions_differ_only_in_channel(lab):
    lab.run(conditions=ALL)
    calls = calls_by_condition(lab)

    tops = {name: {file.split("/")[0] for file in call["files"]} for name, call in calls.items()}
    assert {name: top - {"price.txt"} for name, top in tops.items()} == {
        "none": set(),
        "doc": {"docs"},
        "docref": {"docs", "CLAUDE.md"},
        "inline": {"CLAUDE.md"},
        "rules": {".claude"},
        "placebo": {".dd"},
        "dd": {".dd"},
    }
    assert {name for name, call in calls.items() if not holders(call)} == {"none", "placebo"}
    assert GUIDE in calls["docref"]["files"]["CLAUDE.md"]
    assert "price.txt" in calls["placebo"]["files"][".dd/memories/team-note-1.toml"]
    assert len({call["cwd"] for call in calls.values()}) == 7
    for name, call in calls.items():
        assert (call["prompt"], call["status"]) == ("Do the task price.", "")
        assert call["history"].count("\nDate: ") == 1
        assert ("PreToolUse" in call["settings"]["hooks"]) == (name in ("dd", "placebo"))
        assert not os.path.exists(call["cwd"])


def test_what_dd_wrote_in_a_repository_is_in_no_clone_and_no_history(lab, tmp_path):
    source = Project(tmp_path / "source", tmp_path / "home")
    source.write("price.txt", "1\n")
    source.remember("till/whole-numbers", paths=["price.txt"], body=f"{KNOWLEDGE}.")
    for format in ("guide", "claude-rules", "cursor", "copilot"):
        source.dd("export", "--format", format)
    source.dd("install", "--host", "claude-code")
    source.dd("install", "--host", "claude-code", "--team")
    source.write("till/.dd/memories/own.toml", f"# {KNOWLEDGE}\n")
    source.git("add", "--force", ".claude")
    source.commit()
    lab.shop(folder=None, repository=str(source.root), commit=source.git("rev-parse", "HEAD"))

    lab.run()

    [call] = lab.calls()
    assert "hooks" not in call["files"].pop(".claude/settings.json", "")
    assert list(call["files"]) == ["price.txt"]
    assert KNOWLEDGE not in call["history"]


def test_inline_runs_only_when_it_is_named(lab):
    arguments = lab.arguments()
    at = arguments.index("--condition")

    lab.project.dd(*arguments[:at], *arguments[at + 2 :])

    assert {row["condition"] for row in lab.records()} == set(ALL.split(",")) - {"inline"}
    versions = json.loads(lab.project.read("dd-results/trial.json"))["packages"]
    assert set(versions) == {f"deltadictum-{member}" for member in MEMBERS}


def test_the_rule_file_of_an_imported_memory_is_in_no_clone(lab, tmp_path):
    source = Project(tmp_path / "source", tmp_path / "home")
    source.write("price.txt", "1\n")
    source.write(".claude/rules/till.md", f"---\npaths: [price.txt]\n---\n{KNOWLEDGE}.\n")
    source.dd("import")
    source.commit()
    lab.shop(
        folder=None,
        repository=str(source.root),
        commit=source.git("rev-parse", "HEAD"),
        memories_folder=str(source.root / ".dd/memories"),
    )
    lab.task("price", key_memories=["rules/till"])
    (lab.project.root / "suite/tasks/greet.toml").unlink()

    lab.run(conditions="none,placebo,dd")

    for name, call in calls_by_condition(lab).items():
        assert {file.split("/")[0] for file in holders(call)} == (
            {".dd"} if name == "dd" else set()
        )
        assert (KNOWLEDGE in call["history"]) == (name == "dd")


def test_prove_warns_when_a_key_memory_can_be_read_in_the_clone(lab):
    assert lab.project.dd_json("eval", "prove", "suite", "--task", "price")[0]["warnings"] == []

    wrapped = KNOWLEDGE.replace("whole numbers", "**Whole\r\n  numbers**")
    lab.project.write("suite/projects/shop/files/NOTES.md", f"# Notes\n\n- {wrapped}\n")

    [warning] = lab.project.dd_json("eval", "prove", "suite", "--task", "price")[0]["warnings"]
    assert warning.startswith("NOTES.md has text of the key memory till/whole-numbers")


def test_personal_memories_reach_no_condition(lab):
    project = lab.project
    project.write("price.txt", "1\n")
    project.remember("till/own", paths=["price.txt"], body="The project's own.")
    project.write(project.home / ".config/deltadictum/memories/mine.toml", MINE)
    lab.run(conditions="dd")
    [group] = lab.calls()[0]["settings"]["hooks"]["PreToolUse"]
    call = {"tool_name": "Read", "tool_input": {"file_path": str(project.root / "price.txt")}}
    payload = call | {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(project.root)}

    told = project.run(["sh", "-c", group["hooks"][0]["command"]], input=json.dumps(payload)).stdout

    assert "The project's own." in told
    assert "Only mine." not in told


def test_a_project_that_names_the_guide_is_warned_of(lab):
    lab.project.write("suite/projects/shop/files/CLAUDE.md", f"See {GUIDE}.\n")

    assert "CLAUDE.md in shop names the guide" in lab.run(conditions="doc").stderr


@pytest.mark.parametrize("then", ["", "&& git commit -qam work"])
def test_neither_diffs_nor_checks_see_the_channel(lab, then):
    lab.project.write("suite/projects/shop/files/CLAUDE.md", "Be brief.\n")
    lab.task("price", check={"command": "! git status --short | grep -v price.txt"})
    work = f"echo 2 > price.txt {then}"
    lab.plan(knowing=work, unknowing=work)

    lab.run(conditions="none,docref,inline,rules,dd")

    assert [row["outcome"]["reasons"] for row in lab.records()] == [{}] * 5
    [diff] = {file.read_text("utf-8") for file in lab.project.root.glob("dd-results/diffs/*")}
    assert diff.endswith("-1\n+2\n")
    assert diff.count("diff --git") == 1


def test_model_effort_and_settings_are_pinned(lab):
    overriding = {"ANTHROPIC_MODEL": "x", "CLAUDE_CODE_EFFORT_LEVEL": "max", "DD_OFF": "1"}
    lab.plan(model="m-2026", served_by_anthropic=True)

    lab.run("--effort", "high", env=overriding)

    [call], [row] = lab.calls(), lab.records()
    pinned = [option(call, name) for name in ("--model", "--effort", "--setting-sources")]
    assert pinned == ["m", "high", "project"]
    assert not overriding.keys() & call["env"].keys()
    assert (row["model"], row["effort"], row["source"]) == ("m-2026", "high", "anthropic")
    assert (row["peak_context"], row["cost"], row["answer"]) == (1000, 1, "Doubled.")
    assert row["outcome"]["requirements"] == {"1": True, "2": None}
    assert (row["outcome"]["resolved"], list(row["outcome"]["reasons"])) == (
        False,
        ["memory_check"],
    )


@pytest.mark.parametrize(
    ("served", "args", "env", "source"),
    [
        (False, [], {}, "unverified"),
        (True, ["--scripted"], {}, "scripted"),
        (True, [], {"ANTHROPIC_BASE_URL": "http://localhost:1"}, "scripted"),
    ],
)
def test_a_run_is_real_only_when_nothing_says_otherwise(lab, served, args, env, source):
    lab.plan(served_by_anthropic=served)
    lab.run(*args, env=env)

    assert lab.records()[0]["source"] == source


def test_only_a_test_that_newly_fails_twice_counts(lab, tmp_path):
    once = tmp_path / "once"
    script = (
        "echo BAD old; grep -q 2 price.txt || exit 1; echo BAD new\n"
        f"test -e {once} || echo BAD flaky; touch {once}; exit 1\n"
    )
    lab.project.write("suite/projects/shop/files/tests.sh", script)
    lab.shop(suite="sh tests.sh", failure_pattern=r"BAD (\w+)", lint="grep -qx 1 price.txt")

    lab.run(conditions="doc")

    outcome = lab.records()[0]["outcome"]
    assert outcome["failed_tests"] == ["new"]
    assert [outcome[key] for key in ("check", "suite", "lint", "resolved")] == [True] + [False] * 3


def test_a_refused_command_is_recorded_and_did_not_run(lab):
    lab.task("price", check={"not_ran": ["^sudo"]})
    call = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "sudo ls"}}
    lines = [{"type": "assistant", "message": {"id": "last", "content": [call]}}]
    odd = ['{"type": "assist', "[]", '{"type": "user", "message": 3}', '{"type": "new"}']
    lab.plan(lines=lines + odd, result={"permission_denials": [{"tool_use_id": "t"}]})

    lab.run(conditions="doc")

    [row] = lab.records()
    assert (row["refused"], row["outcome"]["resolved"]) == (["sudo ls"], True)


def test_the_seed_sets_the_order_and_shards_share_it_out(lab):
    trial = {"tasks": ("price", "greet"), "conditions": "none,doc", "repetitions": 2}
    for out, args in {
        "whole": [],
        "other": ["--seed", 1],
        "parts/1": ["--shard", "1/2"],
        "parts/2": ["--shard", "2/2"],
    }.items():
        lab.run("--out", out, *args, **trial)
    whole, other, first, second = (
        names(lab.records(folder=out)) for out in ("whole", "other", "parts/1", "parts/2")
    )

    assert whole != other
    assert sorted(whole) == sorted(other) == sorted(set(whole))
    assert (first, second) == (whole[0:2] + whole[4:6], whole[2:4] + whole[6:8])
    merged = lab.project.dd_json("eval", "report", "parts")
    assert merged["models"][0]["runs"] == 8
    assert "incomplete" not in str(merged["warnings"])


def test_sessions_run_at_once(lab, tmp_path):
    (tmp_path / "met").mkdir()
    meet = (
        f"touch {tmp_path}/met/$$; until [ $(ls {tmp_path}/met | wc -l) = 3 ]; do sleep 0.1; done"
    )
    lab.plan(unknowing=meet)

    lab.run("--concurrency", 3, "--timeout", 60, repetitions=3)

    assert [row["ended"] for row in lab.records()] == ["completed"] * 3


def test_a_terminal_is_shown_a_progress_bar(lab):
    ours, theirs = pty.openpty()
    argv, env = [*DELTADICTUM, *map(str, lab.arguments())], lab.project.env | {"TERM": "xterm"}
    with subprocess.Popen(argv, cwd=lab.project.root, env=env, stderr=theirs):
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as terminal, pytest.raises((OSError, EOFError)):
            while True:
                if not (piece := terminal.read(4096)):
                    raise EOFError
                shown += piece

    assert b"100%" in shown


def test_a_recheck_decides_again_and_keeps_the_first_verdict(lab):
    odd_files = r"printf '\377\r\n' > latin.txt; printf '\0\1' > blob; echo 2.0 > price.txt"
    lab.plan(unknowing=odd_files)
    lab.run()
    first = lab.records()
    repaired = "assert open('latin.txt', 'rb').read() + open('blob', 'rb').read() == "
    lab.task("price", memory_check={"python": repaired + repr(b"\xff\r\n\0\1")})

    said = lab.project.dd_json("eval", "run", "--recheck")

    assert said == {"rechecked": 1, "changed": ["price--none--1"]}
    assert (lab.records(), len(lab.calls())) == (first, 1)
    report = lab.project.dd_json("eval", "report")
    assert report["models"][0]["tasks"]["price"]["resolved"] == {"none": [1, 1]}
    assert "A recheck changed the resolution of 1 run" in str(report["warnings"])

    lab.task("price", prompt="Something else.")
    assert "answer another task" in lab.project.dd("eval", "run", "--recheck", code=1).stderr


@pytest.mark.parametrize(
    ("args", "code", "said"),
    [
        (["--shard", "3/2"], 2, "write I/N"),
        (["--condition", "docs"], 2, "'docs' is not one of none, doc"),
        (["--max-cost", "nan"], 2, "dollars above 0"),
        (["--task", "prise"], 1, "no task"),
        (["--claude", "nowhere"], 1, "install Claude Code"),
        (["--model", ""], 2, "pins its model"),
        (["--selection", "suite/suite.toml"], 1, "is not a selection"),
        (["--selection", "missing.json"], 1, "missing.json"),
        (["--recheck"], 1, "holds no trial"),
    ],
)
def test_bad_options_start_nothing(lab, args, code, said):
    assert said in lab.run(*args, code=code).stderr
    assert (lab.calls(), (lab.project.root / "dd-results").exists()) == ([], False)


def test_json_gives_the_progress(lab):
    said = json.loads(lab.run("--json", repetitions=2).stdout)

    assert said == {"done": 2, "total": 2, "spent": 2, "obstacle": ""}
