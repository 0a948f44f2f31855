"""Noticing that an agent changed a memory without using the inbox.

The command line records every change as a person's, so only the hook can tell that it was not.
"""

from deltadictum_capture.inbox.watch import inbox_path
from deltadictum_core.api.events import CHANGES, Call, Event, Outcome
from deltadictum_core.api.local import Session
from deltadictum_core.api.system import absolute, packages_above

_MEMORIES = ".dd/memories/"
_DECISIONS = ("accept", "add", "adopt", "archive", "dispute", "edit", "import", "reject", "restore")
# Without a memory to act on, these only report.
_WHEN_NAMED = ("review", "verify")
_HARMLESS = ("--help", "-h", "--dry-run")
_INTERPRETERS = ("python", "node", "ruby", "perl", "deno", "bun")
_CHANGING_CALLS = ("write", "remove", "unlink", "rmtree", "rmSync")
_CHANGED = " What you changed now waits for review, as unreviewed."
_DELETED = " DD kept a copy of what you deleted, outside git, for a person to review."
_POINTER = (
    "DD - memories are a person's to change. Propose one by writing {inbox}/<name>.json with its "
    'keys, or ask with {"request": "archive|revise|dispute", "target": "<topic>", "why": "..."}.'
)


def before_call(session: Session, call: Call) -> None:
    if (files := _written(call.events, call.command)) or _decisions(call.events):
        from deltadictum_capture.inbox.before_call import save_before

        for folder, names in _by_store(session, files).items():
            save_before(session.in_package(folder), call, names)


def point_to_inbox(session: Session, outcome: Outcome) -> str:
    call = outcome.call
    files, commands = _written(call.events, call.command), _decisions(call.events)
    if not files and not commands:
        return ""
    from pathlib import Path

    from deltadictum_capture.inbox.attribution import mark_unreviewed
    from deltadictum_capture.inbox.before_call import BeforeCall, take_before

    stores = _by_store(session, files)
    befores = {folder: take_before(session.in_package(folder), call) for folder in stores}
    pointer = _POINTER.replace("{inbox}", inbox_path(session.root, 1000))
    if outcome.status and not call.command:
        return pointer
    if commands:  # A command reaches the memories of every package.
        from deltadictum_core.api.sources import find_packages

        befores = (
            dict.fromkeys(find_packages(Path(session.root)), BeforeCall(befores[""].at, 0, {}))
            | befores
        )
    marked = [
        mark_unreviewed(Path(session.root, folder), before, stores.get(folder, []), commands)
        for folder, before in befores.items()
    ]
    changed, deleted = map(any, zip(*marked, strict=True))
    return pointer + (_CHANGED if changed else "") + (_DELETED if deleted else "")


def _by_store(session: Session, files: list[str]) -> dict[str, list[str]]:
    """The files' names by the folder of their package. The project's is empty, and always there."""
    stores: dict[str, list[str]] = {"": []}
    for path in files:
        above = packages_above(absolute(path, session.root), session.root)
        stores.setdefault(above[0] if above else "", []).append(path.partition(_MEMORIES)[2])
    return stores


def _written(events: list[Event], command: str) -> list[str]:
    """The memory files that the call wrote or deleted, other than by bringing in git's version.

    These are paths, or patterns: after the call, a glob of deleted files expands to nothing.
    """
    paths = [event.path for event in events if event.kind in CHANGES and _by_hand(event)]
    layers = [words for event in events for words in event.commands if words]
    if any(words[0] == "rm" or "-delete" in words for words in layers):  # As in `find | xargs rm`.
        paths += [event.path for event in events if event.kind == "search" and not paths]
    if any(words[0].startswith(_INTERPRETERS) for words in layers) and any(
        call in command for call in _CHANGING_CALLS
    ):
        paths += command.replace("'", " ").replace('"', " ").split()
    paths = [f"{path}/*" if path.endswith(_MEMORIES[:-1]) else path for path in paths]
    return [path for path in paths if _MEMORIES in path]


def _by_hand(event: Event) -> bool:
    return all(words[:1] != ["git"] or "rm" in words for words in event.commands)


def _decisions(events: list[Event]) -> list[list[str]]:
    """The arguments of each `deltadictum` command that changes a memory."""
    layers = [words for event in events if event.kind == "run" for words in event.commands]
    ours = [words[1:] for words in layers if words[:1] in (["deltadictum"], ["deltadictum_core"])]
    return [arguments for arguments in ours if arguments and _decides(*arguments)]


def _decides(verb: str, *rest: str) -> bool:
    if any(word in _HARMLESS for word in rest):
        return False
    return verb in _DECISIONS or (verb in _WHEN_NAMED and any(word != "--json" for word in rest))
