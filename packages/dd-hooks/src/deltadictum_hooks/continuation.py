"""Telling a continued turn from a new one, where a harness makes them look alike.

When DD sends the agent back at a turn's end, Copilot CLI and Gemini CLI report DD's words as a
typed prompt, and Gemini CLI may report the next stop as a first one. So DD keeps what it said.
"""

from deltadictum_core.api import local
from deltadictum_core.api.events import Prompt, TurnEnd
from deltadictum_core.api.system import encode, read_file
from deltadictum_hooks.hook_run import HookRun
from deltadictum_hooks.protocol import Answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_KEPT_BYTES = 200


def with_continuations(
    run: HookRun, respond: "Callable[[HookRun], Answer | None]"
) -> Answer | None:
    """Call `respond` for a prompt or a turn's end, once that is marked as DD's doing if it is."""
    session, moment = run.session(), run.received.moment
    path = f"{session.folder()}/sent-back-{session.agent}"
    said = read_file(path, _KEPT_BYTES)
    if isinstance(moment, Prompt) and said and said in encode(moment.text):
        run.received.moment, run.events = Prompt("", [], from_person=False), {}
        return respond(run)
    local.remove(path)
    if not isinstance(moment, TurnEnd):
        return respond(run)
    moment.again = moment.again or bool(said)
    answer = respond(run)
    if answer and answer.text:
        local.replace_file(path, encode(answer.text.strip())[:_KEPT_BYTES])
    return answer
