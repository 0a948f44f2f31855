"""The commands that record a decision. Each changes all the memories that it names, or none."""

import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from deltadictum_core.cli.choosing import change_each, change_named, find_here, memories_here
from deltadictum_core.cli.memories import (
    entry_data,
    print_receipt,
    source_part,
    topics,
    warn_of_skipped,
)
from deltadictum_core.cli.options import examples, json_option, project_root
from deltadictum_core.cli.output import done, print_json, print_paragraph, say, warn
from deltadictum_core.errors import DDError
from deltadictum_core.model.memory import Evidence
from deltadictum_core.model.status import LIVE
from deltadictum_core.model.values import line_range
from deltadictum_core.settings import load_settings, set_muted
from deltadictum_core.sources.source import Source
from deltadictum_core.store import review
from deltadictum_core.store.citations import GIVE_LINES, reverified
from deltadictum_core.store.marks import REQUEST_KINDS
from deltadictum_core.store.queue import TITLES, Item, Queue, review_queue
from deltadictum_core.store.store import Entry
from deltadictum_core.store.transaction import Names, Receipt, Transaction
from deltadictum_core.unseen import one_line

_ANSWERS: dict[Queue, tuple[str, ...]] = {
    "candidates": ("accept MEMORY", "reject MEMORY"),
    "requests": ("review --grant MEMORY", "review --dismiss MEMORY"),
    "unreviewed": ("review MEMORY", "archive MEMORY"),
    "removed": ("restore FILE", "review FILE"),
    "stale": ("verify MEMORY", "review MEMORY", "edit MEMORY"),
    "disputed": ("accept MEMORY", "edit MEMORY", "archive MEMORY"),
    "conflicts": ("accept FILE", "archive FILE"),
}


@click.command(
    "review", epilog=examples("review", "review testing/close-stores", "review --grant db/vacuum")
)
@click.argument("names", metavar="[MEMORY]...", nargs=-1, shell_complete=topics(*LIVE))
@click.option("--grant", is_flag=True, help="Do what an agent asked to have done with MEMORY.")
@click.option("--dismiss", is_flag=True, help="Drop an agent's requests about MEMORY.")
@click.option(
    "--request",
    "kind",
    type=click.Choice(REQUEST_KINDS),
    help="The kind of request to grant or dismiss, when several wait.",
)
@json_option
def review_command(
    names: tuple[str, ...], grant: bool, dismiss: bool, kind: str | None, as_json: bool
) -> None:
    """List what waits for a person. With MEMORY, record that you have read it and it holds."""
    if (grant or dismiss or kind) and (grant == dismiss or not names):
        raise click.UsageError("Pass either --grant or --dismiss, and name a memory.")
    if grant:
        print_receipt(_grant(names, kind), "Granted the request on", as_json)
    elif dismiss:
        receipt = change_named(partial(review.dismiss, kind=kind), names)
        print_receipt(receipt, "Dismissed the request on", as_json)
    elif names:
        print_receipt(change_named(review.mark_reviewed, names), "Reviewed", as_json)
    else:
        memories = memories_here()
        _print_queues(
            review_queue(memories.root, memories.load(), removed=memories.removed()), as_json
        )
        warn_of_skipped(memories.load())


def _grant(names: tuple[str, ...], kind: str | None) -> Receipt:
    try:
        return change_named(partial(review.grant, kind=kind), names)
    except DDError as error:
        if str(error).endswith(review.GRANT_ONE):
            raise DDError(f"{error} with `review --grant --request KIND MEMORY`") from None
        raise


def _print_queues(queues: dict[Queue, list[Item]], as_json: bool) -> None:
    if as_json:
        print_json({name: [_item_data(item) for item in items] for name, items in queues.items()})
        return
    waiting = [name for name, items in queues.items() if items]
    for name in waiting:
        if name != waiting[0]:
            say()
        say((f"{TITLES[name]} ({len(queues[name])})", "bold"))
        for item in queues[name]:
            _print_item(item, name)
        say(("  Answer with: deltadictum " + " | ".join(_ANSWERS[name]), "dim"))
    if not waiting:
        done("Nothing waits for review.")


