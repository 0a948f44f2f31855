"""When DD asks for a lesson, and what it says."""

import json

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
TURNS = {
    "an edit": (True, [fails(), edit(), passes()]),
    "another way to run it": (True, [fails("pytest"), passes("TZ=UTC pytest")]),
    "another wrapper": (True, [fails("pytest"), passes("uv run pytest")]),
    "the failing file alone": (True, [fails(), edit(), passes("pytest tests/test_store.py")]),
    "a failure of the turn before": (True, [fails(), TURN, edit(), passes()]),
    "an old test beside a new one": (True, [edit("tests/test_new.py"), fails(), edit(), passes()]),
    "an old test that was mended": (True, [fails(), edit("tests/test_store.py"), passes()]),
    "a flake": (False, [fails(), passes()]),
    "a flake shown otherwise": (False, [fails("pytest -q 2>&1 | tail -5"), passes("pytest -x -v")]),
    "an edit that failed": (False, [fails(), edit(status=1), passes()]),
    "no pass": (False, [fails(), edit(), fails()]),
    "no failure": (False, [edit(), passes()]),
    "another job": (False, [fails(), edit(), passes("ruff check", "All checks passed!")]),
    "other tests": (False, [fails(), edit(), passes("pytest tests/test_other.py")]),
    "the failure left out": (False, [fails(), passes("pytest -k 'not close'")]),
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
def test_only_a_fix_or_a_correction_is_asked_about(project, name):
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


def test_asking_can_be_turned_off(worker, project):
    project.write(".dd/config.json", '{"capture": {"ask": false}}')
    worker.fixed_a_test()

    assert worker.stop().text == ""


def test_an_agent_that_has_saved_its_lesson_is_not_asked(worker):
    worker.fixed_a_test()
    worker.proposed(proposal())

    assert worker.stop().text == ""
