"""What a team has before DD: all of its knowledge in the guide."""

from collections.abc import Iterable

from deltadictum_core.api.export import GUIDE, guide
from deltadictum_core.api.model import Memory, live_memories
from deltadictum_eval.workspace.leaks import letters

# Adopting can put headings before a memory's text, so it is recognised by its end.
_ENDING_LETTERS = 60


def text_to_add(guides: str, memories: Iterable[Memory]) -> str:
    """The live memories that `guides` lacks, written as a guide but not marked as an export."""
    present = letters(guides)
    absent = [
        memory
        for memory in live_memories(memories)
        if letters(memory.body)[-_ENDING_LETTERS:] not in present
    ]
    return guide(absent).files[GUIDE].partition("\n")[2].lstrip() if absent else ""
