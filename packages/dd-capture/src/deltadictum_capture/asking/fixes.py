"""Finding the fixes of a session that could teach something.

Most fixes cannot. The agent makes a slip, a tool says where it is, and the agent mends it. What is
left is one of three things: another way to run the same job, a fix for a failure that the agent
did not cause, or a fix that took several tries.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from deltadictum_capture.asking.history import PastCall
from deltadictum_capture.outcomes.errors import CODE, ROUTINE, SETUP, TEST
from deltadictum_capture.outcomes.output_patterns import UNQUOTED_GLOB, refusal_to_start
from deltadictum_core.api.events import Event
from deltadictum_core.api.footprint import texts

SEVERAL_TRIES = 3
# After this many calls, the same job is run for some other reason.
_WORKAROUND_CALLS, _FIX_CALLS = 8, 200
_RECENT_TURNS, _MOST_CHANGED_WORDS = 3, 8
_TEST_FILE = re.compile(
    r"(^|/)(test[_-][^/]*|tests?\.\w+|[^/]*([_.-](test|spec)s?|Tests?|Spec|IT)\.\w+)$"
    r"|(^|/)(__tests__/.*|tests?/[^/]*\.(rs|[cm]?[jt]sx?))$"
)
_FILE_NAME = re.compile(r"[\w-]\.(py|[cm]?[jt]sx?|go|rs|java|kt|cs|rb)\b")
# What changes how a run is shown or where it stops, and not whether it can pass.
_PRESENTATION = re.compile(
    r"(?<!\|)\|(?!\|)[^;&\n]*|[\d&]?>>?\s*&?[^\s;&]+|\btime(out \d+\w?)?\s|\bset -\w*o pipefail"
    r"|\b(echo|cat|tail|head|grep)\b[^;&\n]*|\bcd /[^\s;&]*"
    r"|(?<!\S)(-[qvxs]+|-r[a-zA-Z]|--(quiet|verbose|silent|no-header|no-color|lf|nocapture)"
    r"|--?(tb|color|reporter|maxfail|durations|count)[= ]\S+|--)(?!\S)"
)
_SELECTOR = re.compile(r"(?<!\S)(?:-k|-t|-g|-run|--grep|--filter|--deselect|--ignore)[= ](\S+)")
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
# Code given in the command is another job each time, and git fails mostly at a mistyped name.
_NO_LESSON = re.compile(r"python[\d.]*|node|ruby|perl|git(?! (commit|push|add)$).*")
# The agent put its change aside, to see what the tests do without it.
_STASHES = re.compile(r"\bgit stash\b(?! (pop|apply))")
_MENDING = {"--fix", "--write", "-w", "--unsafe", "--apply", "--autocorrect", "format"}
# A job that prepares for others.
SETS_UP = re.compile(
    r" (trust|allow|install|ci|sync|mod|tidy|login|refresh|init|setup|up|start|use|restore|build"
    r"|generate|codegen|migrate|submodule|read-tree)\b"
)


class Fix(NamedTuple):
    """`paths` are the files that were changed; with none, the job was run in another way.

    `setup` is a command that had to come first, and `tries` counts the attempts at a fix.
    """

    failed: PastCall
    passed: PastCall
    paths: list[str]
    tries: int = 1
    setup: str = ""


def find_fixes(calls: list[PastCall]) -> Iterator[Fix]:
    explained: set[tuple[int, str]] = set()
    for at, call in enumerate(calls):
        if not call.job or not _can_teach(call):
            continue
        fix = _workaround(calls, at) or _fix_by_edits(calls, at)
        if fix and (key := (fix.passed.at, call.job)) not in explained:
            explained.add(key)
            yield fix


def is_slip(calls: list[PastCall], at: int) -> bool:
    """Whether the agent's own recent edit probably caused the failure of `calls[at]`."""
    failed, changes = calls[at], _recent_changes(calls, at)
    blamed = texts(failed.error.get("blamed"))
    if _is_own_script(failed, changes):
        return True
    if failed.about == SETUP:
        return False
    sources = [e for e in changes if not _TEST_FILE.search(e.path) and not e.path.endswith(".md")]
    if sources or failed.about == CODE:
        return bool(sources) or _blames(blamed, [event.path for event in changes])
    return _is_own_test(failed, changes)


