"""Answering each new content of the inbox once, whichever hooks and sessions notice it."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from deltadictum_capture.inbox import watch
from deltadictum_capture.inbox.admission import judge_file
from deltadictum_capture.inbox.surroundings import AdmissionContext
from deltadictum_capture.inbox.verdict import Verdict, size
from deltadictum_capture.inbox.watch import INBOX, KEEP_ANSWER
from deltadictum_core.api import footprint, git, local
from deltadictum_core.api.local import Session
from deltadictum_core.api.system import (
    MEMORY_FILE_BYTES,
    os,
    read_file,
    sha256,
    stamp,
    wait_for_lock,
)

# Both together stay well within the time that a harness gives a hook.
_WAIT_SECONDS, _WORK_SECONDS = 12, 8
_MOST_BYTES = 8000
# For the closing lines, and for what else the hook says in the same message.
_SPARE_BYTES = 600
_ROOM_FOR_AN_ANSWER = 1000
_MORE = "More inbox files wait, and are answered after your next call."


def answer_files(session: Session, *, stopping: bool) -> str:
    with _locked(session.root) as is_ours:
        around = AdmissionContext(session)
        answers = _answer_new(around) if is_ours else []
    if answers and (stopping or _was_asked(around)):
        answers.append(KEEP_ANSWER)
    return "\n".join(answers)


@contextmanager
def _locked(root: str) -> Iterator[bool]:
    """False if another hook keeps the lock; the files then wait for the next one."""
    descriptor = local.open_for_update(f"{local.ensure_folder(root)}/inbox.lock")
    try:
        yield wait_for_lock(descriptor, _WAIT_SECONDS)
    finally:
        os.close(descriptor)


def _answer_new(around: AdmissionContext) -> list[str]:
    root, answers = around.session.root, list[str]()
    names, known = watch.inbox_names(root), watch.read_answered(root)
    answered = {key: known[key] for key in map(watch.key, names) if key in known}
    room = min(around.settings.delivery_limit, _MOST_BYTES) - _SPARE_BYTES
    deadline, cloned = time.monotonic() + _WORK_SECONDS, _committed(around.root)
    try:
        for name in watch.unanswered(root, names, answered):
            if room < _ROOM_FOR_AN_ANSWER or time.monotonic() > deadline:
                return [*answers, _MORE]
            if verdict := _answer(around, name, answered, is_cloned=name in cloned):
                answers.append(verdict.text(f"{INBOX}/{name}", room))
                room -= size(answers[-1]) + 1
    finally:
        state = f"{local.ensure_folder(root)}/{watch.ANSWERED}"
        local.replace_file(state, json.dumps(answered).encode())
    return answers


def _answer(
    around: AdmissionContext, name: str, answered: dict[str, list[str]], *, is_cloned: bool
) -> Verdict | None:
    path, key = f"{around.session.root}/{INBOX}/{name}", watch.key(name)
    seen, content = stamp(path), read_file(path, MEMORY_FILE_BYTES)
    digest = sha256(content or b"")
    is_new = digest not in answered.get(key, ())
    answered[key] = [seen, digest]  # Before judging, so that a bug cannot slow every later hook.
    if is_cloned or not is_new or not seen:
        return None
    verdict = judge_file(around, name, content)
    footprint.append(around.session, [verdict.row(name)])
    if verdict.result == "rejected":  # It stays, perhaps with a secret in it.
        _keep_out_of_git(around.root)
    elif stamp(path) == seen:
        local.remove(path)
        del answered[key]
    return verdict


def _keep_out_of_git(root: Path) -> None:
    """`init` sees to that, but a `.dd/` may have been made by hand."""
    if git.run_git(root, "check-ignore", "-q", f"{INBOX}/any") is None:
        local.hide_from_git(f"{root.as_posix()}/{INBOX}")


def _committed(root: Path) -> set[str]:
    """The files that are as git has them: no agent wrote those here."""
    tracked = git.git_names(root, "ls-files", "-z", "--", INBOX)
    changed = git.git_names(root, "ls-files", "-z", "--modified", "--", INBOX) if tracked else []
    return {path.split("/")[2] for path in set(tracked) - set(changed) if path.count("/") > 1}


def _was_asked(around: AdmissionContext) -> bool:
    turn = around.history.rows[around.history.turn_start :]
    return not around.session.agent and any(row["type"] == "ask" for row in turn)
