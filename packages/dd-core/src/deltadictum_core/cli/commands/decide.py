"""The commands that record a decision. Each changes all the memories that it names, or none."""

from collections.abc import Callable
from typing import Any

import click

from deltadictum_core.cli.memories import entry_data, print_receipt, topics
from deltadictum_core.cli.options import examples, json_option, project_root
from deltadictum_core.cli.output import done, print_json, say, warn
from deltadictum_core.model.status import LIVE
from deltadictum_core.store import review
from deltadictum_core.store.store import Store

Names = tuple[str, ...]

_why = click.option("--why", "--reason", default="", help="The reason, kept in the memory's file.")


def _memories(*statuses: str) -> Callable[[Any], Any]:
    complete = topics(*statuses)
    return click.argument(
        "names", metavar="MEMORY...", nargs=-1, required=True, shell_complete=complete
    )


@click.command("accept", epilog=examples("accept testing/close-stores"))
@_memories("candidate", "contested")
@json_option
def accept_command(names: Names, as_json: bool) -> None:
    """Make a candidate live, superseding the memory that it replaces.

    For a disputed memory, or one of two on a topic, this settles the matter in its favour.
    """
    print_receipt(review.accept(Store(project_root()), names), "Accepted", as_json)


@click.command("reject", epilog=examples("reject testing/close-stores --why 'The code says so'"))
@_memories("candidate")
@_why
@json_option
def reject_command(names: Names, why: str, as_json: bool) -> None:
    """Turn a candidate down. Its file stays, archived."""
    print_receipt(review.reject(Store(project_root()), names, why), "Rejected", as_json)


@click.command("archive", epilog=examples("archive db/no-downgrades --why 'We left Alembic'"))
@_memories(*LIVE, "candidate")
@_why
@json_option
def archive_command(names: Names, why: str, as_json: bool) -> None:
    """Stop delivering a memory, for everyone. Its file stays, and `restore` brings it back."""
    print_receipt(review.archive(Store(project_root()), names, why), "Archived", as_json)


@click.command("restore", epilog=examples("restore db/no-downgrades"))
@_memories("archived", "superseded")
@json_option
def restore_command(names: Names, as_json: bool) -> None:
    """Bring back an archived or superseded memory. A rejected one becomes a candidate again."""
    print_receipt(review.restore(Store(project_root()), names), "Restored", as_json)


@click.command("dispute", epilog=examples("dispute db/no-downgrades --why 'It worked on 16.2'"))
@_memories(*LIVE)
@_why
@json_option
def dispute_command(names: Names, why: str, as_json: bool) -> None:
    """Have a memory arrive marked [DISPUTED], until someone runs `accept` or `archive` on it."""
    print_receipt(review.dispute(Store(project_root()), names, why), "Disputed", as_json)


@click.command("verify", epilog=examples("verify testing/close-stores", "verify --all"))
@click.argument("names", metavar="[MEMORY]...", nargs=-1, shell_complete=topics())
@click.option("--all", "everything", is_flag=True, help="Every live memory that cites a file.")
@json_option
def verify_command(names: tuple[str, ...], everything: bool, as_json: bool) -> int:
    """Confirm that a memory still holds, by hashing its evidence as it is now.

    Exits 1 if a cited file or line is gone: that evidence stays stale until it is edited.
    """
    if bool(names) == everything:
        raise click.UsageError("Name the memories to verify, or pass --all.")
    store = Store(project_root())
    citing = [e for e in store.load().live if any(item.path for item in e.memory.evidence)]
    receipt = review.verify(store, names or citing)
    if as_json:
        print_json([entry_data(entry) for entry in receipt.entries])
    else:
        for entry in receipt.entries:
            done("Hashed the evidence of ", (entry.memory.topic, "cyan"))
        if not (receipt.entries or receipt.notes):
            say("Nothing changed: no evidence was out of date.")
    for note in receipt.notes:
        warn(note)
    return int(bool(receipt.notes))
