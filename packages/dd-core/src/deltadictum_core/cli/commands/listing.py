from typing import get_args

import click

from deltadictum_core.cli.choosing import memories_here
from deltadictum_core.cli.memories import (
    entry_data,
    print_entries,
    source_part,
    status_part,
    topics,
    warn_of_skipped,
)
from deltadictum_core.cli.options import examples, json_option
from deltadictum_core.cli.output import next_step, print_json, print_paragraph, say
from deltadictum_core.delivery import label
from deltadictum_core.model.memory import Kind, Status
from deltadictum_core.model.status import LIVE
from deltadictum_core.settings import load_settings
from deltadictum_core.store.search import SearchIndex
from deltadictum_core.store.store import Entry
from deltadictum_core.unseen import one_line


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
    memories = memories_here()
    root, snapshot = memories.root, memories.load()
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


@click.command(
    "recall",
    epilog=examples("recall why do tests hang on windows", "recall migration --all --limit 3"),
    # What someone searches for may well be an option, as in `recall push --force`.
    context_settings={"ignore_unknown_options": True, "help_option_names": ["--help", "-h"]},
)
@click.argument("query", nargs=-1, required=True)
@click.option("--all", "everything", is_flag=True, help="Every status, not only the live ones.")
@click.option("--limit", default=10, type=click.IntRange(1), metavar="N", help="At most N (10).")
@json_option
def recall_command(query: tuple[str, ...], everything: bool, limit: int, as_json: bool) -> None:
    """Search the memories' text, best match first. QUERY is plain words, with no syntax."""
    snapshot = memories_here().load()
    entries = {e.memory.id: e for e in (snapshot.entries if everything else snapshot.live)}
    index = SearchIndex(entry.memory for entry in entries.values())
    found = [entries[each.memory.id] for each in index.search(" ".join(query), limit)]
    if as_json:
        print_json([entry_data(entry) for entry in found])
    elif not found:
        say(f"No {'' if everything else 'live '}memory matches. Try other words.")
    else:
        for entry in found:
            _print_result(entry, first=entry is found[0])
    warn_of_skipped(snapshot)


def _print_result(entry: Entry, first: bool) -> None:
    memory = entry.memory
    if not first:
        say()
    standing = [] if entry.is_live and entry.status == "active" else ["  ", status_part(entry)]
    say((memory.topic, "cyan"), source_part(entry), *standing)
    print_paragraph((f"[{label(memory.kind)}] {one_line(memory.title)}", "bold"))
    print_paragraph(memory.body)
