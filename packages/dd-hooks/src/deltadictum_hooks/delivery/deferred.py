"""A queue for text that a harness would drop or cut at this moment.

The queue is a file of rows, each a finished message, changed only under the ledger's lock.
"""

from deltadictum_core.api import local
from deltadictum_core.api.delivery import CLOSING, printable, render, shortened, spell_out
from deltadictum_core.api.events import Call, Outcome, Prompt, TurnEnd
from deltadictum_core.api.local import Session
from deltadictum_core.api.system import FOOTPRINT_BYTES, file_type
from deltadictum_hooks.hook_run import HookRun
from deltadictum_hooks.protocol import Answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_HELD = (
    'DD - held, not run, for the note "{}". Its text comes with your next tool call: make that a '
    "read. Repeating this call is fine. The user's explicit request wins."
)
_HELD_FOR = "DD - held, not run. Repeating is fine.\n{}\nThe user's explicit request wins."
_GIVEN = "The note above."
_EARLIER = "DD - an earlier call was held for the following. A repeat of that call passes."


def defer(run: HookRun, answer: Answer | None) -> Answer | None:
    """Queue text that this harness would drop or cut, and send it with the next tool call."""
    adapter, moment, session = run.adapter, run.received.moment, run.session()
    if answer and answer.held:
        fits = adapter.measure(answer.text) <= adapter.HOLD_LIMIT
        return answer if fits else _short_hold(run, answer)
    if answer and answer.text and not run.received.heard:
        _postpone(session, answer.text, hold=False)
        return Answer(notice=answer.notice)
    can_speak = run.received.heard and isinstance(moment, (Prompt, Call, Outcome, TurnEnd))
    if not can_speak or not file_type(f"{session.existing_folder()}/{_file_name(session)}"):
        return answer
    answer = answer or Answer()
    return Answer(_with_waiting(run, answer.text), notice=answer.notice)


def waiting_text(session: Session) -> str:
    """The queued text. The ledger counts it as told, although the model has yet to see it."""
    return "\n".join([row["text"] for row in _rows(session)])


def _file_name(session: Session) -> str:
    return f"carried-{session.agent}.jsonl"


def _rows(session: Session) -> "list[dict[str, Any]]":
    rows = local.read_rows(f"{session.folder()}/{_file_name(session)}", FOOTPRINT_BYTES)
    # The file may have come with a clone. A memory's own text passes unchanged.
    rows = [row for row in rows if isinstance(row.get("text"), str)]
    return [row | {"text": spell_out(row["text"])} for row in rows]


def _postpone(session: Session, text: str, *, hold: bool) -> None:
    from deltadictum_hooks.delivery.ledger import LedgerFile

    with LedgerFile(session):
        path = f"{session.folder()}/{_file_name(session)}"
        local.append_rows(path, [{"text": text, "hold": hold}], FOOTPRINT_BYTES)


def _short_hold(run: HookRun, answer: Answer) -> Answer:
    """The denial has the first memory whole if that fits, and otherwise its title."""
    from deltadictum_core.api.message import OPENING

    adapter, session, first = run.adapter, run.session(), answer.held[0]
    waiting, wholes = waiting_text(session), [render(memory) for memory in answer.held]
    reason = _HELD_FOR.format(wholes[0])
    if adapter.measure(reason) > adapter.HOLD_LIMIT or wholes[0] in waiting:
        title, room = printable(first.title), adapter.HOLD_LIMIT - len(_HELD)
        reason = _HELD.format(shortened(title, room))
    text = answer.text.replace(OPENING, _EARLIER, 1)
    for whole in [whole for whole in wholes if whole in waiting or whole in reason]:
        text = text.replace(whole, _GIVEN)
    if wholes[0] not in reason or text.split("\n")[2:] != [_GIVEN, CLOSING]:
        _postpone(session, text, hold=True)
    return Answer(reason, held=answer.held, notice=answer.notice)


def _with_waiting(run: HookRun, text: str) -> str:
    """Join as many queued messages as fit, oldest first. The others wait for the next moment."""
    from deltadictum_hooks.delivery.ledger import LedgerFile

    session, said = run.session(), ""
    run.index(run.home)  # For the project's own limit.
    with LedgerFile(session):
        rows = _rows(session)
        if isinstance(run.received.moment, TurnEnd):
            # Only a hold is worth sending the agent back for, and this answer cannot wait.
            rows.sort(key=lambda row: not row.get("hold"))
            said, due = text, [row for row in rows if row.get("hold")]
        else:
            due = rows = [*rows, {"text": text}] if text else rows
        for row in due[:]:
            start = said.removesuffix(CLOSING) if row["text"].endswith(CLOSING) else said
            both = f"{start.rstrip()}\n{row['text']}".lstrip()
            if said and run.adapter.measure(both) > run.limit():
                break
            said, rows = both, rows[1:]
        path = f"{session.folder()}/{_file_name(session)}"
        local.remove(path)
        if rows:
            local.append_rows(path, rows, FOOTPRINT_BYTES)
    return said
