"""Finding a fix: a failure, then an edit or a changed invocation, then the same job passing."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from deltadictum_capture.asking.history import changes_in
from deltadictum_core.api.events import Event
from deltadictum_core.api.footprint import texts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from deltadictum_core.api.footprint import Row

_TEST_FILE = re.compile(
    r"(^|/)(test_[^/]*|tests?\.\w+|[^/]*([_.-](test|spec)s?|Tests?|Spec|IT)\.\w+)$"
    r"|(^|/)(__tests__/.*|tests?/[^/]*\.(rs|[cm]?[jt]sx?))$"
)
_FILE_NAME = re.compile(r"[\w-]\.(py|[cm]?[jt]sx?|go|rs|java|kt|cs|rb)\b")
# What changes how a run is shown or where it stops, and not whether it can pass.
_PRESENTATION = re.compile(
    r"(?<!\|)\|(?!\|)[^;&\n]*|[\d&]?>>?\s*&?[^\s;&]+|\btime(out \d+\w?)?\s|\bset -\w*o pipefail"
    r"|\b(echo|cat|tail|head|grep)\b[^;&\n]*"
    r"|(?<!\S)(-[qvxs]+|-r[a-zA-Z]|--(quiet|verbose|silent|no-header|no-color|lf|nocapture)"
    r"|--(tb|color|reporter|maxfail|durations)[= ]\S+|--)(?!\S)"
)
_SELECTOR = re.compile(r"(?<!\S)(?:-k|-t|-g|-run|--grep|--filter|--deselect|--ignore)[= ](\S+)")
# Code given in the command is another job each time, and git fails mostly at a mistyped name.
_NO_LESSON = re.compile(r"python[\d.]*|node|ruby|perl|git(?! (commit|push)$).*")
# The agent took its change away to see the test fail, or had made none.
_MEANT_TO_FAIL = re.compile(
    r"\bgit stash\b(?! (pop|apply))|\b(nothing|no changes) (added )?to commit"
)


class Fix(NamedTuple):
    """`at` is the place of `passed` among the rows. No `paths` means a changed invocation."""

    at: int
    failed: "Row"
    passed: "Row"
    paths: list[str]


def find_fixes(rows: "list[Row]") -> Iterator[Fix]:
    failures: dict[str, list[int]] = {}
    last_pass: dict[str, int] = {}
    for at, row in enumerate(rows):
        job, result = str(row.get("job")), row["type"] == "outcome" and row.get("result")
        if result == "fail" and _can_teach(row):
            failures[job] = [*failures.get(job, [])[-9:], at]
        elif result == "pass":
            ended = [start for start in failures.get(job, []) if _reruns(rows[start], row)]
            failures[job] = [start for start in failures.get(job, []) if start not in ended]
            if fix := _fix(rows, ended, at, last_pass.get(job, 0)):
                yield fix
            last_pass[job] = last_pass.get(job, 0) if failures[job] else at


def _can_teach(failed: "Row") -> bool:
    said = f"{failed.get('command')}\n{failed.get('summary')}"
    return not (_NO_LESSON.fullmatch(str(failed.get("job"))) or _MEANT_TO_FAIL.search(said))


def _fix(rows: "list[Row]", failures: list[int], at: int, since: int) -> Fix | None:
    """Failing runs with nothing changed between the last of them and the pass are a flake."""
    if not failures or not (
        changes_in(rows[failures[-1] : at])
        or _invocation(rows[failures[-1]]) != _invocation(rows[at])
    ):
        return None
    for start in failures:
        if not _is_own_test(rows[start], changes_in(rows[_recently(rows, since, start) : start])):
            paths = list(dict.fromkeys(event.path for event in changes_in(rows[start:at])))
            return Fix(at, rows[start], rows[at], paths)
    return None


def _recently(rows: "list[Row]", since: int, start: int) -> int:
    """A test counts as just written in its turn and the next, until its job has passed."""
    turns = [at for at in range(since, start) if rows[at]["type"] == "turn"]
    return turns[-2] if len(turns) > 1 else since


def _reruns(failed: "Row", passed: "Row") -> bool:
    """Whether the passing run took in what had failed."""
    before, after = texts(failed.get("targets")), texts(passed.get("targets"))
    blamed = texts(failed.get("failing"))
    chosen = set(_selectors(passed)) - set(_selectors(failed))
    if chosen and not any(name.strip("'\"^$") in " ".join(blamed) for name in chosen):
        return False
    if not after or set(before or [""]) <= set(after):
        return True
    scopes = [target.removeprefix("./").removesuffix("...").rstrip("/") for target in after]
    return any(scope in name or name in scope for scope in scopes for name in blamed + before)


def _selectors(outcome: "Row") -> list[str]:
    return _SELECTOR.findall(str(outcome.get("command")))


def _invocation(outcome: "Row") -> set[str]:
    """The words that bear on how the job runs. Choosing other tests is not among them."""
    command = _SELECTOR.sub(" ", _PRESENTATION.sub(" ", str(outcome.get("command"))))
    words = set(re.split(r"[\s;&|()]+", command.replace("'", "").replace('"', "")))
    return words - {"", "cd", "true", *texts(outcome.get("targets"))} - _folders(command)


def _folders(command: str) -> set[str]:
    """Going to an absolute folder is a habit, and most often to where the agent already is."""
    return set(re.findall(r"\bcd (/[^\s;&]*)", command))


def _is_own_test(failed: "Row", changes: list[Event]) -> bool:
    """Whether all that failed is a test or a script which the agent had just written."""
    if failed.get("job") in [e.path.rpartition("/")[2] for e in changes if e.kind == "write"]:
        return True
    if failed.get("kind") != "test":
        return False
    tests = [event.path for event in changes if _TEST_FILE.search(event.path)]
    names = {name for event in changes for name in event.text.split("\n")}
    blamed = texts(failed.get("failing"))
    named = [name for name in blamed + texts(failed.get("targets")) if _FILE_NAME.search(name)]
    if placed := [name for name in named if name in blamed] or named:
        files = [path.rpartition("/")[2] for path in tests]
        if all(any(file in name for file in files) for name in placed):
            return True
    elif tests:
        return True  # Nothing says which tests failed, and an ask in vain costs more.
    # In some languages a test lives in the source file.
    last_names = [re.split(r"::|\.|/", name)[-1] for name in blamed if name not in named]
    return bool(last_names) and set(last_names) <= names