def _item_data(item: Item) -> dict[str, object]:
    others = [other.memory.id for other in item.others]
    return {"memory": entry_data(item.entry), "reasons": item.reasons, "others": others}


def _print_item(item: Item, queue: Queue) -> None:
    entry = item.entry
    name = (
        shlex.quote(entry.unique_name) if queue in ("conflicts", "removed") else entry.memory.topic
    )
    print_paragraph((name, "cyan"), source_part(entry), f"  {one_line(entry.memory.title)}")
    displaced = item.others if queue == "candidates" else ()
    for reason in (*item.reasons, *(f"would supersede {other.name}" for other in displaced)):
        print_paragraph((one_line(reason), "yellow"), indent=4)


_why = click.option("--why", "--reason", default="", help="The reason, kept in the memory's file.")


def _memories(*statuses: str) -> Callable[[Any], Any]:
    complete = topics(*statuses)
    return click.argument(
        "names", metavar="MEMORY...", nargs=-1, required=True, shell_complete=complete
    )


@click.command("accept", epilog=examples("accept testing/close-stores"))
@_memories("candidate", "contested")
@json_option
def accept_command(names: tuple[str, ...], as_json: bool) -> None:
    """Make a candidate live, superseding the memory that it replaces.

    For a disputed memory, or one of two on a topic, this settles the matter in its favour.
    """
    print_receipt(change_named(review.accept, names, "candidate"), "Accepted", as_json)


@click.command("reject", epilog=examples("reject testing/close-stores --why 'The code says so'"))
@_memories("candidate")
@_why
@json_option
def reject_command(names: tuple[str, ...], why: str, as_json: bool) -> None:
    """Turn a candidate down. Its file stays, archived."""
    print_receipt(
        change_named(partial(review.reject, why=why), names, "candidate"), "Rejected", as_json
    )


@click.command("archive", epilog=examples("archive db/no-downgrades --why 'We left Alembic'"))
@_memories(*LIVE, "candidate")
@_why
@json_option
def archive_command(names: tuple[str, ...], why: str, as_json: bool) -> None:
    """Stop delivering a memory, for everyone. Its file stays, and `restore` brings it back."""
    print_receipt(change_named(partial(review.archive, why=why), names), "Archived", as_json)


@click.command("restore", epilog=examples("restore db/no-downgrades"))
@_memories("archived", "superseded")
@json_option
def restore_command(names: tuple[str, ...], as_json: bool) -> None:
    """Bring back an archived or superseded memory. A rejected one becomes a candidate again."""
    print_receipt(change_named(review.restore, names, "archived"), "Restored", as_json)


@click.command("dispute", epilog=examples("dispute db/no-downgrades --why 'It worked on 16.2'"))
@_memories(*LIVE)
@_why
@json_option
def dispute_command(names: tuple[str, ...], why: str, as_json: bool) -> None:
    """Have a memory arrive marked [DISPUTED], until someone runs `accept` or `archive` on it."""
    print_receipt(change_named(partial(review.dispute, why=why), names), "Disputed", as_json)


