"""In cases/outputs, a `recorded` case is a real tool's output and a `written` one an imitation.

`status` is the job's own, and so the truth. `hidden` is given where the output alone cannot tell.
"""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deltadictum_capture.outcomes.reading import read_outcome

CASES = [
    case
    for path in sorted((Path(__file__).parent / "cases" / "outputs").glob("*.json"))
    for case in json.loads(path.read_text(encoding="utf-8"))
]
RED = "FAILED tests/a.py::test_b - assert 0\n1 failed, 2 passed in 0.10s\n"
GREEN = "3 passed in 0.10s\n"
CLEAN = "All checks passed!\n"


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case["command"])


def only(command, status=0, lines=()):
    (result,) = read_outcome(command, "/project", status, "".join(lines))
    return result


def cuts(case):
    command, lines = case["command"], case["output"]
    for size in range(1, len(lines) + 1):
        yield f"{command} 2>&1 | head -{size}", "".join(lines[:size]).strip()
        yield f"{command} 2>&1 | tail -n {size}", "".join(lines[-size:]).strip()


@each(CASES)
def test_a_run_is_read_with_and_without_its_status(case):
    command, status, lines = case["command"], case["status"], case["output"]
    truth = "fail" if status else "pass"
    assert only(command, status, lines).result == truth
    for hiding in (" 2>&1 | tail -500", " || true", "; echo done"):
        assert only(command + hiding, 0, lines).result == case.get("hidden", truth)


@each([case for case in CASES if case["status"]])
def test_no_cut_of_a_failing_run_is_a_pass(case):
    assert [cut for cut, text in cuts(case) if only(cut, 0, text).result == "pass"] == []


@each([case for case in CASES if not case["status"]])
def test_no_cut_of_a_passing_run_is_a_failure(case):
    assert [cut for cut, text in cuts(case) if only(cut, 0, text).result == "fail"] == []


@each([case for case in CASES if "failing" in case])
def test_a_failure_names_what_failed(case):
    result = only(case["command"], case["status"], case["output"])
    assert result.failing == case["failing"]
    assert case["summary"] in result.summary


@pytest.mark.parametrize(
    ("job", "kind", "commands"),
    [
        ("pytest", "test", ["uv run pytest -x tests/a.py | tail", "python3 -m pytest"]),
        ("pytest", "test", ["cd api && CI=1 timeout 60 .venv/bin/pytest", "bash -c 'pytest -q'"]),
        ("pytest", "test", ["docker compose run --rm app pytest", "coverage run -m pytest"]),
        ("npm test", "test", ["npm test", "npm run test -- a.js", "yarn test", "pnpm -r test"]),
        (
            "jest",
            "test",
            ["npx jest", "yarn jest a.js", "pnpm exec jest", "node_modules/.bin/jest"],
        ),
        ("make test", "test", ["make test", "make -j 4 -C api clean test V=1"]),
        ("make lint", "lint", ["make lint"]),
        ("make", "build", ["make", "make -j8"]),
        ("mise lint", "lint", ["mise run lint"]),
        ("just test", "test", ["just test", "just test cart"]),
        ("cargo test", "test", ["cargo test total", "cargo +nightly test -p shop"]),
        ("mvn test", "test", ["./mvnw -pl api clean test -Dtest=CartTest", "mvn -q test"]),
        ("gradle test", "test", ["./gradlew :app:test --tests CartTest", "gradle test"]),
        ("rspec", "test", ["bundle exec rspec", "bin/rspec spec/a_spec.rb:3"]),
        ("gen.py", "other", ["python scripts/gen.py", "uv run scripts/gen.py --all"]),
        ("alembic upgrade", "other", ["alembic upgrade head", "uv run alembic upgrade +1"]),
    ],
)
def test_a_job_keeps_its_name_across_invocations(job, kind, commands):
    assert {(only(command).job, only(command).kind) for command in commands} == {(job, kind)}


@pytest.mark.parametrize(
    ("command", "targets"),
    [
        (
            "pytest -x tests/a.py::test_b -k a.b --cov=src tests/c",
            ["tests/a.py::test_b", "tests/c"],
        ),
        ("npm test -- cart.test.js > out.log", ["cart.test.js"]),
        ("ruby -Itest test/a_test.rb", ["test/a_test.rb"]),
        ("ruff check .", []),
    ],
)
def test_targets_are_what_the_command_names(command, targets):
    assert only(command).targets == targets


