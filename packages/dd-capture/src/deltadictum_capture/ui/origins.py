"""Where a memory came from, in the words that pages use."""

from deltadictum_core.api.adopting import record_of
from deltadictum_core.api.model import Memory
from deltadictum_core.api.sources import PROJECT
from deltadictum_core.api.store import Entry, is_agents_change

_LESSONS = {
    "failure": "Learnt from failures",
    "instruction": "Learnt from what you told agents",
    "note": "Learnt from agents' notes",
    "revert": "Learnt from reverts",
    "companion": "Learnt from files that change together",
}


def group_of(entry: Entry) -> str:
    """The heading under which a candidate is reviewed: its guide, its lesson or its author."""
    memory = entry.memory
    if guide := record_of(memory).source:
        return guide
    if lesson := memory.review.learned:
        group = _LESSONS.get(lesson.source, "Learnt from past work")
    else:
        group = "Proposed by agents" if memory.origin == "model_initiated" else "Written by people"
    return group if entry.source == PROJECT else f"{group} ({entry.source.label})"


def review_order(entry: Entry) -> tuple[bool, int, str, int]:
    """Guides come first, those at the root before the others, each with its pieces in order."""
    record = record_of(entry.memory)
    cited = [it.lines[0] for it in entry.memory.evidence if it.lines and it.path == record.source]
    position = cited[0] if cited else record.position
    return not record.source, record.source.count("/"), group_of(entry), position


def author_of(memory: Memory) -> str:
    if is_agents_change(memory):
        return "changed by an agent"
    if guide := record_of(memory).source:
        return f"from {guide}"
    if memory.review.learned:
        return "from past work"
    return "by an agent" if memory.origin == "model_initiated" else "by a person"


def worth_saying(reasons: tuple[str, ...]) -> list[str]:
    """Without the reason that every piece of a guide has, which its group's heading gives."""
    return [reason for reason in reasons if not reason.startswith("adopted from ")]


def is_still_in_guide(memory: Memory) -> bool:
    """Whether `adopt` took it from a guide that has not been cut since."""
    record = record_of(memory)
    return record.adopted and not (record.moved or record.gone)
