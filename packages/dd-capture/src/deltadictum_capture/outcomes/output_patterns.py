"""What each family of tools prints. See `output` for the patterns.

A family has three lists: lines that give its verdict as a failure; lines that detail a failure,
the most telling first, which a passing run may print too; and lines that report a pass.
"""

_PLACED_ERROR = "*:1:1: error*|*:1: error*|*:1:1: fatal error*"

FAMILIES = {
    "pytest": (
        "1 failed* in *.*s*|=* 1 failed* in *.*s*|1 error* in *.*s*|=* 1 error* in *.*s*"
        "|*passed*, 1 error* in *.*s*|*ed, 1 error* in *.*s*|!* Interrupted: *"
        "|FAIL Required test coverage*"
        "|!* KeyboardInterrupt !*|=* FAILURES =*|=* ERRORS =*",
        "FAILED *.py* - *|ERROR *.py* - *|E *Error*|FAILED *.py*|ERROR *.py*|E *"
        "|*.py::* FAILED*|*.py::* ERROR [*|*.py::* ERROR|INTERNALERROR>*"
        "|ERROR: file or directory not found*|ERROR: not found*|ERROR: usage:*"
        "|ImportError while loading conftest*|no tests ran in *|=* no tests ran in *",
        "1 passed* in *.*s*|=* 1 passed* in *.*s*",
    ),
    "unittest": ("FAILED (*=1*)", "FAIL: * (*|ERROR: * (*|NO TESTS RAN", "OK|OK (*=1*)"),
    "ruff": (
        "Found 1 error.|Found 1 errors.|Found 1 error* fixed, 1 remaining).",
        "*.py:1:1: *|--> *.py:1:1|ruff failed",
        "All checks passed!|Found 1 error* fixed, 0 remaining).",
    ),
    "ruff format": (
        "1 file* would be reformatted*",
        "error: Failed to parse *|Would reformat: *|--> *.py:1:1|ruff failed",
        "1 file* already formatted|1 file* left unchanged|1 file* reformatted",
    ),
    "mypy": ("Found 1 error* in 1 file*", "*.py*: error: *", "Success: no issues found*"),
    "pyright": ("1 error*, * warning*, * *", "*:1:1 - error: *", "0 errors, * warning*, * *"),
    "flake8": ("", "*.py:1:1: *|*.py:1:1 *", ""),
    "pylint": ("", "*.py:1:*: *1: *|Your code has been rated at *.*/1", "* rated at full marks*"),
    "black": (
        "1 file* would be reformatted*|*1 file* fail* to reformat*",
        "would reformat *|error: cannot format *|ERROR: * Imports are incorrectly sorted*",
        "1 file* would be left unchanged.|1 file* left unchanged.|1 file* reformatted.",
    ),
    "jest": (
        "Tests: 1 failed*|Test Suites: 1 failed*|Jest: *threshold*not met*",
        "● * › *|● Test suite failed to run|FAIL *|✕ *|No tests found, exiting with code 1",
        "Test Suites: 1 passed, 1 total|Test Suites: 1 skipped, 1 passed, *",
    ),
    "vitest": (
        "Tests 1 failed*|Test Files 1 failed*|Errors 1 error*|ERROR: Coverage for *",
        "FAIL *|× *|⎯* Failed *|⎯* Unhandled *|No test files found, exiting with code 1",
        "Test Files 1 passed*",
    ),
    "mocha": ("1 failing", "AssertionError*|Exception during run*", "1 passing (*"),
    "playwright": ("1 failed", "1) * › *|✘ *", "1 passed (*"),
    "node": (
        "# fail 1|ℹ fail 1|# cancelled 1|ℹ cancelled 1|✖ failing tests:|1 fail",
        "not ok 1 *|✖ * (*ms)|(fail) *",
        "# fail 0|ℹ fail 0|0 fail",
    ),
    "tsc": (
        "Found 1 error* in *|Found 1 error.|Found 1 errors.",
        "*error TS1:*",
        "*Found 0 errors*",
    ),
    "eslint": (
        "✖ 1 problem* (1 error*|ESLint found too many warnings*",
        "1:1 error *|Oops! Something went wrong*",
        "✖ 1 problem* (0 errors*",
    ),
    "prettier": ("[warn] Code style issues *", "[error] *|[warn] *.*", "All matched files use *"),
    "bundler": (
        "error during build:|Failed to compile.|* compiled with 1 error*",
        "✘ [ERROR] *|ERROR in *",
        "✓ built in *|* compiled successfully*",
    ),
    "go": (
        '--- FAIL: *|FAIL|FAIL * *s|FAIL * [*failed]|1 issues:|{*"Action":"fail"*',
        "*.go:1:1: *|panic: *|go: *not*",
        "ok * *s*|ok * (cached)*|0 issues.",
    ),
    "cargo": (
        "test result: FAILED*|error: could not compile *|error: test failed*|error: aborting due*"
        "|error: 1 target* failed*|error: doctest failed*|error: test run failed",
        "error[E1]*|test * ... FAILED|* --- FAILED|error: *|thread '*panicked at *"
        "|Diff in *|FAIL [*",
        "test result: ok. 1 passed*|Finished *target(s) in *|Summary [* 1 passed, * skipped",
    ),
    "maven": (
        "*BUILD FAILURE|[ERROR] Tests run: *|[ERROR] Failed to execute goal*|[ERROR] COMPILATION*"
        "|Tests run: 1, Failures: 1*|Tests run: 1, Failures: 0, Errors: 1*",
        "[ERROR] *.java:[*|[ERROR] *:1 *|[ERROR] *",
        "[INFO] BUILD SUCCESS",
    ),
    "gradle": (
        "BUILD FAILED*|FAILURE: Build *|1 test* completed, 1 failed*|> Task * FAILED",
        f"* > * FAILED|e: *|{_PLACED_ERROR}",
        "BUILD SUCCESSFUL*",
    ),
    "compiler": ("1 error|1 errors|1 error* generated.", f"{_PLACED_ERROR}|*: error: *", ""),
    "dotnet": (
        "Failed! - Failed: *|Build FAILED.|1 Error(s)|Test Run Failed.|Test Run Aborted."
        "|Build failed with *|Test summary: *failed: 1*|Test run summary: Failed!*",
        "*: error *1:*|Failed * [*s]|* [FAIL]",
        "Passed! - Failed: 0*|Build succeeded*|0 Error(s)|Test Run Successful."
        "|Test summary: *failed: 0*|Test run summary: Passed!*",
    ),
    "rspec": (
        "1 example*, 1 failure*|* example*, 1 error* occurred outside of examples",
        "rspec ./* # *|Failure/Error:*|An error occurred while loading *",
        "1 example*, 0 failures*",
    ),
    "minitest": (
        "1 *, * assertions, 1 failures*|1 *, * assertions, * failures, 1 errors*",
        "*#test_* [*]:|*#test_*:|Failure:|Error:",
        "1 *, * assertions, 0 failures, 0 errors*",
    ),
    "rubocop": (
        "1 file* inspected, 1 offense* detected|1 file* inspected, 1 offense* autocorrectable",
        "*.rb:1:1: *",
        "1 file* inspected, no offenses detected",
    ),
    "ava": (
        "1 test failed|1 tests failed|1 hook* failed|1 uncaught exception*|1 unhandled rejection*",
        "✘ *",
        "1 test passed|1 tests passed",
    ),
    "jasmine": ("1 spec*, 1 failure*|*Suite error: *", "", "1 spec*, 0 failures*"),
    "karma": ("TOTAL: 1 FAILED*|*Executed 1 of 1 (1 FAILED)*", "", "TOTAL: 1 SUCCESS"),
    "cypress": ("✖ 1 of 1 failed *", "", "✔ All specs passed!*"),
    "gotestsum": ("DONE * tests*, 1 failure*|DONE * tests*, 1 error*", "", "DONE 1 tests in *"),
    "cucumber": ("1 scenario* (1 failed*", "", "1 scenario (1 passed)|1 scenarios (1 passed)"),
    "ctest": ("*% tests passed, 1 tests failed *", "", "1% tests passed, 0 tests failed *"),
    "phpunit": ("FAILURES!|ERRORS!", "", "OK (1 test*)"),
}

