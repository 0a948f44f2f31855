"""Running one check over one text. On the fast path until a pattern has to run."""

import time

from deltadictum_core.checks.ignores import MARKER, ignored_topics
from deltadictum_core.index.reader import Note, Rule
from deltadictum_core.machine.system import checksum, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from regex import Pattern

HOOK_SECONDS = 0.06
PATIENT_SECONDS = 1.0  # For each file, where no agent is waiting.
# Time that an honest pattern needs for a long text is not held against it.
_SECONDS_PER_CHARACTER, _MOST_FOR_LENGTH = 100e-9, 0.06
# In a shorter text, `regex` overruns its time limit by too little to be worth a thread.
_LONG_TEXT = 10_000
# The only other letters that match an ASCII one when case is ignored.
_FOLD_TO_ASCII = "\u0130\u0131\u017f\u212a"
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
    """

    __slots__ = (
        "column",
        "end_column",
        "end_line",
        "line",
        "mark",
        "note",
        "path",
        "rule",
        "source",
    )

    def __init__(self, note: Note, rule: Rule, path: str) -> None:
        self.note = note
        self.rule = rule
        self.path = path
        self.line = self.column = self.end_line = self.end_column = 1
        self.source = ""
        self.mark = [0, 0, 0]


class Judge:
    """Runs checks under a time limit, and keeps what people should be told.

    Each check has `seconds` for all the texts that this judge sees, or with `per_text` for each
    of them. `timed_out` lists (note, path); `skipped` maps a path to why it was not judged.
    """

    __slots__ = ("_left", "_per_text", "_seconds", "skipped", "timed_out")

    def __init__(self, seconds: float = HOOK_SECONDS, *, per_text: bool = False) -> None:
        self._seconds = seconds
        self._per_text = per_text
        self._left: dict[str, float] = {}
        self.timed_out: list[tuple[Note, str]] = []
        self.skipped: dict[str, str] = {}

    def in_text(self, note: Note, path: str, text: str) -> list[Finding]:
        """Every finding in a file's text (see `judged_text`), old or new, that is not ignored."""
        return self._findings(note, path, text, text)

    def in_command(self, note: Note, command: str) -> list[Finding]:
        if not (note.check and could_match(note.check, command)) and "\\\n" not in command:
            return []
        from deltadictum_core.shell.prose import blank_prose

        return self._findings(note, "", command, blank_prose(command).replace("\\\n", "  "))

    def failed_on(self, note: Note, path: str) -> bool:
        """Whether a check ran out of time on this file, or has been given up altogether."""
        return self.gave_up(note) or (note, path) in self.timed_out

    def gave_up(self, note: Note) -> bool:
        return note.check is not None and self._left.get(note.check.key) == 0

    def _findings(self, note: Note, path: str, text: str, searched: str) -> list[Finding]:
        rule = note.check
        if rule is None or not could_match(rule, searched):
            return []
        spans = self._spans(note, rule, path, searched)
        return _placed(note, rule, path, text, spans) if spans else []

    def _spans(self, note: Note, rule: Rule, path: str, text: str) -> list[tuple[int, int]]:
        left = self._left.get(rule.key, self._seconds)
        if rule.pattern is None or left <= 0:
            return []
        pattern, unless = (
            compile_pattern(rule.pattern),
            rule.unless and compile_pattern(rule.unless),
        )
        for_length = min(len(text) * _SECONDS_PER_CHARACTER, _MOST_FOR_LENGTH)
        # Processor time, as in `regex` itself: a busy machine does not make a pattern slow.
        deadline = time.process_time() + left + for_length
        try:
            in_hook = not self._per_text and self._seconds == HOOK_SECONDS
            search = _search_aside if in_hook and len(text) > _LONG_TEXT else _search
            spans = search(pattern, unless or None, text, deadline)
        except (TimeoutError, MemoryError):
            self.timed_out.append((note, path))
            # A pattern that is slow on file after file is given up, or a run would never end.
            if not self._per_text or sum(slow is note for slow, _ in self.timed_out) >= 3:
                self._left[rule.key] = 0
            return []
        if not self._per_text:
            self._left[rule.key] = max(1e-6, min(left, deadline - time.process_time()))
        return spans


def could_match(rule: Rule, text: str) -> bool:
    """False when the text lacks what every match holds, which spares loading a regex engine."""
    if rule.needs_any_case:
        if (lowered := _lower_case(text)) is None:
            return True
        text = lowered
    for literal in rule.needs:
        if literal in text:
            return True
    return not rule.needs


def _lower_case(text: str) -> str | None:
    """None if that would hide a match. The last answer is kept, as many checks ask in a row."""
    global _last_lowered
    last = _last_lowered
    if last[0] is not text:
        odd = not text.isascii() and any(letter in text for letter in _FOLD_TO_ASCII)
        last = _last_lowered = (text, None if odd else text.lower())
    return last[1]


def _search(
    pattern: "Pattern[str]", unless: "Pattern[str] | None", text: str, deadline: float
) -> list[tuple[int, int]]:
    matches = pattern.finditer(text, concurrent=True, timeout=_until(deadline))
    spans = [found.span() for found in matches]
    excused = spans and unless and unless.search(text, concurrent=True, timeout=_until(deadline))
    return [] if excused else spans


def _search_aside(
    pattern: "Pattern[str]", unless: "Pattern[str] | None", text: str, deadline: float
) -> list[tuple[int, int]]:
    from deltadictum_core.checks.deadline import finished_by

    return finished_by(deadline, lambda: _search(pattern, unless, text, deadline))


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
    note: Note, rule: Rule, path: str, text: str, spans: list[tuple[int, int]]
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
            marks[number] = _mark(note.topic, lines[number], lines[number - 1], lines[number + 1])
        if marks[number]:
            finding = Finding(note, rule, path)
            finding.line, finding.column = number, start - line_start + 1
            finding.end_line = number + matched.count("\n")
            last = len(matched.rpartition("\n")[2])
            finding.end_column = last + (1 if "\n" in matched else finding.column)
            finding.source, finding.mark = lines[number], marks[number]
            if rule.also_change:  # Here any line of a match that changes counts.
                finding.mark = [line_checksum("".join(lines[number : finding.end_line + 1])), 0, 0]
            findings.append(finding)
    return findings


def _mark(topic: str, line: str, above: str, below: str) -> list[int]:
    """Empty for a line that a comment silences."""
    if any(MARKER in near and topic in ignored_topics(near) for near in (line, above)):
        return []
    return [line_checksum(line), line_checksum(above), line_checksum(below)]


def line_checksum(line: str) -> int:
    return checksum(encode(line.strip()))
