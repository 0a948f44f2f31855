"""A failed call's error, and the signature that its repeats share."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deltadictum_capture.outcomes.errors import find_error
from deltadictum_capture.outcomes.reading import read_outcome

GRADLE = "* What went wrong:\nTask ':test' failed.\n> {}\n* Try:\nBUILD FAILED in 2s"
MAVEN = "[INFO] BUILD FAILURE\n[ERROR] Failed to execute goal a:b:1 on project api: {} -> [Help 1]"


def error_of(command, output, status=1):
    return find_error(command, status, output, read_outcome(command, "/project", status, output))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Config in ~/a/x.toml is not trusted", "Config in /srv/b/x.toml is not trusted"),
        ("port 5432 refused after 3 tries", "port 15433 refused after 12 tries"),
        ("fatal: 'main' is already checked out", "fatal: 'my old work' is already checked out"),
        ("table user_roles does not exist", "table orderItems does not exist"),
        ("Error: lock is held by 4f2a9c", "\x1b[31merror:\x1b[0m  lock is held by 77b1e0\r\n"),
        ("bash: line 1: jq: command not found", "sh: 3: jq: command not found"),
        ("Starting\nerror: the token has expired", "error: the token has expired\nSee the log"),
    ],
)
def test_paths_names_and_numbers_are_no_part_of_a_signature(one, other):
    assert error_of("deploy web", one).signature == error_of("deploy api", other).signature


@pytest.mark.parametrize(
    ("command", "one", "other"),
    [
        ("gh pr diff", "unknown flag: --stat", "unknown flag: --files"),
        ("make", "zsh: command not found: jq", "zsh: command not found: yq"),
        ("deploy", "error: the token has expired", "error: the region is not allowed"),
        ("gradle test", GRADLE.format("SDK location not found"), GRADLE.format("Java is too old")),
        ("make", "error: DB_URL is required", "error: LOG_LEVEL is required"),
        ("go test", "--- FAIL: TestOpen (0.1s)\nFAIL", "--- FAIL: TestShut (0.1s)\nFAIL"),
    ],
)
def test_different_errors_have_different_signatures(command, one, other):
    assert error_of(command, one).signature != error_of(command, other).signature


@pytest.mark.parametrize(
    ("command", "output", "about", "job"),
    [
        ("make fmt && make lint", "a/b.go:3:9: unused variable", "code", "make lint"),
        ("pytest", "FAILED t.py::test_a - assert 1 == 2\n1 failed in 1s", "test", "pytest"),
        ("pytest", "FAILED t.py::test_a - Connection refused\n1 failed in 1s", "setup", "pytest"),
        ("./gradlew test", GRADLE.format("Unsupported class file version"), "setup", "gradle test"),
        ("./gradlew test", GRADLE.format("There were failing tests."), "test", "gradle test"),
        ("./gradlew test", "bash: ./gradlew: No such file or directory", "setup", "gradle test"),
        ("mvn test", MAVEN.format("Could not resolve dependencies"), "setup", "mvn test"),
        ("mvn test", MAVEN.format("There are test failures."), "test", "mvn test"),
        ("mvn test", "[ERROR] /p/A.java:[3,5] cannot find symbol", "code", "mvn test"),
        ("cargo test", "error: could not find `Cargo.toml` in `/p`", "setup", "cargo test"),
        ("bun test", "error: Missing DB_URL\n(fail) reads\n1 fail", "setup", "npm test"),
        ("git add a/[id].ts && git commit", "zsh: no matches found: a/[id].ts", "setup", "git add"),
        ("git commit && git log -1", "error: gpg failed to sign", "setup", "git commit"),
        ("git branch -d a", "error: the branch 'a' is not fully merged", "routine", "git branch"),
        ("git add . && git commit", "hook: scan: command not found", "setup", "git commit"),
        ("rg total", "zsh: command not found: rg", "setup", ""),
        ("git push", " ! [rejected] a -> a (fetch first)\nerror: failed", "routine", "git push"),
        ("cat tasks/lint", "cat: tasks/lint: Is a directory", "routine", ""),
        ("gh pr view", "Post to the API: EOF", "routine", "gh pr view"),
        ("ls docs/x", "ls: docs/x: No such file or directory", "routine", ""),
        ("deploy", "open /etc/deploy.conf: no such file or directory", "setup", "deploy"),
    ],
)
def test_an_error_says_what_it_is_about(command, output, about, job):
    error = error_of(command, output)

    assert (error.about, error.job) == (about, job)


@pytest.mark.parametrize(
    ("command", "output", "status"),
    [
        ("make", "error: nothing", 0),
        ("make", "error: interrupted", 130),
        ("grep x a.txt", "", 1),
        ("bun test 2>&1 | tail", "(pass) refuses an unknown flag\n 1 pass\n 0 fail", 0),
        ("cat notes.txt | head", "zsh: command not found: jq", 0),
        ("git show HEAD:a.md | grep unknown", "It says unknown flag: --x", 0),
    ],
)
def test_a_call_that_did_not_fail_has_no_error(command, output, status):
    assert error_of(command, output, status) is None


@given(st.text() | st.text("error: not found'\"`(/1 *\n"))
def test_any_output_can_be_read_and_holds_its_phrase(output):
    error = error_of("make test", output)

    assert error is None or error.phrase in " ".join(error.line.split())