def _can_teach(failed: PastCall) -> bool:
    # A line that changes the code and then tests it is an experiment.
    is_a_trial = _STASHES.search(failed.command) or (failed.changes and failed.about != SETUP)
    is_a_trial = is_a_trial or any(it.startswith("/tmp/") for it in _targets(failed, failed.job))
    return not (failed.about == ROUTINE or is_a_trial or _NO_LESSON.fullmatch(failed.job))


def _workaround(calls: list[PastCall], at: int) -> Fix | None:
    """The job working with no file changed, because it was run or prepared in another way."""
    failed, setup = calls[at], ""
    for call in calls[at + 1 : at + 1 + _WORKAROUND_CALLS]:
        if call.changes or call.turn != failed.turn or _STASHES.search(call.command):
            return None
        if failed.job not in call.outcomes:
            setup = call.command if _sets_up(call, failed) else setup
        elif _gets_past(call, failed):
            if _is_changed(failed, call):
                return Fix(failed, call, [])
            return Fix(failed, call, [], setup=setup) if setup else None
    return None


def _sets_up(call: PastCall, failed: PastCall) -> bool:
    prepares = any(SETS_UP.search(job) for job in call.outcomes) and not call.error
    return prepares and failed.about != CODE


def _gets_past(call: PastCall, failed: PastCall) -> bool:
    """A tool that could not start has got past that once it runs, even if it finds faults."""
    if failed.about == SETUP and not failed.error.get("blamed"):
        return call.about in ("", CODE, TEST) and (bool(call.about) or not call.status)
    return _passes(call, failed)


def _is_changed(failed: PastCall, passed: PastCall) -> bool:
    """Whether the two commands differ in how they run one job, and not in what they ask for."""
    before, after = _invocation(failed), _invocation(passed)
    if failed.about != SETUP:
        # A script or a formatter that ran first has changed the files, unseen.
        others = passed.outcomes.keys() - {failed.job}
        if any(not SETS_UP.search(job) for job in others) or _MENDING & (after - before):
            return False
        return any("/" not in word or "=" in word for word in after - before)
    if refusal_to_start([failed.line]) or UNQUOTED_GLOB in failed.line:
        return _words(failed.command) != _words(passed.command)
    if "." in failed.job and _first_argument(failed, failed.job) != _first_argument(
        passed, failed.job
    ):
        return False  # Another of a script's subcommands.
    if len(set(_words(failed.command)) ^ set(_words(passed.command))) > _MOST_CHANGED_WORDS:
        return False  # A long line that shares a program with the last is another job.
    refused = [word for word in before - after if word[0] == "-" and word in failed.line]
    return bool(refused or after - before) and _operands(failed) <= _operands(passed)


def _words(command: str) -> list[str]:
    return _PRESENTATION.sub(" ", command).split()


def _first_argument(call: PastCall, script: str) -> list[str]:
    return re.findall(rf"{re.escape(script)} +([a-z][\w-]*)(?!\S)", call.command)[:1]


def _operands(call: PastCall) -> set[str]:
    """The paths and addresses in a command."""
    words = _words(call.command)
    return {word.strip("'\"") for word in words if "/" in word or _FILE_NAME.search(word)}


def _invocation(call: PastCall) -> set[str]:
    """How a command runs its job: the options, and the wrappers, variables and steps before it."""
    command = _SELECTOR.sub(" ", _PRESENTATION.sub(" ", _QUOTED.sub(" ", call.command)))
    words = [word for word in re.split(r"[\s;&|()\\]+", command) if word]
    names = {name for job in call.outcomes for name in job.split()}
    last = max((at for at, word in enumerate(words) if word.rpartition("/")[2] in names), default=0)
    return {*words[: last + 1], *[word.partition("=")[0] for word in words if word[0] == "-"]}


def _fix_by_edits(calls: list[PastCall], at: int) -> Fix | None:
    failed, tries, changed = calls[at], 1, False
    paths: dict[str, None] = {}
    for call in calls[at + 1 : at + _FIX_CALLS]:
        paths |= dict.fromkeys(event.path for event in call.changes)
        changed = changed or bool(call.changes)
        if call.turn > failed.turn + 1:
            return None
        if _passes(call, failed):
            fix = Fix(failed, call, list(paths), tries)
            # A pass with nothing changed since the last failure is a flake.
            return fix if changed and _is_telling(fix, calls, at) else None
        if call.job == failed.job:
            tries, changed = tries + 1 if changed and _is_same(call, failed) else tries, False
    return None


