"""When DD asks for a lesson, and what it says."""

import json
import shutil

import pytest

from deltadictum_capture.hook import answer, observe
from deltadictum_core.events import Call, Event, Outcome, Prompt, TurnEnd
from deltadictum_core.state.session import Session
from tests.support.working import FAILED, PASSED, Worker, proposal, with_a_store

CORRECTION = "No, don't use npm here. We always use pnpm."
TURN = Prompt("Carry on", [])


@pytest.fixture
def worker(project):
    worker = with_a_store(project)
    worker.prompt("Make the tests pass")
    return worker


def fails(command="pytest | tail", output=FAILED):
    return Outcome(Call([], command), 0 if "|" in command else 1, output)


def passes(command="pytest | tail", output=PASSED):
    return Outcome(Call([], command), 0, output)


def edit(path="src/store.py", text="", status=0):
    return Outcome(Call([Event("edit", path, text)]), status)


RUST_FAILED = "test tests::adds_up ... FAILED\ntest result: FAILED. 0 passed; 1 failed"
UNTRUSTED = "mise ERROR Config files in ~/{}/mise.toml are not trusted."
UNUSED = "src/store.py:3:1: F401 `os` imported but unused\nFound 1 error."
CLEAN = passes("ruff check", "All checks passed!")
NO_STAT = "unknown flag: --stat\n\nUsage:  gh pr diff [<number>] [flags]"
TRY = [fails(), edit()]
TURNS = {
    "its own slip": (False, [edit(), fails(), edit(), passes()]),
    "a failure after an edit elsewhere": (True, [edit("src/other.py"), *TRY, passes()]),
    "a failure that names nothing, after an edit": (
        False,
        [edit("src/other.py"), fails(output="1 failed in 0.1s"), edit(), passes()],
    ),
    "its own slip of the turn before": (False, [edit(), TURN, fails(), edit(), passes()]),
    "its own slip, mended in two tries": (False, [edit(), *TRY, *TRY, passes()]),
    "its own slip, mended in three tries": (True, [edit(), *TRY, *TRY, *TRY, passes()]),
    "three runs and one try": (False, [edit(), fails(), fails(), *TRY, passes()]),
    "a failure after a change to the docs": (True, [edit("README.md"), *TRY, passes()]),
    "a finding mended in its place": (False, [fails("ruff check", UNUSED), edit(), CLEAN]),
    "a finding mended elsewhere": (True, [fails("ruff check", UNUSED), edit("ruff.toml"), CLEAN]),
    "a step that must come first": (
        True,
        [fails("mise run fmt", UNTRUSTED), passes("mise trust && mise run fmt", "")],
    ),
    "a step in a call of its own": (
        True,
        [fails("mise run fmt", UNTRUSTED), passes("mise trust", ""), passes("mise run fmt", "")],
    ),
    "a tool that starts at last and finds faults": (
        True,
        [fails("ruff check", "zsh: command not found: ruff"), fails("uv run ruff check", UNUSED)],
    ),
    "an option that does not exist": (
        True,
        [fails("gh pr diff 7 --stat", NO_STAT), passes("gh pr diff 7 --name-only", "a.py")],
    ),
    "the same behind a pipe": (
        True,
        [fails("gh pr diff --stat 2>&1 | head", NO_STAT), passes("gh pr diff | head", "a.py")],
    ),
    "a path that the shell took for a glob": (
        True,
        [
            fails("git add a/[id].ts", "zsh: no matches found: a/[id].ts"),
            passes("git add 'a/[id].ts'"),
        ],
    ),
    "a finding that the linter mended": (
        False,
        [fails("pnpm check", "× Some errors were emitted"), passes("pnpm check --write", "")],
    ),
    "a formatter that ran first": (
        False,
        [fails("ruff check", UNUSED), passes("isort . && ruff check", "All checks passed!")],
    ),
    "another subcommand": (
        False,
        [fails("gh pr diff 7 --stat", NO_STAT), passes("gh pr view 7", "Open")],
    ),
    "another address": (
        False,
        [fails("gh api pulls/1", "gh: Not Found"), passes("gh api pulls/2 --paginate", "{}")],
    ),
    "a mistyped path": (
        False,
        [fails("cd sorc && make", "cd: no such file or directory: sorc"), passes("cd src && make")],
    ),
    "an edit": (True, [fails(), edit(), passes()]),
    "another way to run it": (True, [fails("pytest"), passes("TZ=UTC pytest")]),
    "another wrapper": (True, [fails("pytest"), passes("uv run pytest")]),
    "the failing file alone": (True, [fails(), edit(), passes("pytest tests/test_store.py")]),
    "a failure of the turn before": (True, [fails(), TURN, edit(), passes()]),
    "an old test beside a new one": (True, [edit("tests/test_new.py"), fails(), edit(), passes()]),
    "an old test that was mended": (False, [fails(), edit("tests/test_store.py"), passes()]),
    "a flake": (False, [fails(), passes()]),
    "a flake shown otherwise": (False, [fails("pytest -q 2>&1 | tail -5"), passes("pytest -x -v")]),
    "an edit that failed": (False, [fails(), edit(status=1), passes()]),
    "a pass without its change": (False, [fails("pytest"), passes("git stash && pytest")]),
    "no pass": (False, [fails(), edit(), fails()]),
    "no failure": (False, [edit(), passes()]),
    "another job": (False, [fails(), edit(), passes("ruff check", "All checks passed!")]),
    "other tests": (False, [fails(), edit(), passes("pytest tests/test_other.py")]),
    "the failure left out": (False, [fails(), passes("pytest -k 'not close'")]),
    "a test named with a dash": (False, [fails(), edit("test/test-a.py"), passes()]),
    "its own test": (False, [edit("tests/test_store.py"), fails(), edit(), passes()]),
    "its own script": (
        False,
        [
            Outcome(Call([Event("write", "repro.py")]), 0),
            fails("python repro.py"),
            edit(),
            passes("python repro.py"),
        ],
    ),
    "the project's script": (True, [fails("python gen.py"), edit(), passes("python gen.py")]),
    "other inline code": (False, [fails("python -c 1/0"), passes("python -c 1")]),
    "a mistyped revision": (False, [fails("git show mian"), passes("git show main")]),
    "a commit that a hook refused": (True, [fails("git commit"), edit(), passes("git commit")]),
    "a failure on purpose": (False, [fails("git stash; pytest"), passes("git stash pop; pytest")]),
    "its own test beside the code": (
        False,
        [
            edit("src/lib.rs", "#[test]\nfn adds_up() {}"),
            fails("cargo test", RUST_FAILED),
            edit("src/lib.rs"),
            passes("cargo test", "test result: ok. 1 passed; 0 failed"),
        ],
    ),
    "a fix of an interrupted turn": (False, [fails(), edit(), passes(), TURN]),
    "a correction": (True, [edit(), Prompt(CORRECTION, [])]),
    "an opening prompt": (False, [Prompt(CORRECTION, []), edit()]),
    "a notification": (False, [edit(), Prompt(CORRECTION, [], from_person=False)]),
}


