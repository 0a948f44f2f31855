"""Failures that came in several sessions, and what worked afterwards."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import takewhile
from math import log2
from pathlib import Path

from attrs import evolve, frozen

from deltadictum_capture.asking.fixes import SETS_UP
from deltadictum_capture.learning.calls import (
    changed_file,
    commands_run,
    job_words,
    mcp_tool,
    on_commands,
    on_tools,
)
from deltadictum_capture.learning.lesson import (
    MOST_EVIDENCE,
    Lesson,
    TriggerData,
    as_line,
    lesson_id,
    new_draft,
    redacted,
)
from deltadictum_capture.outcomes.errors import CODE, SETUP, TEST, CallError, find_error
from deltadictum_capture.outcomes.jobs import only_looks
from deltadictum_capture.outcomes.reading import read_outcome
from deltadictum_capture.recording.commands import redacted_output
from deltadictum_capture.redaction import scrub
from deltadictum_core.api.shell import UNKNOWN
from deltadictum_core.api.transcripts import RecordedCall, Transcript

_FEWEST_SESSIONS = 2
# After this many calls, the same job is run for some other reason.
_RETRY_CALLS, _WAY_ROUND_CALLS, _LEAST_LIKENESS = 8, 3, 0.5
# After any other error, a tool's next input differs only because the task moved on.
_BAD_INPUT = re.compile(
    r"(?i)valid|required|missing|unknown|must|expect|not found|not find"
    r"|no such|too "
)
# Code given in the command, or a script just written, is another job each time.
_ONE_OFF = re.compile(r"python[\d.]*|node|ruby|perl|bun|npm|deno|tsx|")
_NO_WAY = ("", "")


@frozen
class Failure:
    """One failed call, redacted. `entry` names its command or tool for a trigger.

    `worked` is the later call that did the same job, and `first` a command that prepared for it.
    `instead` is the entry and the text of the next other command that passed.
    """

    session: str
    call: str
    entry: str
    is_tool: bool
    line: str
    phrase: str
    worked: str = ""
    first: str = ""
    instead: tuple[str, str] = _NO_WAY


class FailureLessons:
    def __init__(self) -> None:
        self._found: dict[str, list[Failure]] = defaultdict(list)

    def add(self, transcript: Transcript, calls: list[RecordedCall]) -> None:
        for at, call in enumerate(calls):
            error = _error_of(call)
            if error and (failure := _failure(transcript, error, call, calls[at + 1 :])):
                program = failure.entry.partition(" ")[0]
                self._found[f"{program} {error.signature}"].append(failure)

    def lessons(self) -> Iterator[Lesson]:
        for name, failures in self._found.items():
            # Each session speaks once, through a failure that it got past if it has one.
            ordered = sorted(failures, key=lambda it: bool(it.worked))
            by_session = list({it.session: it for it in ordered}.values())
            if len(by_session) >= _FEWEST_SESSIONS:
                yield _lesson(name, by_session)


def _error_of(call: RecordedCall) -> CallError | None:
    if call.ending != "ran" or not (call.command or (call.status and mcp_tool(call))):
        return None
    command, status, output = call.command, call.status, call.output
    results = read_outcome(command, call.cwd or "/", status, output) if command else []
    if not status and all(result.result != "fail" for result in results):
        return None
    # The error's line is cut from the output, and a secret that is cut is no longer recognised.
    return find_error(command, status, redacted_output(command, output), results)


def _failure(
    transcript: Transcript, error: CallError, call: RecordedCall, later: list[RecordedCall]
) -> Failure | None:
    """The failure, unless the work itself caused it, as with a failing test or a conflict."""
    if error.about != SETUP:
        return None
    entry = mcp_tool(call) or commands_run(call.command).get(error.job, "")
    if _ONE_OFF.fullmatch(entry):
        return None
    own = [it for it in later[: 4 * _RETRY_CALLS] if it.agent == call.agent and it.ending == "ran"]
    worked, first = _what_worked(error, call, own[:_RETRY_CALLS])
    texts = (_shown(call, error.job) or entry, entry, error.line, error.phrase, worked, first)
    shown, entry, line, phrase, worked, first = (redacted(it, transcript.folder) for it in texts)
    phrase = phrase if phrase == error.phrase else ""
    is_tool = not call.command
    instead = _way_round(call, own[:_WAY_ROUND_CALLS], transcript.folder)
    return Failure(transcript.session, shown, entry, is_tool, line, phrase, worked, first, instead)


def _way_round(failed: RecordedCall, later: list[RecordedCall], root: str) -> tuple[str, str]:
    planned = commands_run(failed.command)  # The rest of the failed line would have run anyway.
    for call in later:
        for job, entry in commands_run(call.command).items():
            if job not in planned and not only_looks(entry) and not _error_of(call):
                return redacted(entry, root), redacted(_shown(call, job), root)
    return _NO_WAY


def _shown(call: RecordedCall, job: str) -> str:
    """The part of a command line that runs `job`, with its variables and without long texts."""
    words = job_words(command := scrub(call.command), job)
    variables = words and re.search(rf"(?:\b[A-Z_]+=\S* +)+(?={re.escape(words[0])} )", command)
    short = [
        it if len(it) <= 80 and "\n" not in it and UNKNOWN not in it else "..." for it in words
    ]
    typed = " ".join(_as_typed(word, call.command) for word in short)
    return as_line(f"{variables[0]}{typed}" if variables else typed)


def _as_typed(word: str, command: str) -> str:
    """`word` with the quotes that mattered to the shell, and with `~` as it was."""
    word = word if word in command else word.replace(Path.home().as_posix(), "~", 1)
    is_bare = re.search(rf"(?<!\S){re.escape(word)}(?!\S)", command)
    return f"'{word}'" if " " in word or (re.search(r"[*?[]", word) and not is_bare) else word


def _what_worked(
    error: CallError, failed: RecordedCall, later: list[RecordedCall]
) -> tuple[str, str]:
    """The call that soon did the failed job, and a command before it that prepared for that."""
    first, tried, best = "", _shown(failed, error.job), (_LEAST_LIKENESS, "")
    is_test, planned = re.search(r"test|jest|spec", error.job), commands_run(failed.command)
    for call in later:
        if changed_file(call):
            break  # Whatever passes from here on may pass for another reason.
        if not failed.command and call.tool == failed.tool and call.status == 0:
            return _changed_input(failed, call) if _BAD_INPUT.search(error.line) else "", ""
        jobs, again = commands_run(call.command), _error_of(call)
        before = takewhile(error.job.__ne__, jobs)
        preparing = [job for job in before if SETS_UP.search(job) and job not in planned]
        first = _shown(call, preparing[0]) if preparing and not again else first
        if error.job in jobs and (not again or again.about in (CODE, TEST)):
            retry = _shown(call, error.job)
            # Other tests may pass where these cannot.
            if retry == tried or (is_test and _without_paths(retry) == _without_paths(tried)):
                return (retry, first) if first else (_in_another_folder(failed, call, retry), "")
            # The same program is also run to look into the failure.
            best = max(best, (SequenceMatcher(None, tried, retry).ratio(), retry))
    return best[1], ""


def _in_another_folder(failed: RecordedCall, passed: RecordedCall, retry: str) -> str:
    moved = re.match(r"cd (\S+) && ", passed.command)
    return f"{moved[0]}{retry}" if moved and moved[1] not in failed.command.split() else ""


def _without_paths(command: str) -> list[str]:
    return [word for word in command.split() if "=" in word or not set(word) & set("/.")]


def _changed_input(failed: RecordedCall, passed: RecordedCall) -> str:
    """How a tool's input differed when it worked. A long value belongs to the task."""
    changed = {key: str(it) for key, it in passed.input.items() if it != failed.input.get(key)}
    parts = [f"{key}: {value}" for key, value in changed.items() if len(value) <= 60]
    return ", ".join([*parts, *(f"no {key}" for key in failed.input if key not in passed.input)])


