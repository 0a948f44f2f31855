"""Capture's lines in `doctor`."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from deltadictum_capture.maintenance.database import is_damaged
from deltadictum_capture.maintenance.run import last_finished
from deltadictum_capture.maintenance.schedule import DAY, FOLDER, STARTED
from deltadictum_capture.maintenance.sessions import modified, session_folders
from deltadictum_core.api import system
from deltadictum_core.api.extensions import Diagnosis
from deltadictum_core.api.model import load_settings
from deltadictum_core.api.system import count

_LONGEST_RUN = 600
_MAINTAIN = "Run `deltadictum maintain`."


def check_capture(root: Path) -> Iterator[Diagnosis]:
    settings = load_settings(root)
    asks = "asks for lessons" if settings.capture_ask else "never asks"
    accepts = "may activate a proposal" if settings.auto_accept else "leaves proposals for review"
    sessions = count(len(session_folders(root)), "session")
    yield Diagnosis("ok", f"Capture {asks} and {accepts}; {sessions} on disk.")
    yield from _inbox(root)
    yield _maintenance(root)


def _inbox(root: Path) -> Iterator[Diagnosis]:
    inbox = f"{root}/.dd/inbox"
    found = system.file_type(inbox)
    if found not in (0, system.FOLDER):
        message = ".dd/inbox is not a plain folder, so agents cannot propose memories."
        yield Diagnosis("warning", message, "Remove it.")
    elif found and (left := [n for n in os.listdir(inbox) if n.endswith((".json", ".toml"))]):
        message = f".dd/inbox holds {count(len(left), 'file')} that DD rejected or has yet to read."
        yield Diagnosis("warning", message, "Have an agent correct them, or delete them.")


def _maintenance(root: Path) -> Diagnosis:
    started, finished = modified(f"{root}/.dd/local/{FOLDER}/{STARTED}"), last_finished(root)
    if is_damaged(root):
        message = "The usage counters are damaged or came from elsewhere, and will start afresh."
        return Diagnosis("warning", message, _MAINTAIN)
    if finished < started < time.time() - _LONGEST_RUN:
        return Diagnosis("warning", "The last maintenance did not finish.", _MAINTAIN)
    if not finished:
        return Diagnosis("ok", "Maintenance has not run yet; a session's start runs it daily.")
    days = int((time.time() - finished) // DAY)
    when = f"{count(days, 'day')} ago" if days > 0 else "within a day"
    return Diagnosis("ok", f"Maintenance last ran {when}.")
