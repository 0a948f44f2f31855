"""Memories that arrive when the real ones would, at about their length, and teach nothing."""

from collections.abc import Iterable
from itertools import cycle, islice

from deltadictum_core.api.model import Memory, live_memories

# Plausible in any project, and of no use for any change to its code.
_NOTES = (
    ("The wiki moved last spring", "The old wiki pages redirect to the new space."),
    ("Planning is every second week", "Planning notes are kept with the calendar entry."),
    (
        "The logo has two versions",
        "The dark logo was drawn for slides and the light one for print.",
    ),
    ("The project once had another name", "Early slide decks still carry the working title."),
    ("Demos are recorded", "Recordings of the monthly demo stay on the shared drive for a year."),
    ("The chat channel was renamed", "Bookmarks to the earlier chat channel still open it."),
    ("The roadmap is redrawn each quarter", "Past roadmaps are filed by year, newest first."),
    ("Newcomers get a tour", "The tour takes about an hour and ends with lunch."),
    ("Retrospectives rotate their host", "The host of a retrospective picks its format."),
    ("The team survey is yearly", "Survey results are shared at the first meeting of the year."),
    ("Stickers come in one size", "The last batch of stickers was printed for a conference."),
)


def placebo_memories(memories: Iterable[Memory]) -> dict[str, Memory]:
    """A stand-in for each live memory, by the real one's id.

    It has the same kind, triggers and hold. It has no check, whose firing would be a hint.
    """
    live = live_memories(memories)
    return {memory.id: _stand_in(memory, number) for number, memory in enumerate(live)}


def _stand_in(memory: Memory, number: int) -> Memory:
    title = _NOTES[number % len(_NOTES)][0]
    length = min(len(memory.title) + len(memory.body) - len(title), 1400)
    sentences = (sentence for _, sentence in islice(cycle(_NOTES), number, None))
    body = next(sentences)
    while len(body) + len(sentence := next(sentences)) // 2 < length:
        body += f" {sentence}"
    return Memory(
        id=f"team-note-{number + 1}",
        topic=f"team/note-{number + 1}",
        kind=memory.kind,
        title=title,
        body=body,
        not_derivable="It is not written down in the repository.",
        triggers=memory.triggers,
        hold=memory.hold,
    )