def _lesson(name: str, failures: list[Failure]) -> Lesson:
    failures = _with_agreed_way_round(failures)
    sessions, fixed = len(failures), [it for it in failures if it.worked or it.instead != _NO_WAY]
    # The retry that differs least shows best what made the difference.
    best = min(fixed or failures, key=lambda it: (not it.first, not it.worked, -_likeness(it)))
    counted = Counter(it.entry for it in failures)
    entries = list(dict.fromkeys([best.entry, *(it for it in counted if counted[it] > 1)]))
    line = as_line(best.line, 120)
    summary = f"`{entries[0]}` fails with: {line}"
    title = f"Run `{best.first}` before `{entries[0]}`" if best.first else summary
    body = f"`{best.call}` failed with: {as_line(best.line, 300)}\n{_remedy(best)}"
    draft = new_draft(
        "failures", "trap", title, body, "Only running it shows this.", _triggers(best, entries)
    )
    ordered = sorted(failures, key=lambda it: (it is not best, not it.worked))
    evidence = dict.fromkeys(f"`{it.call}` failed. {_remedy(it)}".strip() for it in ordered)
    # With nothing that worked, a memory could only say that it fails.
    share_fixed = 0.4 + 0.6 * min(len(fixed) / _FEWEST_SESSIONS, 1)
    return Lesson(
        ids=(lesson_id("failure", name),),
        source="failure",
        sessions=sessions,
        summary=summary,
        evidence=tuple(evidence)[:MOST_EVIDENCE],
        draft=draft,
        subject=best.line,
        score=(1.2 + log2(sessions)) * share_fixed,
    )


def _with_agreed_way_round(failures: list[Failure]) -> list[Failure]:
    """The failures, keeping `instead` only where most sessions without a fix went the same way."""
    unfixed = [it for it in failures if not it.worked]
    ways = Counter(it.instead[0] for it in unfixed if it.instead != _NO_WAY)
    agreed = {way for way, times in ways.items() if times >= max(2, len(unfixed) / 2)}
    return [it if it.instead[0] in agreed else evolve(it, instead=_NO_WAY) for it in failures]


def _likeness(failure: Failure) -> float:
    return SequenceMatcher(None, failure.call, failure.worked).ratio()


def _remedy(failure: Failure) -> str:
    if failure.first:
        return f"It worked after `{failure.first}`."
    if failure.is_tool and failure.worked:
        return f"It worked with {failure.worked}."
    if failure.worked.startswith("cd . && "):
        return "It worked from the project's root."
    if failure.worked:
        return f"What worked: `{failure.worked}`"
    return f"What ran instead: `{failure.instead[1]}`" if failure.instead != _NO_WAY else ""


def _triggers(failure: Failure, entries: list[str]) -> list[TriggerData]:
    """One on the error. A mistake that an option shows is also met before the call."""
    call = on_tools(entries) if failure.is_tool else on_commands(entries)
    if not failure.phrase:
        return [call]
    after = call | {"on": ["failure"], "output": [failure.phrase]}
    options = [it for it in re.findall(r"--[\w-]+", failure.phrase) if it in failure.call]
    return [after, on_commands([f"{entries[0]} {options[0]}"])] if options else [after]
