"""One version of a file as checks see it, and which findings it already had."""

from deltadictum_core.checks.runner import CheckRunner, Finding, line_checksum
from deltadictum_core.index.reader import CompiledMemory
from deltadictum_core.limits import JUDGED_FILE_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


Mark = list[int]

_SKETCH_LINES = 32
# An arbitrary odd number of 128 bits. A remainder spares each edit's hook loading a hash module.
_DIGEST_MODULUS = 0xB7E151628AED2A6ABF7158809CF4F3C7
_BINARY_SAMPLE = 8000  # As much as git looks at.


class Version:
    """One state of a file. A saved one keeps only checksums, since a file may hold secrets."""

    def __init__(self, data: bytes | None) -> None:
        """`data` is None for a file that does not exist."""
        self._data = data
        self._digest = "" if data is None else None
        self._marks: dict[str, list[Mark]] = {}
        self._sketch: list[int] | None = None
        self.text, self.skipped = (None, "") if data is None else _text_of(data)

    @property
    def exists(self) -> bool:
        return self._digest != ""

    def digest(self) -> str:
        if self._digest is None:
            data = (self._data or b"").replace(b"\r\n", b"\n")
            self._digest = hex(int.from_bytes(data + b"\1", "little") % _DIGEST_MODULUS)
        return self._digest

    def marks(self, runner: CheckRunner, memory: CompiledMemory, path: str) -> list[Mark] | None:
        """The marks of a check's findings; None if this was saved without running the check."""
        key = _key(memory)
        if key not in self._marks and (self._data is not None or not self.exists):
            findings = [] if self.text is None else runner.in_text(memory, path, self.text)
            self._marks[key] = [finding.mark for finding in findings]
        return self._marks.get(key)

    def sketch(self) -> list[int]:
        """A sample of the lines by which a renamed file can be recognised."""
        if self._sketch is None:
            lines = {line for line in (self.text or "").split("\n") if line.strip()}
            self._sketch = sorted({line_checksum(line) for line in lines})[:_SKETCH_LINES]
        return self._sketch

    def save(
        self, runner: CheckRunner, memories: list[CompiledMemory], path: str
    ) -> "dict[str, Any]":
        marks = [self.marks(runner, memory, path) for memory in memories]
        sketch = self.sketch() if any(marks) else []
        # A check that ran out of time saw nothing, which would make every old finding look new.
        judged = [_key(memory) for memory in memories if not runner.failed_on(memory, path)]
        known = {key: found for key, found in self._marks.items() if key in judged}
        return {"digest": self.digest(), "marks": known, "sketch": sketch}

    @staticmethod
    def load(saved: "dict[str, Any]") -> "Version":
        version = Version(None)
        version._digest, version._marks = saved["digest"], saved["marks"]
        version._sketch = saved["sketch"]
        return version


def _text_of(data: bytes) -> tuple[str | None, str]:
    """A file's text, or else why checks skip it.

    The text has LF line ends and no byte-order mark, so columns are those an editor shows.
    """
    if len(data) > JUDGED_FILE_BYTES:
        return None, f"larger than {JUDGED_FILE_BYTES >> 20} MB"
    wide = data[:2] in (b"\xff\xfe", b"\xfe\xff")
    if not wide and b"\0" in data[:_BINARY_SAMPLE]:
        return None, "binary"
    text = data.decode("utf-16" if wide else "utf-8", "replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n"), ""


def _key(memory: CompiledMemory) -> str:
    return memory.check.key + memory.topic if memory.check else ""


def similarity(first: Version, second: Version) -> float:
    """Roughly the share of the longer version's lines that the other has too."""
    ours, theirs = set(first.sketch()), set(second.sketch())
    sample = set(sorted(ours | theirs)[:_SKETCH_LINES])
    return len(sample & ours & theirs) / max(len(sample & ours), len(sample & theirs), 1)


def new_findings(findings: list[Finding], old: list[Mark]) -> list[Finding]:
    """The findings that an earlier version did not have.

    Findings are compared by the text of their line. If that text had two findings before and has
    three now, one is new. Those whose neighbours also stayed count as old first, so that the line
    reported is the one that was added.
    """
    for parts in ((0, 1, 2), (0, 1), (0, 2), (0,)):
        unused: dict[tuple[int, ...], list[Mark]] = {}
        for mark in old:
            unused.setdefault(tuple([mark[part] for part in parts]), []).append(mark)
        left = []
        for finding in findings:
            if same := unused.get(tuple([finding.mark[part] for part in parts])):
                same.pop()
            else:
                left.append(finding)
        findings, old = left, [mark for marks in unused.values() for mark in marks]
    return findings
