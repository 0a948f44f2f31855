import shlex

import click

from deltadictum_core.cli.memories import entry_data, print_receipt, topics, warn_of_skipped
from deltadictum_core.cli.options import examples, json_option, project_root
from deltadictum_core.cli.output import done, print_json, print_paragraph, say
from deltadictum_core.model.status import LIVE
from deltadictum_core.store import review
from deltadictum_core.store.queue import TITLES, Item, Queue, review_queue
from deltadictum_core.store.store import Store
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
@json_option
def review_command(names: tuple[str, ...], grant: bool, dismiss: bool, as_json: bool) -> None:
    """List what waits for a person. With MEMORY, record that you have read it and it holds."""
    if (grant and dismiss) or ((grant or dismiss) and not names):
        raise click.UsageError("Pass either --grant or --dismiss, and name a memory.")
    store = Store(project_root())
    if grant:
        print_receipt(review.grant(store, names), "Granted the request on", as_json)
    elif dismiss:
        print_receipt(review.dismiss(store, names), "Dismissed the request on", as_json)
    elif names:
        print_receipt(review.mark_reviewed(store, names), "Reviewed", as_json)
    else:
        _print_queues(review_queue(store.root, store.load()), as_json)
        warn_of_skipped(store.load())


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
    name = shlex.quote(entry.name) if queue in ("conflicts", "removed") else entry.memory.topic
    print_paragraph((name, "cyan"), f"  {one_line(entry.memory.title)}")
    displaced = item.others if queue == "candidates" else ()
    for reason in (*item.reasons, *(f"would supersede {other.name}" for other in displaced)):
        print_paragraph((one_line(reason), "yellow"), indent=4)
