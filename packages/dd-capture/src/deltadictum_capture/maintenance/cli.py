"""The `maintain` command."""

import click
from attrs import asdict

from deltadictum_capture.health.renames import follow_renames
from deltadictum_capture.maintenance.run import Round, maintain
from deltadictum_core.api.output import (
    done,
    examples,
    json_option,
    next_step,
    print_json,
    project_root,
    say,
)
from deltadictum_core.api.sources import find_packages
from deltadictum_core.api.store import Store
from deltadictum_core.api.system import count


@click.command(
    "maintain", epilog=examples("maintain", "maintain --dry-run", "maintain --follow-renames")
)
@click.option("--dry-run", is_flag=True, help="Say what would be done, and change nothing.")
@click.option(
    "--follow-renames", "follow", is_flag=True, help="Also point memories at files that moved."
)
@json_option
def maintain_command(dry_run: bool, follow: bool, as_json: bool) -> None:
    """Count sessions, prune those a week old, and retire memories that never fire.

    A session's start does this once a day. A memory that a person wrote or reviewed, or that has
    a check, is never retired.
    """
    root = project_root()
    folders = ["", *find_packages(root)] if follow else []
    moves = [move for it in folders for move in follow_renames(Store(root / it), dry_run=dry_run)]
    result = maintain(root, dry_run=dry_run)
    if as_json:
        print_json(asdict(result) | {"followed": [asdict(move) for move in moves]})
        return
    for move in moves:
        verb = "Would point " if dry_run else "Pointed "
        say(verb, (move.topic, "cyan"), f" at {move.new}, which was {move.old}.")
    if follow and not moves:
        say("No live memory names a file that moved.")
    _print_round(result, dry_run)


def _print_round(result: Round, dry_run: bool) -> None:
    if not dry_run:
        done(f"Counted {count(result.counted, 'session')} and pruned {result.pruned:,}.")
    for each in result.retired:
        say("Would retire " if dry_run else "Retired ", (each.topic, "cyan"), f": {each.why}.")
    if not result.retired:
        say("Nothing to retire.")
    elif not dry_run:
        topic = "TOPIC" if result.retired[1:] else result.retired[0].topic
        next_step("Bring one back for good", f"deltadictum restore {topic}")
