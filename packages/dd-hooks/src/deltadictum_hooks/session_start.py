"""A session's start: forget what the model forgot, tidy `.dd/local/`, and greet the person."""

from deltadictum_core.api import local
from deltadictum_core.api.delivery import printable
from deltadictum_core.api.events import SessionStart
from deltadictum_core.api.extensions import __version__
from deltadictum_core.api.index import AT_START, Index
from deltadictum_core.api.local import PROBE_SESSION
from deltadictum_core.api.system import FILE, FOLDER, count, file_type, lint_command, os
from deltadictum_hooks.capture import observe
from deltadictum_hooks.delivery.ledger import rearm
from deltadictum_hooks.diagnosis.last_run import note_run
from deltadictum_hooks.hook_run import HookRun
from deltadictum_hooks.protocol import Answer

_CANNOT_WRITE = ".dd/ is read-only or its disk is full, so nothing new is saved."
# Capture prunes sooner. This is what bounds the folder where capture is not installed.
_KEEP_DAYS = 30


def at_session_start(run: HookRun, start: SessionStart) -> Answer | None:
    has_opted_in = bool(run.home and file_type(f"{run.home}/.dd"))
    if start.forgot:
        for root in filter(
            None, [run.home, *([] if has_opted_in else _projects_in(run.received.cwd))]
        ):
            rearm(run.session(root))
    if not run.home or start.mid_turn:
        return None
    state_root = run.state_root(run.home)
    local.hide_from_git(local.ensure_folder(state_root))
    local.prune_sessions(state_root, _KEEP_DAYS)
    if not has_opted_in:  # Only personal memories arrive here, and they need no greeting.
        run.index(run.home, AT_START)
        return None
    line = _opening_line(run.index(run.home, AT_START), _count_removed(run.home))
    news = "" if state_root == run.home else _CANNOT_WRITE
    if run.received.session != PROBE_SESSION:
        note_run(run.home, run.adapter.NAME)
        news += observe(run)
    return Answer(notice=printable(f"{line} {news}".strip()))


def _projects_in(folder: str) -> list[str]:
    """A session started beside several projects keeps a ledger in each one that it touches."""
    inside = (
        [f"{folder}/{name}" for name in os.listdir(folder)] if file_type(folder) == FOLDER else []
    )
    return [path for path in inside if file_type(f"{path}/.dd") == FOLDER]


def _count_removed(root: str) -> int:
    """How many deleted memories wait for a person. The copy of a file that is back is dropped."""
    folder, waiting = local.existing_folder(root, local.REMOVED), 0
    for name in os.listdir(folder) if folder else ():
        if file_type(f"{root}/.dd/memories/{name}"):
            local.remove(f"{folder}/{name}")
        elif file_type(f"{folder}/{name}") == FILE:
            waiting += 1
    return waiting


def _opening_line(index: Index | None, removed: int) -> str:
    if index is None:
        return "DD: the memories are not compiled yet. If this stays, run `deltadictum doctor`."
    header = index.header
    to_review = header["to_review"] + removed
    waiting = f", {to_review} to review" if to_review else ""
    line = f"DD: {count(header['live'], 'live memory')}{waiting}."
    line += " Review with `deltadictum review`."
    faults = []
    if header["skipped"]:
        names = ", ".join(header["first_skipped"]) + (", ..." if header["skipped"] > 3 else "")
        faults.append(f"{count(header['skipped'], 'file')} skipped ({names})")
    if header["bad_checks"]:
        faults.append(f"{count(header['bad_checks'], 'check')} left out")
    if header["needs_version"]:
        faults.append(
            f"the project asks for DD {header['needs_version']} and this is {__version__}"
        )
    elif header["bad_settings"]:
        faults.append("a setting is wrong")
    lint = lint_command(header["first_skipped"])
    return f"{line} Note: {', '.join(faults)}; see `{lint}`." if faults else line