@pytest.mark.parametrize("name", TURNS)
def test_only_what_could_teach_is_asked_about(project, name):
    session, (expected, moments) = Session(project.root.as_posix(), "one"), TURNS[name]
    for moment in moments:
        observe(session, moment)

    assert bool(answer(session, TurnEnd())) == expected


def test_the_ask_comes_once_with_a_template_that_dd_activates(worker, project):
    worker.fixed_a_test()

    asked = worker.stop().text

    assert "still open" in asked
    assert "Saving nothing is right" in asked
    assert "full answer" in asked
    assert f"{project.root.as_posix()}/.dd/inbox/NAME.json" in asked
    template = json.loads(next(line for line in asked.split("\n") if line.startswith("{")))
    assert worker.stop().text == ""
    filled = template | proposal(triggers=None, evidence=None)
    assert "stored as active" in worker.proposed(filled).text
    assert project.dd_json("list")[0]["evidence"][0]["lines"] == [5, 5]
    assert "Close the handle" in Worker(project).read("src/store.py").text


def test_the_ask_stays_short_whatever_the_turn_held(project):
    session = Session(project.root.as_posix(), "one")
    for number in range(6):
        command = f"make test-{number} " + "WORD=😀 " * 90
        edits = [edit(f"{'長い/' * 90}{each}.py") for each in range(5)]
        for moment in [fails(command, "error: " + "😀" * 400), *edits, passes(command)]:
            observe(session, moment)

    assert 0 < len(answer(session, TurnEnd()).encode("utf-16-le")) <= 3000


