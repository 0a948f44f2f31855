"""What the hooks before and after a call add to the session's record (see `calls`)."""

import time

from deltadictum_core.api.events import CHANGES, Call, Event, Outcome, PowerShellLine
from deltadictum_core.api.index import Index
from deltadictum_core.api.local import Session
from deltadictum_core.api.system import (
    FILE,
    absolute,
    checksum,
    encode,
    file_type,
    find_root,
    is_same_file,
    real_name,
)
from deltadictum_hooks.hook_run import HookRun
from deltadictum_hooks.turn import calls
from deltadictum_hooks.turn.reach import changes_unnamed_files, only_looks, rewrites_many_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from deltadictum_hooks.turn.calls import Row

# Any other git command that writes may put stored content into the work tree, as may an alias.
_NOT_MOVING = ("commit", "mv", "rm", "clean", "init", "clone", "worktree")
_MOST_WORDS = 100
_LONGEST_TICK = 0.016


def before_call(run: HookRun, call: Call) -> None:
    for root in _roots(run, call):
        if (index := run.index(root)) and index.header["file_checks"]:
            _begin_call(run, index, call)


def _begin_call(run: HookRun, index: Index, call: Call) -> None:
    session, changes = run.session(index.root), _changes(run, index.root)
    # A prompt is heard only where the session stood at the time.
    is_elsewhere = index.root != run.home or file_type(f"{index.root}/.git") == FILE
    if is_elsewhere and not file_type(f"{session.folder()}/{calls.START_FILE}"):
        from deltadictum_hooks.turn.start import join_turn

        join_turn(run, index)
    row = _call_row(run, index.root, call)
    if row["moves"]:
        from deltadictum_hooks.turn.changes import before_git_moves

        before_git_moves(session, index, _git_commands(call))
    elif row["runs"] and rewrites_many_files(call):
        from deltadictum_hooks.turn.changes import note_changed_files

        note_changed_files(session, index)
    if changes:
        from deltadictum_hooks.turn.files import note_before_change

        row["paths"] |= note_before_change(session, index, changes)
    calls.append(session, calls.CALLS, [row])


def _call_row(run: HookRun, root: str, call: Call) -> "Row":
    changes, commands = _changes(run, root), _git_commands(call)
    verbs = {words[0] for words in commands}
    moves = bool(changes and verbs & {"show", "cat-file"}) or any(
        words[0] not in _NOT_MOVING and not only_looks(["git", *words]) for words in commands
    )
    runs = changes_unnamed_files(call)
    row = {
        "type": "call",
        "id": call.id,
        "key": _key(call),
        "agent": run.received.agent,
        "paths": dict.fromkeys([event.path for event in changes], ""),
        "runs": runs,
        "lingers": (runs or bool(call.command)) and getattr(run.adapter, "COMMANDS_LINGER", False),
        "moves": moves,
    }
    if moves and "commit" in verbs:  # No later hook may see these commits on disk.
        from deltadictum_hooks.turn.history import reflog_top

        row["reflog"] = reflog_top(root)
    return row


def _key(call: Call) -> int:
    """What a call and its end have in common. A file that it made is also edited by then."""
    paths = dict.fromkeys([event.path for event in call.events])
    return checksum(encode(call.command or "\n".join(paths)))


def after_call(run: HookRun, outcome: Outcome) -> None:
    call = outcome.call
    for root in _roots(run, call):
        # A worktree that this very call made has no index yet.
        index = run.index(root) if root != run.home else run.compiled(root)
        if not (index and index.header["file_checks"]):
            continue
        session, changes = run.session(root), _changes(run, root)
        if root != run.home and not file_type(f"{session.folder()}/{calls.CALLS}"):
            _copy_start(run, session, call)
        running = outcome.running or (bool(call.command) and _detaches(call.command, root))
        failed = bool(outcome.status) and not call.command  # A command may write, and then fail.
        end = {"type": "end", "failed": failed, "running": running, "runs": False}
        now = calls.append(session, calls.CALLS, [_call_row(run, root, call) | end])
        if changes:
            from deltadictum_hooks.turn.files import note_files

            note_files(session, index, [event.path for event in changes])
        _wait_for_next_tick(session, now)


def _copy_start(run: HookRun, session: Session, call: Call) -> None:
    from deltadictum_hooks.turn.start import link_projects

    link_projects(run.session(), session)
    rows, key = calls.read_rows(run.session(), calls.CALLS), _key(call)
    starts = [row for row in rows if row.get("type") == "call" and row.get("key") == key]
    calls.append(session, calls.CALLS, [row | {"paths": {}} for row in starts[-1:]])


def _wait_for_next_tick(session: Session, now: int) -> None:
    """File times move in ticks of a few milliseconds. No later write may share the call's last."""
    deadline = time.monotonic() + _LONGEST_TICK
    while calls.clock(session) == now and time.monotonic() < deadline:
        time.sleep(0.0005)


def _changes(run: HookRun, root: str) -> list[Event]:
    """A file that is written through a link is judged under its own name."""
    events = [event for event in run.events.get(root, ()) if event.kind in CHANGES]
    return [event.at(real_name(root, event.path)) for event in events]


def _roots(run: HookRun, call: Call) -> list[str]:
    """The projects that a call can change: those whose files or folders it names, and its own."""
    roots = [root for root in run.events if _changes(run, root)]
    if changes_unnamed_files(call):
        found = {find_root(folder) for folder in _places(call, run.received.cwd)} - {run.home}
        roots += [run.home, *[root for root in found if root and not is_same_file(root, run.home)]]
    return list(dict.fromkeys(roots))


def _places(call: Call, cwd: str) -> list[str]:
    """The paths and folders that a command mentions. Only an unusual one is parsed again."""
    words = call.command.replace(";", " ").split()
    targets = [word for number, word in enumerate(words[1:]) if words[number] in ("cd", "(cd")]
    is_powershell = isinstance(call.command, PowerShellLine)
    if is_powershell or any(word[0] in "\"'$~" or word[-1] == "\\" for word in targets):
        from deltadictum_core.api.shell import simple_commands

        targets += [step.cwd for step in simple_commands(call.command, cwd) if step.cwd]
    words += [word for event in call.events for layer in event.commands for word in layer]
    paths = dict.fromkeys([*targets, *[word.strip("'\"()") for word in words if "/" in word]])
    return [absolute(path, cwd) for path in list(paths)[:_MOST_WORDS]]


def _git_commands(call: Call) -> list[list[str]]:
    """The words of each git command in the call, from its subcommand on."""
    if "git" not in call.command.lower():
        return []
    from deltadictum_core.api.shell import git_subcommand

    layers = [words for event in call.events for words in event.commands if words[:1] == ["git"]]
    return [rest for words in layers if (rest := words[git_subcommand(words) :])]


def _detaches(command: str, cwd: str) -> bool:
    """Whether the command leaves a job behind with `&`."""
    if "&" not in command.replace("&&", "").replace(">&", "").replace("&>", ""):
        return False
    from deltadictum_core.api.shell import simple_commands

    steps = simple_commands(command, cwd)
    groups = any(
        f"{end}&" in command.replace(" ", "").replace("&&", "") for end in (")", "}", "done")
    )
    waits = bool(steps) and steps[-1].words[:1] == ["wait"]
    return not waits and (groups or any(step.then == "&" for step in steps))