@click.command(
    "verify",
    epilog=examples(
        "verify testing/close-stores", "verify db/retries --lines src/db.py:40-52", "verify --all"
    ),
)
@click.argument("names", metavar="[MEMORY]...", nargs=-1, shell_complete=topics())
@click.option("--all", "everything", is_flag=True, help="Every live memory that cites a file.")
@click.option(
    "--lines", metavar="[FILE:]FIRST-LAST", help="Where the changed text is now, if DD cannot tell."
)
@json_option
def verify_command(
    names: tuple[str, ...], everything: bool, lines: str | None, as_json: bool
) -> int:
    """Confirm that a memory still holds, by hashing its evidence as it is now.

    Cited lines that changed are found through git, wherever they moved. Exits 1 if a cited file
    is gone or its lines cannot be found: that evidence stays stale.
    """
    if bool(names) == everything:
        raise click.UsageError("Name the memories to verify, or pass --all.")
    if lines is not None and len(names) != 1:
        raise click.UsageError("With --lines, name one memory.")
    operation = review.verify if lines is None else partial(_verify_at, lines)
    receipt = change_named(operation, names) if names else _verify_all()
    if as_json:
        print_json([entry_data(entry) for entry in receipt.entries])
    else:
        for entry in receipt.entries:
            places = filter(None, [item.lines and _place(item) for item in entry.memory.evidence])
            cited = (f"  {one_line(', '.join(places))}".rstrip(), "dim")
            done("Hashed the evidence of ", (entry.memory.topic, "cyan"), cited)
        if not (receipt.entries or receipt.notes):
            say("Nothing changed: no evidence was out of date.")
    for note in receipt.notes:
        warn(f"{note} with `verify MEMORY --lines`" if note.endswith(GIVE_LINES) else note)
    return int(bool(receipt.notes))


def _place(item: Evidence) -> str:
    return f"{item.path}:{'-'.join(map(str, item.lines or ()))}"


def _verify_at(place: str, change: Transaction, names: Names) -> Receipt:
    """`verify`, with the lines of the first piece of evidence that DD cannot find by itself."""
    path, _, typed = place.rpartition(":")
    try:
        lines = line_range(typed)
    except ValueError:
        raise click.UsageError("--lines takes a range, such as 10-24 or src/a.py:10-24.") from None
    [entry] = change.each(names)
    memory = entry.memory
    citing = [item for item in memory.evidence if item.lines and path in ("", item.path)]
    meant = [item for item in citing if _is_lost(change.root, item)] or citing
    if len({item.path for item in meant}) != 1:
        choices = ", ".join(_place(item) for item in memory.evidence if item.lines) or "no lines"
        raise DDError(f"{memory.topic} cites {choices}; give --lines as FILE:FIRST-LAST")
    review.cite_anew(change, entry.name, memory.evidence.index(meant[0]), lines)
    return review.verify(change, entry.name)


def _is_lost(root: Path, item: Evidence) -> bool:
    try:
        reverified(root, item)
    except DDError:
        return True
    return False


def _verify_all() -> Receipt:
    memories = memories_here()
    citing: dict[Source, list[str | Entry]] = {}
    for entry in memories.load().live:
        if any(item.path for item in entry.memory.evidence):
            citing.setdefault(entry.source, []).append(entry)
    return change_each(memories, review.verify, citing)


@click.command("mute", epilog=examples("mute db/no-downgrades", "mute --undo db/no-downgrades"))
@click.argument("names", metavar="[MEMORY]...", nargs=-1, shell_complete=topics())
@click.option("--undo", is_flag=True, help="Hear the topic again.")
@json_option
def mute_command(names: tuple[str, ...], undo: bool, as_json: bool) -> None:
    """Silence a memory's topic for you, in this checkout. With no name, list what is muted."""
    if undo and not names:
        raise click.UsageError("Name the topic to hear again.")
    root = project_root()
    memories, before = memories_here(), load_settings(root).muted
    # A muted topic may have outlived its memory.
    chosen = [name if name in before else find_here(memories, name).memory.topic for name in names]
    for topic in chosen:
        set_muted(root, topic, not undo)
        for folder in memories.packages if undo else ():  # A package was once muted on its own.
            if topic in load_settings(root / folder).muted:
                set_muted(root / folder, topic, False)
    muted = load_settings(root).muted
    if as_json:
        print_json(list(muted))
    elif not names:
        say("\n".join(muted) or "Nothing is muted.")
    else:
        for topic in chosen:
            done("Unmuted " if undo else "Muted ", (topic, "cyan"), (" for you", "dim"))
