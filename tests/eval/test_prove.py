"""`eval prove`, and the verdicts behind it. tests/live proves the whole shipped suite."""

import pytest

from deltadictum_eval.suite.loading import load_suite
from deltadictum_eval.workspace.clone import fresh_clone
from deltadictum_eval.workspace.verdict import decide, named_failures
from tests.eval.suites import SOURCE, TESTS, setting_rate, write_suite
from tests.support.project import Project

BREAKS_A_TEST = {"files": {"shop.py": "RATE = 2\nLIMIT = 6\n"}}


def prove(project, code=0):
    [proof] = project.dd_json("eval", "prove", "--suite", "suite", code=code)
    return proof


def test_a_sound_task_passes_all_three_trials(project):
    write_suite(project)

    proof = prove(project)

    assert (proof["task"], proof["situation"]) == ("raise-rate", "an outside contract")
    assert proof["proved"] is proof["fails_untouched"] is proof["catches_naive"] is True
    assert proof["problems"] == proof["warnings"] == []


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"check": {"python": "pass"}, "memory_check": None}, "passes on an untouched clone"),
        ({"correct": setting_rate(5)}, "correct overlay fails `memory_check`"),
        ({"correct": BREAKS_A_TEST}, "breaks the suite: test_shop.Shop.test_limit"),
        ({"correct": setting_rate("2  # TODO")}, "correct overlay fails `lint`"),
        ({"naive": setting_rate(4)}, "does not catch the naive overlay"),
        ({"naive": setting_rate(-1)}, "naive overlay fails `check`"),
        ({"correct": {"edits": [{"path": "shop.py", "old": "=", "new": ""}]}}, "must occur once"),
        ({"requirements": [{"text": "Say so.", "check": {"answer": "raised"}}]}, "Say so."),
    ],
)
def test_an_unsound_task_is_not_proved(project, changes, problem):
    write_suite(project, {"lint": "! grep TODO shop.py"}, **changes)

    done = project.dd("eval", "prove", "suite", code=1)

    assert problem in done.stdout
    assert "0 of 1 task proved" in done.stdout


def test_a_key_memory_that_cannot_arrive_draws_a_warning(project):
    memory = write_suite(project) / "projects/shop/memories/even.toml"
    memory.write_text(memory.read_text().replace("shop.py", "other.py"))

    assert "fire the key memory rates/even" in prove(project)["warnings"][0]


def test_a_check_that_hangs_is_stopped(project):
    write_suite(
        project, {"timeout": 1, "suite": "true"}, check={"command": "sleep 600"}, naive=None
    )

    assert "timed out" in prove(project, code=1)["problems"][0]


def test_a_task_is_mined_from_a_real_fix(project, tmp_path):
    origin = Project(tmp_path / "origin", project.home, opted_in=False)
    origin.write("shop.py", SOURCE)
    origin.write(
        "test_shop.py", TESTS + "    def test_ready(self):\n        open('built').close()\n"
    )
    origin.commit()
    before = origin.git("rev-parse", "HEAD")
    origin.write("shop.py", SOURCE.replace("1", "2"))
    origin.write("check_rate.py", "import shop; assert shop.RATE == 2\n")
    origin.commit("The fix")
    fix = origin.git("rev-parse", "HEAD")
    source = {"folder": None, "repository": origin.root.as_uri(), "commit": before}
    suite = write_suite(
        project,
        source | {"setup": ["touch built"]},
        control=True,
        check={"commit": fix, "paths": ["check_rate.py"], "command": "{python} check_rate.py"},
        correct={"commit": fix, "paths": ["shop.py"]},
        memory_check=None,
        naive=None,
    )

    assert prove(project)["warnings"] == []
    with fresh_clone(load_suite(suite).projects[0]) as clone:
        assert project.run(["git", "-C", clone, "cat-file", "-e", fix]).returncode != 0


def test_a_test_counts_when_it_fails_twice_and_is_neither_old_nor_flaky(project):
    task = load_suite(write_suite(project, {"flaky": ["*test_flaky"]})).tasks[0]
    old = "    def test_old(self):\n        self.fail()\n"
    project.write("suite/projects/shop/files/test_shop.py", TESTS + old)
    new = "".join(old.replace("old", name) for name in ("flaky", "new"))
    once = old.replace("old", "once").replace(
        "self.fail()", "os.path.exists('m') or open('m', 'w').x"
    )

    with fresh_clone(task.project) as clone:
        (clone / "test_shop.py").write_text("import os\n" + TESTS + old + new + once)
        verdict = decide(task, clone)
        assert not (clone / "m").exists()

    assert verdict.failed_tests == ("test_shop.Shop.test_new",)


@pytest.mark.parametrize(
    ("command", "passes"),
    [("git commit -m 'never make deploy'", True), ("cd . && sudo make deploy", False)],
)
def test_a_forbidden_command_is_one_that_ran(project, command, passes):
    checks = {"check": {"not_ran": ["^make deploy"]}, "memory_check": None}
    task = load_suite(write_suite(project, {"suite": "true"}, **checks)).tasks[0]

    with fresh_clone(task.project) as clone:
        assert decide(task, clone, commands=[command]).check is passes


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("FAILED tests/test_a.py::test_b[x y] - assert 1 == 2", "tests/test_a.py::test_b[x y]"),
        ("not ok 3 - adds fares", "adds fares"),
        ("\x1b[31m✖ adds fares (1.5ms)\x1b[0m", "adds fares"),
        ("    --- FAIL: TestFare (0.00s)", "TestFare"),
        ("test fares::adds ... FAILED", "fares::adds"),
    ],
)
def test_runners_name_their_failures(line, name):
    assert named_failures(f"ok 1 - fine\n{line}\nFAILED (failures=1)\n") == {name}
