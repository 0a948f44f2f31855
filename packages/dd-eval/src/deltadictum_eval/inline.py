"""What a team has before DD: all of its knowledge in the guide."""

from collections import defaultdict
from collections.abc import Iterable

from deltadictum_core.api.adopting import record_of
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
    adopted = [memory for memory in absent if record_of(memory).adopted]
    others = [memory for memory in absent if not record_of(memory).adopted]
    exported = guide(others).files[GUIDE].partition("\n")[2].lstrip() if others else ""
    return _as_first_written(adopted, guides) + exported


def _as_first_written(adopted: list[Memory], guides: str) -> str:
    """The pieces under their headings. An export adds triggers, which the team never paid for."""
    sections: dict[tuple[str, str], list[str]] = defaultdict(list)
    for memory in sorted(adopted, key=lambda it: (record_of(it).source, record_of(it).position)):
        sections[record_of(memory).source, record_of(memory).heading].append(memory.body)
    blocks: list[str] = []
    for (_, heading), bodies in sections.items():
        is_cut = heading and f"# {heading}\n" not in guides
        blocks += [f"## {heading}", *bodies] if is_cut else bodies
    return "".join(f"{block}\n\n" for block in blocks)
