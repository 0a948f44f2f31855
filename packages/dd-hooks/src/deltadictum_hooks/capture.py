"""The calls into the capture package, where it is installed.

A failure in there is logged and goes no further, so that it costs no delivery and no check.
"""

import sys

from deltadictum_core.api.events import (
    Call,
    Event,
    Moment,
    Outcome,
    Prompt,
    Refusal,
)
from deltadictum_core.api.system import FOLDER, file_type, os, read_file, relative
from deltadictum_hooks.hook_run import HookRun

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

_PACKAGE = "deltadictum_capture"


def observe(run: HookRun) -> str:
    """What capture says at this moment: to the person at a session's start, else to the agent."""
    return _call(run, "observe", lambda: [_at_home(run)])


def observe_refusals(run: HookRun, refusals: "Sequence[Refusal]") -> str:
    """What capture says about the reasons for which the person has just refused calls."""
    for refusal in refusals:
        refusal.call.events = _inside(refusal.call.events, run.home)
    return _call(run, "observe", lambda: [(refusal, run.received.cwd) for refusal in refusals])


def answer(run: HookRun) -> str:
    """What capture says to the agent at the turn's end."""
    return _call(run, "answer", lambda: [_at_home(run)])


def _call(
    run: HookRun, function: str, moments: "Callable[[], Sequence[tuple[object, ...]]]"
) -> str:
    """Call one of capture's functions for each of `moments`, and return the last thing it says."""
    if not is_installed() or run.state_root(run.home) != run.home:  # It could save nothing.
        return ""
    try:
        hook = getattr(__import__(f"{_PACKAGE}.hook", fromlist=[function]), function)
        texts = [str(hook(run.session(), *arguments) or "") for arguments in moments()]
        return next(filter(None, reversed(texts)), "")
    except Exception as error:
        from deltadictum_hooks.diagnosis.failures import log_error

        log_error(run.home, error)
        return ""


def _inside(events: list[Event], root: str) -> list[Event]:
    """The events of one project, with their paths relative to it."""
    found = [(event, event.path and relative(event.path, root)) for event in events]
    return [event.at(path) for event, path in found if path is not None]


def _at_home(run: HookRun) -> tuple[Moment] | tuple[Moment, str]:
    """The moment with the events of the home project only, their paths relative to it.

    A call's outcome is followed by the folder in which it began.
    """
    moment, events = run.received.moment, run.events.get(run.home, [])
    if isinstance(moment, Prompt):
        return (Prompt(moment.text, events, from_person=moment.from_person),)
    if isinstance(moment, Call):
        return (Call(events, moment.command, moment.tool, moment.id),)
    if not isinstance(moment, Outcome):
        return (moment,)
    command, cwd = moment.call.command, run.received.cwd
    if (start := run.starting_folder(command)) != cwd:
        from deltadictum_core.api.shell import read_command

        events, cwd = _inside(read_command(command, start), run.home), start
    call = Call(events, command, moment.call.tool, moment.call.id)
    return Outcome(call, moment.status, moment.output), cwd


def is_installed() -> bool:
    folders = sys.path[::-1]  # The folders that `install` recorded come last.
    if any(file_type(f"{folder}/{_PACKAGE}", follow=True) == FOLDER for folder in folders):
        return True
    # An editable copy added since then is named only by a .pth file, which `-S` leaves unread.
    for folder in folders:
        if folder.endswith("-packages") and file_type(folder, follow=True) == FOLDER:
            for name in os.listdir(folder):
                if _PACKAGE in name and name.endswith(".pth"):
                    sys.path += (
                        (read_file(f"{folder}/{name}", 1 << 16) or b"").decode().splitlines()
                    )
                    return True
    return False
