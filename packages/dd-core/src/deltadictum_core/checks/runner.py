"""Running one check over one text, within a time limit."""

import _thread
import time

from deltadictum_core.index.reader import CompiledCheck, CompiledMemory
from deltadictum_core.machine.system import checksum, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from regex import Pattern

    Spans = list[tuple[int, int]]

HOOK_SECONDS = 0.06
PATIENT_SECONDS = 1.0  # For each file, where no agent is waiting.
# Time that an honest pattern needs for a long text is not held against it.
_SECONDS_PER_CHARACTER, _MOST_FOR_LENGTH = 100e-9, 0.06
_SYNTAX_SECONDS_PER_CHARACTER = 1e-6
# In a shorter text, `regex` overruns its time limit by too little to be worth a thread.
_LONG_TEXT = 10_000
_POLL_SECONDS = 0.005
# The only other letters that match an ASCII one when case is ignored.
_FOLD_TO_ASCII = "\u0130\u0131\u017f\u212a"

MARKER = "dd-ignore:"
_COMMENT_OPENERS = ("#", "//", "/*", "--", ";", "%", "(*", "{-", "<!", "{{!", "::")
# These open a comment only at the start of a line: VB, Vim, Fortran, batch, reST, block comments.
_LINE_OPENERS = ("'", '"', "!", "rem", "@rem", "..", "*")

_patterns: "dict[str, Pattern[str]]" = {}
_last_lowered: tuple[str, str | None] = ("", "")
_last_split = ("", ["", "", ""])


def compile_pattern(pattern: str) -> "Pattern[str]":
    if pattern not in _patterns:
        import regex

        if len(_patterns) > 5000:  # An editor session compiles every draft of a pattern.
            _patterns.clear()
        _patterns[pattern] = regex.compile(pattern, regex.MULTILINE, cache_pattern=False)
    return _patterns[pattern]


class Finding:
    """Where a check objects. Lines and columns count characters from 1; the end is exclusive.

    `mark` identifies the finding across versions of a file without holding any of its text:
    checksums of its own line, the one above and the one below.
    `detail` adds to the check's message. A finding about a session has an `occasion`, which
    differs once the session has given it a new cause.
    """

    __slots__ = (
        "check",
        "column",
        "detail",
        "end_column",
        "end_line",
        "line",
        "mark",
        "memory",
        "occasion",
        "path",
        "source",
    )

    def __init__(self, memory: CompiledMemory, check: CompiledCheck, path: str) -> None:
        self.memory = memory
        self.check = check
        self.path = path
        self.line = self.column = self.end_line = self.end_column = 1
        self.source = self.detail = self.occasion = ""
        self.mark = [0, 0, 0]

    @property
    def message(self) -> str:
        return f"{self.check.say} {self.detail}" if self.detail else self.check.say


