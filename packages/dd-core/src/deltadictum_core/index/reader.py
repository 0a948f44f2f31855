"""Reading the compiled index.

The index is one file: the offset of its header, then records, among them the buckets of a hash
table, then that table's slots, then the header. A record is its length, its checksum and JSON;
every number outside JSON takes four bytes. A slot holds its bucket's offset, or else EMPTY plus
its own place, and a bucket names its slot, so damage to a slot shows without a checksum. A bucket
maps keys to the offsets of records. A key's first letter is its family:

    p  a path or a folder above it      c  a word of a command       *  a kind of event
    n  a word of a path                 s  an identifier             k  checks, by path key
    w  a word of a prompt or search     t  a tool's name or server   o  a phrase of output

A phrase may begin or end within a word, so no word can be its key. The header names one record
that lists them all instead. A trigger with `output` is filed only there.
"""

from deltadictum_core.events import may_be_powershell
from deltadictum_core.machine.paths import is_dd_file
from deltadictum_core.machine.system import checksum, encode, os, parse_json, read_at
from deltadictum_core.matching.globs import comparable, covers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from deltadictum_core.events import Call

FORMAT = 8
ANY_PATH, FILE_CHECKS, RUN_CHECKS = "*", "k.", "k!"
# Checks with `if_command` are filed here, and those with entries here plus a word of each entry.
COMMAND_CHECKS = "k$"
SLOT, EMPTY = "", 0xC0000000  # No offset is near that.
_FIRST_READ = 1024
_SMALL_TABLE = 16 * 1024
_WORD_BREAKS = str.maketrans("/._-", "    ")


class DamagedIndex(Exception):
    pass


def path_words(path: str) -> list[str]:
    return path.translate(_WORD_BREAKS).split()


def path_keys(path: str) -> list[str]:
    keys = [f"n{word}" for word in path_words(path)]
    while path:
        keys.append(f"p{path}")
        path = path.rpartition("/")[0]
    return keys


class CompiledCheck:
    """A memory's check, with its patterns in the engine's syntax."""

    def __init__(self, record: "dict[str, Any]") -> None:
        self.key: str = record["key"]
        self.form: str = record["form"]
        self.on: list[str] = record["on"]
        self.when: str = record["when"]
        self.paths: list[str] = record["paths"]
        self.not_paths: list[str] = record["not_paths"]
        self.branches: list[str] = record.get("branches", [])
        # Each group of globs must cover a changed file. `named_paths` keep their `<name>`.
        self.companions: list[list[str]] = record.get("companions", [])
        self.also_change = [glob for group in self.companions for glob in group]
        self.named_paths: list[str] = record.get("named_paths", [])
        self.new_files: bool = record.get("new_files", False)
        self.commands: list[list[str]] = record.get("commands", [])
        self.unless_commands: list[list[str]] = record.get("unless_commands", [])
        self.must_run: dict[str, list[str]] = record.get("must_run", {})  # Each entry's words.
        self.before: list[list[str]] = record.get("before", [])
        self.before_tools: list[str] = record.get("before_tools", [])
        self.syntax: dict[str, Any] = record.get("syntax", {})  # See `checks.syntax_rules`.
        self.syntax_words: list[list[str]] = record.get("syntax_words", [])
        self.languages: dict[str, str] = record.get("languages", {})
        self.pattern: str | None = record["pattern"]
        self.unless: str | None = record["unless"]
        self.needs: list[str] = record["needs"]  # The pattern cannot match without one of these.
        self.needs_any_case: bool = record["needs_any_case"]
        self.say: str = record["say"]
        self.severity: str = record["severity"]


class CompiledMemory:
    """A live memory, as far as delivery and checks need it. `key` changes with its text."""

    def __init__(self, record: "dict[str, Any]", root: str = "") -> None:
        self.root = root
        self.id: str = record["id"]
        self.key: str = record["key"]
        self.file: str = record["file"]
        self.topic: str = record["topic"]
        self.kind: str = record["kind"]
        self.title: str = record["title"]
        self.body: str = record["body"]
        self.hold: bool = record["hold"]
        self.disputed: bool = record["status"] == "contested"
        self.reviewed: bool = record["reviewed"]
        self.evidence: list[list[Any]] = record["evidence"]
        self.source: str = record.get("source", "")  # The rule file that says the same.
        # The file and the place in it that it was imported from; empty for one that was written.
        self.imported: list[str | int] = record.get("imported", [])
        self.source_label: str = record.get("source_label", "")  # Empty for the project's own.
        # Globs for its package, and for the packages that have their own word on its topic.
        self.within: list[str] = record.get("within", [])
        self.overridden_in: list[str] = record.get("overridden_in", [])
        self.check = CompiledCheck(record["check"]) if record["check"] else None


