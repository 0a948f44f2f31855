"""`eval run` when money, limits, the harness or the process itself get in the way."""

import signal
import subprocess
import time
from contextlib import contextmanager

import psutil
import pytest

from tests.support.project import DELTADICTUM
from tests.support.trials import names, option, posix_only

pytestmark = posix_only


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def stuck_in_second_run(lab, tmp_path):
    lab.plan({}, {"hang": True})
    argv = [*DELTADICTUM, *map(str, lab.arguments(repetitions=3))]
    env = lab.project.env | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(argv, cwd=lab.project.root, env=env) as command:
        try:
            wait_until(lambda: len(lab.calls()) == 2)
            yield command
        finally:
            command.kill()


@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_a_killed_trial_stops_spending_and_resumes(lab, tmp_path, how):
    with stuck_in_second_run(lab, tmp_path) as command:
        command.send_signal(getattr(signal, how))
        command.wait(120)
    wait_until(lambda: has_ended(lab.calls()[1]["pid"]))
    [first] = lab.records()

    lab.project.dd("eval", "run", "--resume")

    assert lab.records()[0] == first
    assert names(lab.records()) == ["price none 1", "price none 2", "price none 3"]
    assert len(lab.calls()) == 4


def test_two_commands_do_not_share_a_folder(lab, tmp_path):
    with stuck_in_second_run(lab, tmp_path):
        assert "Another command" in lab.project.dd("eval", "run", "--resume", code=1).stderr


def test_a_row_that_was_cut_short_is_run_again(lab):
    lab.run(repetitions=2)
    rows = lab.project.read("dd-results/rows.jsonl")
    lab.project.write("dd-results/rows.jsonl", rows[:-40])

    assert lab.project.dd_json("eval", "run", "--resume")["done"] == 2
    assert lab.project.dd_json("eval", "run", "--resume")["done"] == 2
    assert len(lab.calls()) == 3


def test_a_trial_is_carried_on_only_when_asked_and_unchanged(lab):
    lab.run()

    assert "pass --resume" in lab.run(code=1).stderr
    assert "effort was medium, not low" in lab.run("--resume", "--effort", "low", code=1).stderr
    lab.task("price", check={"command": "true"})
    assert "tasks changed: price" in lab.run("--resume", code=1).stderr
    assert len(lab.calls()) == 1


def test_a_usage_limit_is_waited_out_however_often_it_comes(lab):
    lab.plan({"limited_for": 1.5}, {"limited_for": 0.9}, {"limited_for": 0.9})

    done = lab.run()

    times = [call["time"] for call in lab.calls()]
    assert times[1] - times[0] >= 1.5
    assert "You've hit your limit - waiting until" in done.stderr
    assert (len(times), len(lab.records())) == (4, 1)


@pytest.mark.parametrize(
    ("session", "error"),
    [
        ({"result": None}, "Segmentation fault"),
        ({"result": {"is_error": True, "result": "API Error: 500"}}, "API Error: 500"),
        ({"no_hooks": True}, "DD's hooks did not run"),
    ],
)
def test_a_harness_error_is_tried_again_and_never_becomes_a_row(lab, session, error):
    lab.plan(session | {"answer": "Spoilt."})

    lab.run(conditions="dd")

    assert [row["answer"] for row in lab.records()] == ["Doubled."]
    [mishap], [log] = lab.records("errors"), lab.project.root.glob("dd-results/errors/*")
    assert error in mishap["error"]
    assert "Spoilt." in log.read_text("utf-8")


def test_a_broken_harness_stops_the_trial_early(lab):
    lab.plan(result=None)

    done = lab.run(repetitions=20, code=1)

    assert "Stopped with 0 of 20 done" in done.stderr
    assert (len(lab.calls()), lab.records()) == (6, [])


def test_a_setup_that_fails_once_costs_one_attempt(lab, tmp_path):
    lab.shop(setup=[f"echo >> {tmp_path}/count; test $(wc -l < {tmp_path}/count) -ne 2"])

    lab.run()

    assert "could not be prepared" in lab.records("errors")[0]["error"]
    assert len(lab.records()) == 1


