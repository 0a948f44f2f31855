"""The message in which a memory reaches an agent."""

from attrs import frozen

from deltadictum_core.delivery import CLOSING, estimate_tokens, heading, place_of, render
from deltadictum_core.events import Event
from deltadictum_core.index.build import compile_memory
from deltadictum_core.lint.rules import Context
from deltadictum_core.model.memory import Memory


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
