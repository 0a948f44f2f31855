"""What Gemini CLI's payloads leave out: whose call it is, and whether the model has forgotten."""

from deltadictum_core.api.events import Call, Outcome, Prompt, SessionStart, TurnEnd
from deltadictum_core.api.local import Session, remove, replace_file
from deltadictum_core.api.system import open_file, os, read_at, read_file
from deltadictum_hooks.protocol import HookInput

_SPAWN = "invoke_agent"
# What a transcript says at a compaction, at a rewind, and when old results give way to previews.
# Inside a message's text, the quotes would be escaped.
_LOSSES = (b'"removeIds":["', b'{"$rewindTo":"', b'"output":"<tool_output_masked>')
_OVERLAP_BYTES = 64
_CHUNK_BYTES = 1 << 20
_REREAD_BYTES = 16 * 1024  # Reading this much again is quicker than saving the position.


def infer(received: HookInput, session: Session, transcript: str) -> None:
    moment = received.moment
    if isinstance(moment, SessionStart):
        return
    folder = session.folder()
    if _has_forgotten(transcript, f"{folder}/transcript-position"):
        from deltadictum_hooks.delivery.ledger import rearm

        rearm(session)
    # A subagent's calls look like its parent's, but lie between the two hooks of its spawning.
    path = f"{folder}/subagents"
    call = moment.call if isinstance(moment, Outcome) else moment
    if isinstance(moment, (Prompt, TurnEnd)):
        remove(path)  # A spawning that was cancelled has no second hook.
    elif isinstance(call, Call) and call.tool == _SPAWN:
        _count_subagent(session, path, starts=call is moment)
    else:
        received.agent = "".join(_running(path)[-1:])


def _running(path: str) -> list[str]:
    return (read_file(path, 4096) or b"").decode("ascii", "replace").split()


def _count_subagent(session: Session, path: str, *, starts: bool) -> None:
    """Subagents that run side by side cannot be told apart, and count as the newest of them."""
    from deltadictum_hooks.delivery.ledger import LedgerFile

    with LedgerFile(session):
        names = [*_running(path), os.urandom(4).hex()] if starts else _running(path)[1:]
        replace_file(path, " ".join(names).encode())


def _has_forgotten(transcript: str, position_file: str) -> bool:
    """Whether the transcript says that the history lost text since DD last looked."""
    try:
        descriptor = open_file(transcript)
    except (OSError, ValueError):
        return False
    try:
        found = os.fstat(descriptor)
        file, _, offset = (read_file(position_file, 100) or b"").partition(b" ")
        is_known = file == b"%d" % found.st_ino and offset.isdigit()
        start = int(offset) if is_known and int(offset) <= found.st_size else 0
        lost = False
        for at in range(start, found.st_size, _CHUNK_BYTES):
            chunk = read_at(descriptor, at, min(_CHUNK_BYTES + _OVERLAP_BYTES, found.st_size - at))
            lost = lost or any(map(chunk.__contains__, _LOSSES))
    finally:
        os.close(descriptor)
    if lost or found.st_size - start > _REREAD_BYTES:
        replace_file(position_file, b"%d %d" % (found.st_ino, found.st_size))
    return lost