def test_a_project_that_cannot_be_judged_costs_nothing(lab):
    lab.shop(suite="false")

    assert "fails on an untouched shop" in lab.run(code=1).stderr
    assert lab.calls() == []


def test_running_out_of_turns_is_the_agents_own_failure(lab):
    lab.plan(result={"is_error": True, "subtype": "error_max_turns"})

    lab.run("--max-turns", 7)

    assert (lab.records()[0]["ended"], option(lab.calls()[0], "--max-turns")) == ("max_turns", "7")


BILLING = """ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_PROFILE ANTHROPIC_FEDERATION_RULE_ID
ANTHROPIC_BASE_URL CLAUDE_CODE_USE_BEDROCK CLAUDE_CODE_USE_MANTLE CLAUDE_CODE_USE_ANTHROPIC_AWS
CLAUDE_CODE_USE_NEXT_YEARS_CLOUD"""


def test_a_key_is_billed_only_when_allowed(lab):
    for name in BILLING.split():
        assert f"{name} is set" in lab.run(env={name: "1"}, code=1).stderr

    assert lab.calls() == []
    lab.run("--allow-api-key", env=dict.fromkeys(BILLING.split(), "1"))
    assert len(lab.records()) == 1


def test_only_a_subscription_is_taken_for_one(lab):
    others = [
        {"authMethod": "third_party", "apiProvider": "mantle"},
        {"authMethod": "oauth_token"},
        {"authMethod": "a method yet to come"},
        {"authMethod": None},
    ]
    for signed_in in others:
        lab.plan(signed_in=signed_in)
        assert "shows no subscription" in lab.run(code=1).stderr
        assert lab.calls() == []

    lab.plan(signed_in={"authMethod": "oauth_token"})
    harmless = {"ANTHROPIC_DEFAULT_HAIKU_MODEL": "m", "CLAUDE_CODE_USE_BEDROCK": "0"}
    lab.run(env={"CLAUDE_CODE_OAUTH_TOKEN": "dummy"} | harmless)
    assert len(lab.records()) == 1


def test_a_project_cannot_switch_to_a_provider_that_bills(lab):
    lab.shop(env={"CLAUDE_CODE_USE_VERTEX": "1"})
    assert "CLAUDE_CODE_USE_VERTEX is set" in lab.run("--out", "a", code=1).stderr

    lab.shop()
    settings = '{"env": {"CLAUDE_CODE_USE_MANTLE": "1"}}'
    lab.project.write("suite/projects/shop/files/.claude/settings.json", settings)
    assert "CLAUDE_CODE_USE_MANTLE is set" in lab.run("--out", "b", code=1).stderr
    assert lab.calls() == []


def test_a_session_that_finds_a_key_elsewhere_is_ended(lab):
    lab.plan(key_source="apiKeyHelper", hang=True)

    assert "API key from apiKeyHelper" in lab.run(repetitions=3, code=1).stderr
    assert (len(lab.calls()), lab.records()) == (1, [])
    assert has_ended(lab.calls()[0]["pid"])


@pytest.mark.parametrize("concurrency", [1, 4])
def test_the_cost_ceiling_holds_across_sittings(lab, concurrency):
    def sitting(ceiling, code):
        args = ("--resume", "--max-cost", ceiling, "--concurrency", concurrency)
        return lab.run(*args, repetitions=5, code=code)

    assert "$3.00 of $3.50 is spent" in sitting(3.5, 1).stderr
    sitting(3.5, 1)
    assert len(lab.calls()) == 3
    sitting(5, 0)
    assert len(lab.calls()) == len(lab.records()) == 5


def test_a_session_stopped_by_the_ceiling_is_paid_for_but_not_scored(lab):
    lab.plan({}, {"cost": 4})

    done = lab.run("--max-cost", 3, repetitions=3, code=1)

    assert "$5.00 of $3.00 is spent" in done.stderr
    assert (len(lab.calls()), len(lab.records())) == (2, 1)
    report = lab.project.dd_json("eval", "report")
    assert "1 attempt that a limit or a harness error ended, at a cost of $4" in str(report)
