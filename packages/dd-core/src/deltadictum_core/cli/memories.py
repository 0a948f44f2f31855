"""How commands name a memory, and how they show one."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import click
from click.shell_completion import CompletionItem

from deltadictum_core.cli.choosing import memories_here
from deltadictum_core.cli.output import Part, done, print_json, print_table, say, warn
from deltadictum_core.errors import DDError
from deltadictum_core.machine.places import lint_command
from deltadictum_core.model.convert import to_data
from deltadictum_core.model.problems import Problem
from deltadictum_core.sources.source import PROJECT
from deltadictum_core.store.store import Entry, Snapshot
from deltadictum_core.store.transaction import Receipt
from deltadictum_core.unseen import one_line
from deltadictum_core.wording import count

_UUID_TAIL = re.compile(r"(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")
_STATUS_STYLES = {"active": "green", "contested": "red", "candidate": "yellow"}


def topics(*statuses: str) -> Callable[[click.Context, click.Parameter, str], list[CompletionItem]]:
    """A `shell_complete` that offers the topics of memories with one of `statuses`, or any."""

    def complete(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
        try:
            entries = memories_here().load().entries
        except DDError:
            return []
        titles = {
            entry.memory.topic: one_line(entry.memory.title)
            for entry in entries
            if entry.memory.topic.startswith(typed) and entry.status in (statuses or [entry.status])
        }
        return [CompletionItem(topic, help=title) for topic, title in sorted(titles.items())]

    return complete


def entry_data(entry: Entry) -> dict[str, Any]:
    """The file's keys, with the status that is in effect, and the source if not the project."""
    data = to_data(entry.written or entry.memory) | {"status": entry.status}
    if entry.source != PROJECT:
        data["source"] = entry.source.label
    return data | ({"silenced": entry.standing.silenced} if entry.standing.silenced else {})


def source_part(entry: Entry) -> Part:
    return label_part("" if entry.source == PROJECT else entry.source.label)


def label_part(source_label: str) -> Part:
    """What follows a memory's topic. The project's own memories go unmarked."""
    return f" ({one_line(source_label)})" if source_label else "", "magenta"


def status_part(entry: Entry) -> Part:
    if entry.standing.silenced:
        return entry.standing.silenced, "dim"
    return entry.status, _STATUS_STYLES.get(entry.status, "dim")


def print_entries(entries: Sequence[Entry], muted: Collection[str] = ()) -> None:
    """A table, with the columns for status, id and source only when they tell the rows apart."""
    rows: list[dict[str, Part]] = [
        {
            "topic": (entry.memory.topic, "cyan"),
            "id": (_UUID_TAIL.sub("", entry.memory.id), "dim"),
            "source": (entry.source.label, "magenta"),
            "kind": entry.memory.kind,
            "status": ("muted", "dim")
            if entry.is_live and entry.memory.topic in muted
            else status_part(entry),
            "title": entry.memory.title,
        }
        for entry in entries
    ]
    needed = {
        "id": len({(entry.memory.topic, entry.source) for entry in entries}) < len(entries),
        "source": any(entry.source != PROJECT for entry in entries),
        "status": any(row["status"][0] != "active" for row in rows),
    }
    header = [column for column in rows[0] if needed.get(column, True)]
    print_table([[row[column] for column in header] for row in rows], header)


def unreadable_files(snapshot: Snapshot) -> list[str]:
    read = {entry.path for entry in snapshot.entries}
    return sorted({p.file for p in snapshot.problems if p.severity == "error"} - read)


def warn_of_skipped(snapshot: Snapshot) -> None:
    if skipped := unreadable_files(snapshot):
        which = skipped[0] if len(skipped) == 1 else count(len(skipped), "bad file")
        warn(f"Skipped {which}: `{lint_command(skipped)}` says why.")


def print_problems(problems: Iterable[Problem], *, stderr: bool = False) -> None:
    """One line each, in the `file:line: severity:` form that editors and CI logs link."""
    for problem in problems:
        say(
            (f"{one_line(problem.file)}:{problem.line}: ", "bold"),
            (f"{problem.severity}: ", "red" if problem.severity == "error" else "yellow"),
            (f"{one_line(problem.field)}: " if problem.field else "", "cyan"),
            one_line(problem.message),
            stderr=stderr,
        )


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        say((f"  {one_line(note)}", "dim"))


def print_receipt(receipt: Receipt, verb: str, as_json: bool) -> None:
    """Say what an operation did. As JSON, it is every memory that changed."""
    if as_json:
        print_json([entry_data(entry) for entry in receipt.entries])
        return
    for entry in receipt.entries:
        if entry.status != "superseded":
            done(
                f"{verb} ",
                (entry.memory.topic, "cyan"),
                source_part(entry),
                " (",
                status_part(entry),
                ")",
            )
    print_notes(receipt.notes)
    if not (receipt.steps or receipt.entries):
        say("Nothing changed: it was so already.")
