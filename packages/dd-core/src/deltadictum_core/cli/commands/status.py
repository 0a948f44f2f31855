from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import click

from deltadictum_core import __version__, extensions
from deltadictum_core.cli.memories import unreadable_files
from deltadictum_core.cli.options import examples, json_option, project_root
from deltadictum_core.cli.output import Part, next_step, print_json, print_table, say
from deltadictum_core.model.memory import Status
from deltadictum_core.settings import load_settings
from deltadictum_core.store.queue import TITLES, review_queue
from deltadictum_core.store.store import Store
from deltadictum_core.wording import count


@click.command("status", epilog=examples("status", "status --json"))
@json_option
def status_command(as_json: bool) -> None:
    """Summarise the project's memories and what waits for a person. `doctor` tests the hooks."""
    summary = _summary(project_root())
    if as_json:
        print_json(summary)
        return
    say((f"DD {__version__}", "bold"), f" in {summary['root']}")
    print_table([[(name, "dim"), value] for name, value in _rows(summary)], indent=2)
    say()
    if summary["skipped"] or summary["setting_problems"]:
        next_step("See what is wrong", "deltadictum lint")
    elif any(summary["review"].values()):
        next_step("See what waits", "deltadictum review")
    elif not summary["live"]:
        next_step("Write a memory", "deltadictum add")
    else:
        next_step("Test that they arrive", "deltadictum doctor")


def _summary(root: Path) -> dict[str, Any]:
    snapshot, settings = Store(root).load(), load_settings(root)
    statuses = Counter(entry.status for entry in snapshot.entries)
    return {
        "version": __version__,
        "root": root.as_posix(),
        "live": len(snapshot.live),
        "statuses": {status: statuses[status] for status in get_args(Status)},
        "kinds": dict(Counter(entry.memory.kind for entry in snapshot.live).most_common()),
        "review": {name: len(items) for name, items in review_queue(root, snapshot).items()},
        "skipped": unreadable_files(snapshot),
        "setting_problems": len(settings.problems),
        "muted": list(settings.muted),
        "packages": [package.distribution for package in extensions.PACKAGES if package.installed],
    }


def _rows(summary: dict[str, Any]) -> Iterator[tuple[str, Part]]:
    kinds = ", ".join(count(n, kind.replace("_", " ")) for kind, n in summary["kinds"].items())
    yield "Live", count(summary["live"], "memory") + (f": {kinds}" if kinds else "")
    retired = [(summary["statuses"][status], status) for status in ("archived", "superseded")]
    if text := ", ".join(f"{number:,} {status}" for number, status in retired if number):
        yield "Retired", text
    for name, number in summary["review"].items():
        if number:
            yield TITLES[name], (f"{number:,} to review", "yellow")
    if summary["skipped"]:
        yield "Skipped", (count(len(summary["skipped"]), "bad file"), "red")
    if summary["setting_problems"]:
        yield "Settings", (count(summary["setting_problems"], "problem"), "red")
    if summary["muted"]:
        yield "Muted for you", ", ".join(summary["muted"])