def _is_same(call: PastCall, failed: PastCall) -> bool:
    """Whether a failure is still there. A linter's next finding of the same rule is another one."""
    if failed.about == CODE:
        is_placed = bool(failed.error.get("blamed"))
        return is_placed and re.sub(r"\d+", "", call.line) == re.sub(r"\d+", "", failed.line)
    blamed = set(texts(call.error.get("blamed"))) & set(texts(failed.error.get("blamed")))
    return bool(blamed) or call.signature == failed.signature


def _is_telling(fix: Fix, calls: list[PastCall], at: int) -> bool:
    failed, changes = fix.failed, _recent_changes(calls, at)
    if _is_own_script(failed, changes) or (failed.about == TEST and _is_own_test(failed, changes)):
        return False
    if fix.tries >= SEVERAL_TRIES:
        return True
    blamed = texts(failed.error.get("blamed"))
    if failed.about == SETUP:  # Unless the command is the same, the edits may be beside the point.
        return not changes and fix.passed.command == failed.command
    if failed.about == CODE:
        return bool(blamed) and not (_blames(blamed, fix.paths) or is_slip(calls, at))
    if not blamed and is_slip(calls, at):  # Nothing says that the last edits are not at fault.
        return False
    # A test that is mended at once was out of date, and a file that is changed again held a slip.
    changed = {event.path for event in changes}
    return not any(_TEST_FILE.search(path) or path in changed for path in fix.paths)


def _recent_changes(calls: list[PastCall], at: int) -> list[Event]:
    """What was changed in the few turns before a failure, since its command last passed."""
    failed, changes = calls[at], list(calls[at].changes)
    for call in reversed(calls[:at]):
        if call.turn < failed.turn - _RECENT_TURNS or (
            call.command == failed.command and _passes(call, failed)
        ):
            break
        changes += call.changes
    return changes


def _passes(call: PastCall, failed: PastCall) -> bool:
    """Whether `call` ran what had failed, and it passed."""
    if call.outcomes.get(failed.job, {}).get("result") != "pass":
        return False
    before, after = _targets(failed, failed.job), _targets(call, failed.job)
    blamed = texts(failed.error.get("blamed"))
    chosen = set(_SELECTOR.findall(call.command)) - set(_SELECTOR.findall(failed.command))
    if chosen and not any(name.strip("'\"^$") in " ".join(blamed) for name in chosen):
        return False
    if not after or set(before or [""]) <= set(after):
        return True
    scopes = [target.removeprefix("./").removesuffix("...").rstrip("/") for target in after]
    return any(scope in name or name in scope for scope in scopes for name in blamed + before)


def _targets(call: PastCall, job: str) -> list[str]:
    return texts(call.outcomes.get(job, {}).get("targets"))


def _blames(blamed: list[str], paths: list[str]) -> bool:
    return any(path.rpartition("/")[2] in name for path in paths for name in blamed)


def _is_own_script(failed: PastCall, changes: list[Event]) -> bool:
    return failed.job in [e.path.rpartition("/")[2] for e in changes if e.kind == "write"]


def _is_own_test(failed: PastCall, changes: list[Event]) -> bool:
    """Whether all that failed are tests which the agent had just written."""
    tests = [event.path for event in changes if _TEST_FILE.search(event.path)]
    names = {name for event in changes for name in event.text.split("\n")}
    blamed = texts(failed.error.get("blamed"))
    named = [name for name in blamed + _targets(failed, failed.job) if _FILE_NAME.search(name)]
    if placed := [name for name in named if name in blamed] or named:
        if all(_blames([name], tests) for name in placed):
            return True
    elif tests:
        return True  # Nothing says which tests failed, and an ask in vain costs more.
    # In some languages a test lives in the source file.
    last_names = [re.split(r"::|\.|/", name)[-1] for name in blamed if name not in named]
    return bool(last_names) and set(last_names) <= names