# A task runner's own word that the task failed.
RUNNER_FAILED = (
    "make*: * Error 1|make*: * Stop.|error: Recipe * failed*|error: recipe * failed*"
    "|*ERROR task failed*|task: Failed to run task*|npm error *|npm ERR! *|*ELIFECYCLE*"
    "|error Command failed with exit code*|error: script * exited with code*|rake aborted!"
    "|evaluation failed :(*|nox > Session * failed*|*...Failed|*ERROR run failed*"
    "|*ERR_PNPM_*|Exit status 1|NX Running target* failed|*Lifecycle script * failed*"
)
RUNNER_PASSED = "congratulations :)*|nox > Session * was successful*|*...Passed"

# Trouble that any program may print, the most telling first.
CRASHES = (
    "*Error: *|*Error [*]: *|*Exception: *|*: command not found|*: not found|*: No module named *"
    "|error: *|fatal: *|ERROR: *|* (*Error)|* (Errno::*)"
    "|Traceback (most recent call last):|Segmentation fault*"
    "|Killed|*: No such file or directory|*: Permission denied"
)

# A run of tests passes only by these, and not because something was built or linted on the way.
TESTERS = (
    " pytest unittest jest vitest mocha playwright node go cargo maven gradle dotnet rspec"
    " minitest ava jasmine karma cypress gotestsum cucumber ctest phpunit "
)
ONLY_BUILT = "Finished *|Build succeeded*|0 Error(s)|0 issues."
# These go on after trouble in one file, and may end as though all were well.
FORGIVING = ("", "dotnet", "ruff format", "black")
# These report one part of a run, and may come last although an earlier part failed.
ONE_OF_MANY = "Passed! - *|*...Passed|1 passed (*"
# These print nothing when all is well.
SILENT = " tsc vue-tsc eslint flake8 pyflakes javac gcc g++ cc clang rustc go-vet go-build "
# These end with one verdict for the whole run, so that no cut can leave a false pass.
ONE_VERDICT = " pytest mypy pyright maven gradle rspec minitest rubocop "


# What a shell or a program says when the work could not begin. These are plain phrases.
NOT_STARTED = (
    "command not found|is not recognized as|unknown flag|unknown option|unknown shorthand flag"
    "|unrecognized option|unrecognized argument|invalid option|illegal option|unexpected argument"
    "|no such option|flag provided but not defined|not trusted|accepts at most"
    "|missing script|script not found|externally-managed-environment"
)
# zsh refuses a whole line in which a glob fits nothing.
UNQUOTED_GLOB = "no matches found: "
PASSING_TESTS = ("(pass)", "✓", "✔", "ok ", "PASS", "--- PASS", "=== RUN")


def refusal_to_start(lines: list[str]) -> str:
    """The line with a phrase of `NOT_STARTED`, if it is one of the first two."""
    phrases = NOT_STARTED.split("|")
    # A diff, a line of code or a test's name may quote such a phrase.
    quoting = ("+", "-", *PASSING_TESTS)
    first = [line for line in lines[:2] if not line.startswith(quoting) and line[-1:] not in "{;"]
    return next((line for line in first if any(each in line.lower() for each in phrases)), "")
