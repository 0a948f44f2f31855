import click

from deltadictum_core.cli.memories import entry_data, topics
from deltadictum_core.cli.options import examples, json_option, project_root
from deltadictum_core.cli.output import done, print_json, say, warn
from deltadictum_core.store import review
from deltadictum_core.store.store import Store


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