class Index:
    """An index in an open file (given its descriptor) or in memory."""

    def __init__(self, source: int | bytes, root: str = "") -> None:
        self._source = source
        self._records: dict[int, Any] = {}
        self._memories: dict[int, CompiledMemory] = {}
        self._filed: dict[str, list[int]] = {}
        self._table = b""  # The whole hash table, once that is worth reading.
        self.root = root
        self.size = len(source) if isinstance(source, bytes) else os.fstat(source).st_size
        self.header: dict[str, Any] = self._record(_number(self.read(0, 4)))
        if not isinstance(self.header, dict) or self.header.get("format") != FORMAT:
            raise DamagedIndex("the index has another format")
        self.fold_case: bool = self.header["fold_case"]
        self.families: str = self.header["families"]

    def read(self, offset: int, size: int) -> bytes:
        if isinstance(self._source, bytes):
            return self._source[offset : offset + size]
        return read_at(self._source, offset, min(size, self.size))

    def close(self) -> None:
        if isinstance(self._source, int):
            os.close(self._source)
        self._source = b""

    def _record(self, offset: int) -> "Any":
        if offset not in self._records:
            start = self.read(offset, _FIRST_READ)
            size = _number(start[:4])
            data = start[8 : 8 + size] if size + 8 <= len(start) else self.read(offset + 8, size)
            if checksum(data) != _number(start[4:8]):
                raise DamagedIndex("a record of the index is damaged")
            try:
                self._records[offset] = parse_json(data)
            except ValueError as error:
                raise DamagedIndex("a record of the index is not JSON") from error
        return self._records[offset]

    def offsets(self, keys: list[str]) -> set[int]:
        """Where the records filed under any of the keys are."""
        filed, slots = self._filed, self.header["slots"]
        if not self._table and (len(keys) > 100 or slots * 4 <= _SMALL_TABLE):
            self._table = self.read(self.header["table"], slots * 4)
        found: set[int] = set()
        for key in keys:
            if key not in filed:
                filed[key] = self._bucket(checksum(encode(key)) % slots * 4).get(key, ())
            found.update(filed[key])
        return found

    def offsets_of_family(self, family: str, names: set[str]) -> set[int]:
        """`offsets`, going through the index instead of the names where that is shorter."""
        table, slots = self.header["table"], self.header["slots"]
        if len(names) <= slots:
            return self.offsets([family + name for name in names])
        self._table = self._table or self.read(table, slots * 4)
        keys = [key for at in range(0, slots * 4, 4) for key in self._bucket(at)]
        return self.offsets([key for key in keys if key[:1] == family and key[1:] in names])

    def offsets_in_output(self, output: str) -> set[int]:
        """Where the triggers are that are filed under a phrase which `output` holds."""
        phrases: dict[str, list[int]] = self._record(self.header["phrases"])
        return {offset for phrase in phrases if phrase in output for offset in phrases[phrase]}

    def _bucket(self, at: int) -> "dict[str, Any]":
        offset = _number(self._table[at : at + 4] or self.read(self.header["table"] + at, 4))
        if offset == EMPTY + at:
            return {}
        bucket: dict[str, Any] = self._record(offset)
        if bucket.get(SLOT) != at:
            raise DamagedIndex("a slot of the index is damaged")
        return bucket

    def triggers(self, offsets: set[int]) -> "list[dict[str, Any]]":
        """The compiled triggers at these offsets, in the order of the store."""
        return [self._record(offset) for offset in sorted(offsets)]

    def memory(self, offset: int) -> CompiledMemory:
        if offset not in self._memories:
            self._memories[offset] = CompiledMemory(self._record(offset), self.root)
        return self._memories[offset]

    def checks(self, *keys: str) -> list[CompiledMemory]:
        """The memories whose checks are filed under any of the keys, such as COMMAND_CHECKS."""
        return [self.memory(offset) for offset in sorted(self.offsets(list(keys)))]

    def checks_naming(self, call: "Call") -> list[CompiledMemory]:
        """The memories whose check has an entry that may fit a simple command of the call."""
        words = self.header["command_words"]
        if words and not may_be_powershell(call.command):
            words = [word for word in words if word in call.command]
        return self.checks(*[COMMAND_CHECKS + word for word in words]) if words else []

    def checks_on(self, path: str) -> list[CompiledMemory]:
        """The memories whose check judges this file. DD's own files quote what checks forbid."""
        if not self.header["file_checks"] or is_dd_file(path):
            return []
        path = comparable(path, self.fold_case)
        return [
            memory
            for memory in self.checks(*[f"k{key}" for key in (ANY_PATH, *path_keys(path))])
            if memory.check and covers(memory.check.paths, path)
            if not covers(memory.check.not_paths, path)
        ]


def _number(data: bytes) -> int:
    return int.from_bytes(data, "little")
