"""The queues: what each is for, and how a person can answer it."""

from attrs import frozen

from deltadictum_core.api.review import TITLES


@frozen
class Queue:
    """`actions` are names in `ACTIONS`, the likeliest answer first."""

    title: str
    purpose: str
    actions: tuple[str, ...]
    fixed_by_editing: bool = False


QUEUES = {
    "candidates": Queue(
        TITLES["candidates"],
        "Proposed, and not delivered until you accept them.",
        ("accept", "reject"),
    ),
    "requests": Queue(
        TITLES["requests"],
        "Agents asked to archive, revise or dispute these. Granting a revision disputes the "
        "memory until a person edits it.",
        ("grant", "dismiss"),
    ),
    "unreviewed": Queue(
        TITLES["unreviewed"],
        "Live already, and marked [UNREVIEWED] for agents until a person has read them.",
        ("review", "dispute", "archive"),
    ),
    "removed": Queue(
        TITLES["removed"],
        "An agent archived or deleted these. Restore one, or mark it reviewed to leave it out.",
        ("restore", "review"),
    ),
    "stale": Queue(
        TITLES["stale"],
        "If one still holds, re-verify evidence that changed, or mark it reviewed if it came due.",
        ("verify", "review", "dispute", "archive"),
    ),
    "disputed": Queue(
        TITLES["disputed"],
        "Delivered as [DISPUTED] until you uphold or archive them.",
        ("uphold", "archive"),
    ),
    "conflicts": Queue(
        TITLES["conflicts"],
        "A merge left several live memories on one topic. Keeping one supersedes the others.",
        ("keep", "archive"),
    ),
    "duplicates": Queue(
        "Duplicates",
        "Live memories on different topics that say much the same.",
        ("keep_both", "archive"),
    ),
    "hubs": Queue(
        "Hubs",
        "These fire in so many sessions that they cost tokens where they do not apply.",
        ("archive",),
        fixed_by_editing=True,
    ),
    "dead": Queue(
        "Dead triggers",
        "A trigger that cannot fire, or a glob that covers no file.",
        ("archive",),
        fixed_by_editing=True,
    ),
    "ignored": Queue(
        "Ignored checks",
        "Agents heard these findings and did not act. Narrow the check, or say how to comply.",
        ("review", "archive"),
        fixed_by_editing=True,
    ),
}