def test_background_work_puts_the_ask_off(worker):
    worker.fixed_a_test()

    assert worker.stop(background_tasks=[{"id": "a"}]).text == ""
    worker.prompt("Anything new?")
    assert worker.stop(again=True).text == ""
    assert "src/store.py" in worker.stop().text


def test_a_subagents_fix_is_asked_of_the_main_agent(worker, project):
    helper = Worker(project, worker.session, agent="helper")
    helper.fixed_a_test()
    helper.prompt(CORRECTION)

    assert helper.stop().text == ""
    asked = worker.stop().text
    assert "src/store.py" in asked
    assert "pnpm" not in asked


@pytest.mark.parametrize(
    ("reply", "prompt", "expected"),
    [
        ("I used npm.", "No, use pnpm.", True),
        ("Shall I use npm?", "No, use pnpm.", False),
        ("Done. Anything else?", "You edited the wrong file.", True),
    ],
)
def test_an_answer_to_the_agents_question_is_no_correction(worker, reply, prompt, expected):
    worker.has_read("Makefile")
    worker.stop(last_assistant_message=reply)
    worker.prompt(prompt)

    assert bool(worker.stop().text) == expected


def test_a_correction_that_is_sent_again_is_asked_about_once(project):
    assert played(project, "one", edit(), Prompt(CORRECTION, []))
    assert not played(project, "one", Prompt(CORRECTION, []))


def test_asking_can_be_turned_off(worker, project):
    project.write(".dd/config.json", '{"capture": {"ask": false}}')
    worker.fixed_a_test()

    assert worker.stop().text == ""


def test_an_agent_that_has_saved_its_lesson_is_not_asked(worker):
    worker.fixed_a_test()
    worker.proposed(proposal())

    assert worker.stop().text == ""


def played(project, name, *moments):
    session = Session(project.root.as_posix(), name)
    for moment in (TURN, *moments):
        observe(session, moment)
    return answer(session, TurnEnd())


def triggers_in(asked):
    return json.loads(next(line for line in asked.split("\n") if line.startswith("{")))["triggers"]


def goes_round(project, name):
    failure = fails(f"mise run lint-{name}", UNTRUSTED.format(name))
    return played(project, name, failure, failure, passes("go vet ./...", ""))


def test_an_error_is_asked_about_in_its_third_session_and_never_again(project):
    first, second, third, fourth = [goes_round(project, name) for name in "abcd"]

    assert first == second == fourth == ""
    assert "come in 3 sessions" in third
    assert "What ran next: `go vet ./...`" in third
    assert {"on": ["failure"], "commands": ["mise"], "output": ["are not trusted"]} in triggers_in(
        third
    )


def test_the_count_outlasts_the_sessions_folders(project):
    for name in "ab":
        goes_round(project, name)
    shutil.rmtree(project.root / ".dd/local/sessions")

    assert "come in 3 sessions" in goes_round(project, "c")


