"""What one agent has been told since it last forgot. On the fast path.

The ledger is a file of lines, each a word and perhaps a key, locked while a hook decides what to
say. So parallel hooks deliver a memory once, and a damaged line costs a repeat at worst.
"""

from deltadictum_core.api import local
from deltadictum_core.api.local import Session
from deltadictum_core.api.system import os, read_all, wait_for_lock, write_all

_MOST_BYTES = 16 * 1024 * 1024
_LOCK_SECONDS = 3
# A reply ends at the harness's mark, or at something that only a new reply can bring.
_MARKED, _INFERRED = "reply marked", "reply inferred"


def _file_name(session: Session) -> str:
    return f"ledger-{session.agent}" if session.agent else "ledger"


def rearm(session: Session) -> None:
    if folder := session.existing_folder():
        local.remove(f"{folder}/{_file_name(session)}")


class Ledger:
    __slots__ = ("_added", "_descriptor", "_session", "_text")

    def __init__(self, session: Session) -> None:
        self._session = session
        self._added: list[str] = []

    def __enter__(self) -> "Ledger":
        path = f"{self._session.folder()}/{_file_name(self._session)}"
        self._descriptor = local.open_for_update(path)
        if not wait_for_lock(self._descriptor, _LOCK_SECONDS):
            os.close(self._descriptor)
            raise TimeoutError("another hook keeps the ledger locked")
        self._text = f"\n{read_all(self._descriptor, _MOST_BYTES).decode('ascii', 'replace')}"
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if self._added and failure is None:
                lines = self._added if self._text.endswith("\n") else ["", *self._added]
                write_all(self._descriptor, "".join([f"{line}\n" for line in lines]).encode())
        finally:
            os.close(self._descriptor)

    def has(self, word: str, key: str) -> bool:
        return f"\n{word} {key}\n" in self._text

    def count(self, word: str, key: str) -> int:
        return self._text.count(f"{word} {key}\n")

    def add(self, word: str, key: str) -> None:
        self._added.append(f"{word} {key}")

    def keys(self, word: str) -> set[str]:
        return {rest.partition("\n")[0] for rest in self._text.split(f"\n{word} ")[1:]}

    def end_reply(self, *, marked: bool) -> None:
        line = _MARKED if marked else _INFERRED
        if self._added or not self._text.endswith(f"\n{line}\n"):
            self._added.append(line)

    def in_this_reply(self, word: str, key: str) -> bool:
        """Whether the line was written during a reply whose results the model has yet to see."""
        return self._text.rfind(f"\n{word} {key}\n") > self._text.rfind("\nreply ")

    def has_marks(self) -> bool:
        """Whether the harness has been seen to mark the end of a reply."""
        return f"\n{_MARKED}\n" in self._text
