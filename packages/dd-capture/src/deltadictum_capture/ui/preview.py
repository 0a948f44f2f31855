"""The message in which a memory reaches an agent."""

from attrs import frozen

from deltadictum_core.api.delivery import CLOSING, estimate_tokens, heading, place_of, render
from deltadictum_core.api.events import Event
from deltadictum_core.api.lint import Context
from deltadictum_core.api.model import Memory
from deltadictum_core.api.store import compile_memory


@frozen
class Delivery:
    """Three lines. `tokens` are the memory's own: the other two are shared within a message."""

    heading: str
    text: str
    closing: str
    tokens: int


def delivery_of(memory: Memory, context: Context) -> Delivery:
    text = render(compile_memory(memory, context.root))
    return Delivery(heading(_place(memory, context)), text, CLOSING, estimate_tokens(text))


def _place(memory: Memory, context: Context) -> str:
    """Somewhere that the first trigger fires."""
    trigger = memory.triggers[0]
    if not trigger.paths and trigger.on[0] in ("prompt", "run", "search"):
        return place_of(Event(trigger.on[0]))
    files = context.coverage.covered(trigger.paths or ("**",), trigger.not_paths)
    return place_of(Event("read", min(files, default="the file's path")))
