"""Noting how the work tree stands when a turn begins."""

from deltadictum_core.api import local
from deltadictum_core.api.checks import CheckRunner
from deltadictum_core.api.events import Prompt
from deltadictum_core.api.git import git_text, work_tree_status
from deltadictum_core.api.index import Index
from deltadictum_core.api.local import Session
from deltadictum_core.api.system import (
    FOLDER,
    absolute,
    file_type,
    parse_json,
    read_file,
    stamp,
    to_json,
)
from deltadictum_hooks.hook_run import HookRun
from deltadictum_hooks.turn import calls
from deltadictum_hooks.turn.files import version_on_disk
from deltadictum_hooks.turn.history import reflog_top, stashes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_BYTES = 256 * 1024 * 1024
_KEYS = {"at", "head", "reflog", "checks", "files"}


def sessions_of(run: HookRun) -> list[Session]:
    """The session in its own project, and in each other one where it has made a call."""
    home = run.session()
    roots = calls.other_projects(calls.read_rows(home, calls.CALLS))
    others = [run.session(root) for root in roots if file_type(f"{root}/.dd") == FOLDER]
    return [home, *(each for each in others if each.root != home.root and each.existing_folder())]


def at_prompt(run: HookRun, index: Index, prompt: Prompt) -> list[Session]:
    """Begin a turn. Returns the sessions whose last turn was interrupted, and so goes on."""
    interrupted = []
    for session in sessions_of(run):
        rows = calls.read_rows(session, calls.CALLS)
        if not prompt.from_person:  # A notification names the background call that has ended.
            jobs = [call for call in calls.calls_in(rows) if call.state == "background"]
            ends = [
                {"type": "end", "id": job.id} for job in jobs if job.id and job.id in prompt.text
            ]
            calls.append(session, calls.CALLS, ends)
            continue
        fresh = not calls.has_unjudged_calls(rows)
        calls.append(session, calls.CALLS, [{"type": "prompt", "fresh": fresh}])
        if not fresh:
            interrupted.append(session)
        elif session.root == run.home:
            _save_start(session, index)
        else:
            local.remove(f"{session.folder()}/{calls.START_FILE}")
    return interrupted


def join_turn(run: HookRun, index: Index) -> None:
    """Begin the turn in another project or worktree, at the first call that can change it."""
    session = run.session(index.root)
    _save_start(session, index)
    listed = git_text(index.root, "worktree", "list", "--porcelain").split("\n")
    tops = [line.removeprefix("worktree ") for line in listed if line.startswith("worktree ")]
    below_top = git_text(index.root, "rev-parse", "--show-prefix")
    for root in {run.home, *(absolute(below_top, top) for top in tops)} - {index.root}:
        if root == run.home or Session(root, run.received.session).existing_folder():
            link_projects(run.session(root), session)


def link_projects(first: Session, second: Session) -> None:
    """Have the turn's end judge both projects, in whichever of them the session then stands."""
    calls.append(first, calls.CALLS, [{"type": "project", "root": second.root}])
    calls.append(second, calls.CALLS, [{"type": "project", "root": first.root}])


def _save_start(session: Session, index: Index) -> None:
    """Save HEAD, the reflog's top, the stashes and each uncommitted file that a check judges."""
    previous, file = read_start(session), f"{session.folder()}/{calls.START_FILE}"
    local.remove(file)
    known = previous["files"] if previous and previous["checks"] == index.header["crc"] else {}
    now, status = calls.clock(session), work_tree_status(session.root)
    start = {
        "at": now,
        "head": status[0] if status else "",
        "reflog": reflog_top(session.root) if status else [],
        "checks": index.header["crc"],
        "files": _uncommitted(index, status[1], known) if status else {},
    }
    if status and (commits := stashes(session.root)):
        calls.append(session, calls.SEEN, [{"type": "sources", "commits": commits}])
    local.replace_file(file, to_json(start).encode())


def _uncommitted(index: Index, paths: list[str], known: "dict[str, Any]") -> "dict[str, Any]":
    files, runner = {}, CheckRunner()
    for path in paths:
        now = stamp(f"{index.root}/{path}")
        if path in known and known[path]["stamp"] == now:
            files[path] = known[path]
        elif memories := index.checks_on(path):
            saved = version_on_disk(index.root, path).save(runner, memories, path)
            files[path] = saved | {"stamp": now}
    return files


def read_start(session: Session) -> "dict[str, Any] | None":
    folder = session.existing_folder()
    try:
        start = parse_json(
            (folder and read_file(f"{folder}/{calls.START_FILE}", _MOST_BYTES)) or b""
        )
    except ValueError:
        return None
    whole = isinstance(start, dict) and set(start) == _KEYS
    return start if whole and f"{start['head']}0".isalnum() else None