class CheckRunner:
    """Runs checks under a time limit, and keeps what people should be told.

    Each check has `seconds` for all the texts that this runner sees, or with `per_text` for each
    of them. `timed_out` lists (memory, path); `skipped` maps a path to why it was not judged.
    """

    def __init__(self, seconds: float = HOOK_SECONDS, *, per_text: bool = False) -> None:
        self._seconds = seconds
        self._per_text = per_text
        self._left: dict[str, float] = {}
        self.timed_out: list[tuple[CompiledMemory, str]] = []
        self.skipped: dict[str, str] = {}
        self._cleared: tuple[str, str, list[CompiledCheck]] = ("", "", [])
        self._matched: set[str] = set()

    def screen(self, memories: list[CompiledMemory], path: str, text: str) -> None:
        """Spare `in_text` those syntax checks that have no match here. It changes no result."""
        checks = [each.check for each in memories if each.check and not self.gave_up(each)]
        # One that has matched will most likely match again, and then nothing would be cleared.
        checks = [check for check in checks if check.syntax and check.key not in self._matched]
        if checks and not path.endswith(".ipynb"):
            from deltadictum_core.checks.syntax import without_match

            self._cleared = (path, text, without_match(checks, path, text, self._seconds))

    def in_text(self, memory: CompiledMemory, path: str, text: str) -> list[Finding]:
        """Every finding in a file's text (see `Version`), old or new, that is not ignored."""
        check = memory.check
        if check and path.endswith(".ipynb"):
            return self._in_notebook(memory, check, path, text)
        return self._in_plain_text(memory, check, path, text) if check else []

    def _in_plain_text(
        self, memory: CompiledMemory, check: CompiledCheck, path: str, text: str, language: str = ""
    ) -> list[Finding]:
        if check.syntax:
            spans = self._syntax_spans(memory, check, path, text, language)
        else:
            spans = self._spans(memory, check, path, text)
        return _placed(memory, check, path, text, spans) if spans else []

    def _in_notebook(
        self, memory: CompiledMemory, check: CompiledCheck, path: str, text: str
    ) -> list[Finding]:
        """A finding has the line of the file, and the text and columns of the cell's line."""
        from deltadictum_core.checks.notebooks import read_cells

        if (cells := read_cells(text)) is None:
            return self._in_plain_text(memory, check, path, text)
        judged = cells.code if check.syntax else cells.text
        findings = self._in_plain_text(memory, check, path, judged, cells.language)
        for finding in findings if cells.places else ():
            first, last = cells.places[finding.line - 1], cells.places[finding.end_line - 1]
            finding.line, finding.end_line = first.line_of_file, last.line_of_file
            finding.detail = f"In cell {first.cell}, line {first.line}."
        return findings

    def in_command(self, memory: CompiledMemory, command: str) -> list[Finding]:
        check = memory.check
        if not (check and (could_match(check, command) or "\\\n" in command)):
            return []
        from deltadictum_core.shell.prose import blank_prose

        searched = blank_prose(command).replace("\\\n", "  ")
        return _placed(memory, check, "", command, self._spans(memory, check, "", searched))

    def failed_on(self, memory: CompiledMemory, path: str) -> bool:
        """Whether a check ran out of time on this file, or has been given up altogether."""
        return self.gave_up(memory) or (memory, path) in self.timed_out

    def gave_up(self, memory: CompiledMemory) -> bool:
        return memory.check is not None and self._left.get(memory.check.key) == 0

    def _spans(self, memory: CompiledMemory, check: CompiledCheck, path: str, text: str) -> "Spans":
        left = self._left.get(check.key, self._seconds)
        if check.pattern is None or left <= 0 or not could_match(check, text):
            return []
        pattern = compile_pattern(check.pattern)
        unless = compile_pattern(check.unless) if check.unless else None
        for_length = min(len(text) * _SECONDS_PER_CHARACTER, _MOST_FOR_LENGTH)
        # Processor time, as in `regex` itself: a busy machine does not make a pattern slow.
        deadline = time.process_time() + left + for_length
        try:
            in_hook = not self._per_text and self._seconds == HOOK_SECONDS
            if in_hook and len(text) > _LONG_TEXT:
                spans = finished_by(deadline, lambda: _search(pattern, unless, text, deadline))
            else:
                spans = _search(pattern, unless, text, deadline)
        except (TimeoutError, MemoryError):
            return self._time_out(memory, check, path)
        self._charge(check, left, deadline)
        return spans

    def _syntax_spans(
        self, memory: CompiledMemory, check: CompiledCheck, path: str, text: str, language: str
    ) -> "Spans":
        """ast-grep cannot be interrupted, so a slow search is noticed once it has ended."""
        from deltadictum_core.checks import syntax

        left = self._left.get(check.key, self._seconds)
        language = check.languages.get(language or syntax.language_of(path), "")
        is_cleared = self._cleared[:2] == (path, text) and check in self._cleared[2]
        if is_cleared or left <= 0 or not language or not syntax.could_match(check, text):
            return []
        unless = compile_pattern(check.unless) if check.unless else None
        try:
            tree = syntax.parse(text, language)
            deadline = time.process_time() + left + len(text) * _SYNTAX_SECONDS_PER_CHARACTER
            spans = syntax.search(tree, check.syntax, language)
            if time.process_time() > deadline:
                raise TimeoutError
            if spans:
                self._matched.add(check.key)
            spans = _unless_excused(spans, unless, text, deadline)
        except ImportError:
            self.skipped[path] = f"not parsed, as {syntax.MISSING}"
            return []
        except ValueError:  # The rule is for another of the languages that the globs cover.
            return []
        except (TimeoutError, MemoryError):
            return self._time_out(memory, check, path)
        self._charge(check, left, deadline)
        return spans

    def _time_out(self, memory: CompiledMemory, check: CompiledCheck, path: str) -> "Spans":
        self.timed_out.append((memory, path))
        # A pattern that is slow on file after file is given up, or a run would never end.
        if not self._per_text or sum(slow is memory for slow, _ in self.timed_out) >= 3:
            self._left[check.key] = 0
        return []

    def _charge(self, check: CompiledCheck, left: float, deadline: float) -> None:
        if not self._per_text:
            self._left[check.key] = max(1e-6, min(left, deadline - time.process_time()))


def could_match(check: CompiledCheck, text: str) -> bool:
    """False when the text lacks what every match holds, which spares loading a regex engine."""
    if check.needs_any_case:
        if (lowered := _lower_case(text)) is None:
            return True
        text = lowered
    return not check.needs or any(map(text.__contains__, check.needs))


