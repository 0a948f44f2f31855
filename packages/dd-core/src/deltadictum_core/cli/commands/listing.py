from typing import get_args

import click

from deltadictum_core.cli.memories import entry_data, print_entries, topics, warn_of_skipped
from deltadictum_core.cli.options import examples, json_option, project_root
from deltadictum_core.cli.output import next_step, print_json, say
from deltadictum_core.model.memory import Kind, Status
from deltadictum_core.model.status import LIVE
from deltadictum_core.settings import load_settings
from deltadictum_core.store.store import Store


@click.command("list", epilog=examples("list", "list testing/ --kind trap", "list --all --json"))
@click.argument("prefix", default="", shell_complete=topics())
@click.option("--all", "everything", is_flag=True, help="Every status, not only the live ones.")
@click.option("--status", multiple=True, type=click.Choice(get_args(Status)), help="Only these.")
@click.option("--kind", multiple=True, type=click.Choice(get_args(Kind)), help="Only these.")
@json_option
def list_command(
    prefix: str, everything: bool, status: tuple[str, ...], kind: tuple[str, ...], as_json: bool
) -> None:
    """List the live memories, or those whose topic starts with PREFIX."""
    root = project_root()
    snapshot = Store(root).load()
    statuses = status or (get_args(Status) if everything else LIVE)
    entries = [
        entry
        for entry in sorted(snapshot.entries, key=lambda entry: entry.memory.topic)
        if entry.status in statuses
        and entry.memory.kind in (kind or get_args(Kind))
        and entry.memory.topic.startswith(prefix)
    ]
    if as_json:
        print_json([entry_data(entry) for entry in entries])
    elif entries:
        print_entries(entries, load_settings(root).muted)
    elif snapshot.entries:
        say("No memory fits. `deltadictum list --all` shows every one.")
    else:
        next_step("No memories yet. Write the first", "deltadictum add")
    warn_of_skipped(snapshot)