@pytest.mark.parametrize(
    "moments",
    [
        [fails("ruff check", UNUSED)],
        [edit(), fails()],
        [fails("bun test | tail -1", "3 fail")],
        [fails("git merge main", "CONFLICT (content): Merge conflict in a.py")],
        [fails("cat docs/a.md", "cat: docs/a.md: No such file or directory")],
    ],
)
def test_slips_and_routine_errors_are_not_asked_about_however_often_they_come(project, moments):
    assert [played(project, name, *moments) for name in "abcd"] == [""] * 4


def test_a_tools_error_suggests_triggers_on_the_tool(project):
    call = Call([Event("tool")], tool="tracker/create_issue")
    failure = Outcome(call, 1, "A team is required to create an issue")

    *_, asked = [played(project, name, failure) for name in "abc"]

    assert [(each["on"], each["tools"]) for each in triggers_in(asked)] == [
        (["failure"], ["tracker/create_issue"]),
        (["tool"], ["tracker/create_issue"]),
    ]


def test_one_error_is_asked_about_once_across_sessions(project):
    moments = TURNS["a step that must come first"][1]

    assert [bool(played(project, name, *moments)) for name in "abcd"] == [True, False, False, False]


def test_a_damaged_or_full_count_does_not_stop_the_asking(project):
    assert played(project, "first", *TURNS["an option that does not exist"][1])
    log = project.root / ".dd/local/errors.jsonl"
    filler = b'{"error":[],"session":{}}\n\xff[\n'
    log.write_bytes(log.read_bytes() + filler * ((512 * 1024 - log.stat().st_size) // len(filler)))

    assert [bool(goes_round(project, name)) for name in "abc"] == [False, False, True]
    assert not played(project, "last", *TURNS["an option that does not exist"][1])


ON_MISE = {"on": ["run"], "commands": ["mise"]}


@pytest.mark.parametrize(
    ("turn", "trigger", "body", "asks"),
    [
        ("a step that must come first", ON_MISE, "Run `mise trust` in a new checkout.", False),
        ("a step that must come first", ON_MISE, "The tasks of mise take no arguments.", True),
        (
            "a step that must come first",
            {"on": ["failure"], "output": ["NOT trusted"]},
            "X.",
            False,
        ),
        ("an edit", {"on": ["edit"], "paths": ["src/**"]}, "A handle that is open hangs.", False),
        ("an edit", {"on": ["edit"], "paths": ["src/**"]}, "Amounts are whole cents.", True),
        ("a correction", ON_MISE, "Use pnpm and not npm.", False),
        ("a correction", ON_MISE, "Amounts are whole cents.", True),
    ],
)
def test_what_a_live_memory_covers_is_not_asked_about(project, turn, trigger, body, asks):
    project.remember("a/b", title="A rule", body=body, triggers=[trigger])

    assert bool(played(project, "one", *TURNS[turn][1])) == asks


def worked_round_mise(worker):
    error = f"Exit code 1\n{UNTRUSTED.format('a')}\nSee the chapter on security."
    given = {"command": "mise run fmt"}
    told = worker.send("PostToolUseFailure", tool_name="Bash", tool_input=given, error=error)
    worker.ran("mise trust && mise run fmt")
    return told.text


def test_the_suggested_triggers_bring_the_lesson_with_the_next_failure(worker, project):
    worked_round_mise(worker)
    triggers = triggers_in(worker.stop().text)
    body = "Run `mise trust` in a new checkout."
    worker.proposed(proposal(topic="tools/mise", body=body, triggers=triggers, evidence=None))
    project.dd("accept", "tools/mise")

    assert body in worked_round_mise(Worker(project))


def test_a_memory_that_came_for_another_line_of_the_error_covers_it(worker, project):
    trigger = {"on": ["failure"], "output": ["chapter on security"]}
    project.remember(body="Run `mise trust` in a new checkout.", triggers=[trigger])

    assert "mise trust" in worked_round_mise(worker)
    assert worker.stop().text == ""
