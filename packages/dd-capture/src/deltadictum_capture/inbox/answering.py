"""Answering each new or changed inbox file once, however many hooks notice it."""

import json
import time
from pathlib import Path

from deltadictum_capture.inbox import watch
from deltadictum_capture.inbox.admission import InboxAnswer, judge_file, size
from deltadictum_capture.inbox.context import AdmissionContext
from deltadictum_capture.inbox.watch import INBOX, KEEP_ANSWER
from deltadictum_core.api import footprint, git, local
from deltadictum_core.api.local import Session
from deltadictum_core.api.system import (
    MEMORY_FILE_BYTES,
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
    context, folder = AdmissionContext(session), local.ensure_folder(session.root)
    with open(local.open_for_update(f"{folder}/inbox.lock"), "rb") as lock:
        # If another hook keeps the lock, the files wait for the next one.
        answers = _answer_new(context) if wait_for_lock(lock.fileno(), _WAIT_SECONDS) else []
    turn = context.history.rows[context.history.turn_start :] if answers else []
    was_asked = not session.agent and any(row["type"] == "ask" for row in turn)
    if answers and (stopping or was_asked):
        answers.append(KEEP_ANSWER)
    return "\n".join(answers)


def _answer_new(context: AdmissionContext) -> list[str]:
    root, answers = context.session.root, list[str]()
    names, known = watch.inbox_names(root), watch.read_answered(root)
    answered = {key: known[key] for key in map(watch.key, names) if key in known}
    room = min(context.settings.delivery_limit, _MOST_BYTES) - _SPARE_BYTES
    deadline, cloned = time.monotonic() + _WORK_SECONDS, _committed(context.root)
    try:
        for name in watch.unanswered(root, names, answered):
            if room < _ROOM_FOR_AN_ANSWER or time.monotonic() > deadline:
                return [*answers, _MORE]
            if answer := _answer(context, name, answered, is_cloned=name in cloned):
                answers.append(answer.text(f"{INBOX}/{name}", room))
                room -= size(answers[-1]) + 1
    finally:
        state = f"{local.ensure_folder(root)}/{watch.ANSWERED}"
        local.replace_file(state, json.dumps(answered).encode())
    return answers


def _answer(
    context: AdmissionContext, name: str, answered: dict[str, list[str]], *, is_cloned: bool
) -> InboxAnswer | None:
    path, key = f"{context.session.root}/{INBOX}/{name}", watch.key(name)
    seen, content = stamp(path), read_file(path, MEMORY_FILE_BYTES)
    digest = sha256(content or b"")
    is_new = digest not in answered.get(key, ())
    answered[key] = [seen, digest]  # Before judging, so that a bug cannot slow every later hook.
    if is_cloned or not is_new or not seen:
        return None
    answer = judge_file(context, name, content)
    footprint.append(context.session, [answer.row(name)])
    if answer.result == "rejected":
        # It stays, perhaps with a secret in it, and an older branch has no `.dd/.gitignore`.
        if not git.git_names(context.root, "ls-files", "-z", "--", f"{INBOX}/.gitignore"):
            local.hide_from_git(f"{context.session.root}/{INBOX}")
    elif stamp(path) == seen:
        local.remove(path)
        del answered[key]
    return answer


def _committed(root: Path) -> set[str]:
    """The inbox files that came with the repository. No agent wrote those here."""
    tracked = git.git_names(root, "ls-files", "-z", "--", INBOX)
    changed = git.git_names(root, "ls-files", "-z", "--modified", "--", INBOX) if tracked else []
    return {path.split("/")[2] for path in set(tracked) - set(changed) if path.count("/") > 1}