def _lower_case(text: str) -> str | None:
    """The text in lower case, or None if that would hide a match. Many checks ask in a row."""
    global _last_lowered
    last = _last_lowered
    if last[0] is not text:
        odd = not text.isascii() and any(letter in text for letter in _FOLD_TO_ASCII)
        last = _last_lowered = (text, None if odd else text.lower())
    return last[1]


def _search(
    pattern: "Pattern[str]", unless: "Pattern[str] | None", text: str, deadline: float
) -> "Spans":
    matches = pattern.finditer(text, concurrent=True, timeout=_until(deadline))
    return _unless_excused([found.span() for found in matches], unless, text, deadline)


def _unless_excused(
    spans: "Spans", unless: "Pattern[str] | None", text: str, deadline: float
) -> "Spans":
    excused = spans and unless and unless.search(text, concurrent=True, timeout=_until(deadline))
    return [] if excused else spans


def finished_by(deadline: float, search: "Callable[[], Spans]") -> "Spans":
    r"""Run `search` in a thread, and raise TimeoutError once processor time reaches `deadline`.

    `regex` looks at the clock only every few hundred steps, and one step can cross the whole text.
    So `\w+;` overruns by seconds on a long run of letters, and a signal would wait just as long.
    """
    results: list[Spans | Exception] = []
    running = _thread.allocate_lock()

    def work() -> None:
        try:
            results.append(search())
        except Exception as error:  # Raised again in the thread that waits.
            results.append(error)
        running.release()

    running.acquire()
    _thread.start_new_thread(work, ())
    while not running.acquire(timeout=_POLL_SECONDS):
        if time.process_time() > deadline:
            raise TimeoutError
    if isinstance(results[0], Exception):
        raise results[0]
    return results[0]


def _until(deadline: float) -> float:
    return max(1e-6, deadline - time.process_time())


def _numbered_lines(text: str) -> list[str]:
    """Item n is line n, and has two neighbours. The last answer is kept for the next check."""
    global _last_split
    last = _last_split
    if last[0] is not text:
        last = _last_split = (text, ["", *text.split("\n"), ""])
    return last[1]


def _placed(
    memory: CompiledMemory, check: CompiledCheck, path: str, text: str, spans: "Spans"
) -> list[Finding]:
    lines = _numbered_lines(text)
    findings, marks = [], {}
    number, line_start = 1, 0
    for start, end in spans:
        matched = text[start:end]
        if matched.strip():
            start, matched = end - len(matched.lstrip()), matched.strip()
        if start > line_start + len(lines[number]):
            number += text.count("\n", line_start, start)
            line_start = text.rfind("\n", 0, start) + 1
        if number not in marks:
            near = lines[number], lines[number - 1], lines[number + 1]
            ignored = any(memory.topic in ignored_topics(line) for line in near[:2])
            marks[number] = [] if ignored else [line_checksum(line) for line in near]
        if marks[number]:
            finding = Finding(memory, check, path)
            finding.line, finding.column = number, start - line_start + 1
            finding.end_line = number + matched.count("\n")
            last = len(matched.rpartition("\n")[2])
            finding.end_column = last + (1 if "\n" in matched else finding.column)
            finding.source, finding.mark = lines[number], marks[number]
            if check.form == "companion":  # Here any line of a match that changes counts.
                finding.mark = [line_checksum("".join(lines[number : finding.end_line + 1])), 0, 0]
            findings.append(finding)
    return findings


def line_checksum(line: str) -> int:
    return checksum(encode(line.strip()))


def ignored_topics(line: str) -> list[str]:
    """The topics that a comment on this line names, as in `# dd-ignore: a/b, c/d because...`."""
    before, *comments = line.split(MARKER)
    if not comments or not _is_in_comment(before, comments[-1]):
        return []
    return [topic for comment in comments for topic in _leading_topics(comment)]


def _is_in_comment(before: str, after: str) -> bool:
    opener = before.strip().lower()
    if opener in _LINE_OPENERS:
        return opener not in "'\"" or opener not in after  # A closing quote makes it a string.
    return opener[:1] == "*" or any(sign in before for sign in _COMMENT_OPENERS)


def _leading_topics(comment: str) -> list[str]:
    topics: list[str] = []
    for entry in comment.split(","):
        first, *rest = entry.split() or [""]
        topic = first.removesuffix("*/").rstrip("*)}>#%-.;:").lower()
        if topic and ("/" in topic or not topics):
            topics.append(topic)
        if rest:
            break
    return topics
