"""An agent's ledger as a file.

The file is locked while a hook decides what to say, so parallel hooks deliver a memory once.
"""

from deltadictum_core.api import local
from deltadictum_core.api.local import Session
from deltadictum_core.api.message import Ledger
from deltadictum_core.api.system import os, read_all, wait_for_lock, write_all

_MOST_BYTES = 16 * 1024 * 1024
_LOCK_SECONDS = 3


def _file_name(session: Session) -> str:
    return f"ledger-{session.agent}" if session.agent else "ledger"


def rearm(session: Session) -> None:
    """Forget what the agent was told, so that every memory can arrive again."""
    if folder := session.existing_folder():
        local.remove(f"{folder}/{_file_name(session)}")


class LedgerFile(Ledger):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session

    def __enter__(self) -> Ledger:
        path = f"{self._session.folder()}/{_file_name(self._session)}"
        self._descriptor = local.open_for_update(path)
        if not wait_for_lock(self._descriptor, _LOCK_SECONDS):
            os.close(self._descriptor)
            raise TimeoutError("another hook keeps the ledger locked")
        self._text = f"\n{read_all(self._descriptor, _MOST_BYTES).decode('ascii', 'replace')}"
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            super().__exit__(failure)
        finally:
            os.close(self._descriptor)

    def _append(self, text: str) -> None:
        write_all(self._descriptor, text.encode())