@pytest.mark.parametrize(
    ("command", "status", "output", "expected"),
    [
        ("pytest | tail -0", 0, "", "unknown"),
        ("set -o pipefail; pytest | tail -0", 0, "", "pass"),
        ("set -euo pipefail\npytest | tail -0", 1, "", "fail"),
        ("set -e; pytest; echo done", 0, "done", "pass"),
        ("pytest &", 0, "", "unknown"),
        ("(pytest) &", 0, "", "unknown"),
        ("! pytest", 0, "", "unknown"),
        ("if pytest; then echo ok; fi", 0, "", "unknown"),
        ("test -f done || pytest", 0, "", "unknown"),
        ("pytest > log 2>&1; echo done", 0, "done", "unknown"),
        ("pytest > log 2>&1; tail log", 0, RED, "fail"),
        ('pytest > log; echo "exit: $?"', 0, "exit: 1\n", "fail"),
        ('pytest > log; echo "exit: $?"', 0, "exit: 0\n", "pass"),
        ("pytest | tail -0; echo $?", 0, "0\n", "unknown"),
        ("pytest | tail -0; echo ${PIPESTATUS[0]}", 0, "1\n", "fail"),
        ("pytest | grep FAILED", 1, "", "unknown"),
        ("tsc | grep cart", 1, "", "unknown"),
        ("go vet ./... 2>/dev/null | tail", 0, "", "unknown"),
        ("go test ./... | grep ok", 0, "ok  \tshop/a\t0.1s\n", "unknown"),
        ("go test ./... | cat", 0, "ok  \tshop/a\t0.1s\n[90 lines truncated]", "unknown"),
        ("pytest", None, "..", "unknown"),
        ("pytest", None, RED, "fail"),
        ("timeout 5 pytest", 124, "..", "unknown"),
        ("make test", 0, RED, "fail"),
        ("make test | tail", 0, CLEAN, "unknown"),
        ("make proto 2>&1 | tail -1", 0, "protoc api.proto", "pass"),
        ("make proto | tail -1", 0, "protoc api.proto", "unknown"),
        ("make -C api 2>&1 | tail -1", 0, "make: Leaving directory 'api'", "unknown"),
        ("pytest", 0, RED + GREEN, "pass"),
        ("pytest a; pytest b", 0, RED + GREEN, "fail"),
        ("cat > t.py <<EOF\nif a: pass\nEOF\npython t.py", 0, "", "pass"),
        ("pytest && git push", 1, GREEN + "error: failed to push", "pass fail"),
        ("ruff check && pytest", 0, "", "pass pass"),
        ("ruff check && pytest", 1, CLEAN + RED, "pass fail"),
        ("ruff check && pytest", 1, "Found 2 errors.\n", "fail unknown"),
        (
            "ruff check && ruff format --check",
            1,
            CLEAN + "1 file would be reformatted",
            "pass fail",
        ),
        ("make lint; make test", 0, "make: *** [lint] Error 1\n" + GREEN, "unknown unknown"),
    ],
)
def test_a_status_counts_only_for_the_job_it_belongs_to(command, status, output, expected):
    results = read_outcome(command, "/project", status, output)
    assert " ".join(result.result for result in results) == expected


@pytest.mark.parametrize(
    ("command", "red", "green"),
    [
        ("npx ava", "4 tests passed\n1 uncaught exception", "4 tests passed"),
        ("npx jasmine", "3 specs, 1 failure", "3 specs, 0 failures"),
        ("ng test", "TOTAL: 1 FAILED, 4 SUCCESS", "TOTAL: 5 SUCCESS"),
        ("npx cypress run", "✖  1 of 2 failed (50%)  00:05", "✔  All specs passed!  00:05"),
        ("gotestsum", "DONE 12 tests, 2 failures in 0.5s", "DONE 12 tests in 0.5s"),
        ("cucumber", "3 scenarios (1 failed, 2 passed)", "3 scenarios (3 passed)"),
        ("dotnet test", "Test run summary: Failed! - A.dll", "Test run summary: Passed! - A.dll"),
        ("phpunit", "FAILURES!", "OK (3 tests, 3 assertions)"),
        (
            "pnpm -r test",
            "a test:  Test Files  2 passed (2)\n ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL  b@1.0.0 test",
            "a test:  Test Files  2 passed (2)",
        ),
    ],
)
def test_the_last_lines_of_other_runners_are_read(command, red, green):
    results = [only(f"{command} 2>&1 | tail -3", 0, output).result for output in (red, green)]
    assert results == ["fail", "pass"]


@pytest.mark.parametrize(
    "command",
    [
        "cat pytest.log",
        "grep FAILED log | tail",
        "echo pytest",
        "pytest --version",
        "which mypy",
        "",
    ],
)
def test_looking_at_a_log_is_no_run(command):
    assert read_outcome(command, "/project", 0, RED) == []


def test_a_huge_output_gives_a_small_result():
    lines = [f"FAILED tests/test_{n}.py::test_a - {'x' * 900}\n" for n in range(5000)]
    result = only("pytest | cat", 0, lines)
    assert (result.result, len(result.failing), len(result.summary)) == ("fail", 20, 300)


PIECES = [
    "pytest",
    "make",
    "ruby",
    "npm",
    "run",
    "|",
    "tail",
    "-n",
    ";",
    "&&",
    "$X",
    "''",
    "echo $?",
]


@given(st.lists(st.sampled_from(PIECES)), st.sampled_from([None, 0, 1]), st.text())
def test_any_command_and_output_can_be_read(words, status, output):
    results = read_outcome(" ".join(words), "/project", status, output)
    assert all(result.result in ("pass", "fail", "unknown") for result in results)
