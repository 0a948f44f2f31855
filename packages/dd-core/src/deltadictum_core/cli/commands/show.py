import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from deltadictum_core.cli.choosing import find_here, memories_here
from deltadictum_core.cli.memories import entry_data, status_part, topics
from deltadictum_core.cli.options import examples, json_option
from deltadictum_core.cli.output import Part, print_json, print_paragraph, say
from deltadictum_core.delivery import label
from deltadictum_core.lint.coverage import Coverage
from deltadictum_core.model.convert import to_data
from deltadictum_core.model.memory import Evidence, Trigger
from deltadictum_core.settings import load_settings
from deltadictum_core.store.citations import has_changed
from deltadictum_core.store.store import Entry
from deltadictum_core.unseen import one_line

Line = list[Part]


@click.command("show", epilog=examples("show testing/close-stores", "show 4f2a --json"))
@click.argument("memory", shell_complete=topics())
@json_option
def show_command(memory: str, as_json: bool) -> None:
    """Print MEMORY in full. Name it by topic, id or a unique id prefix."""
    memories = memories_here()
    root, entry = memories.root, find_here(memories, memory)
    if as_json:
        print_json(entry_data(entry))
        return
    say((f"[{label(entry.memory.kind)}] {one_line(entry.memory.title)}", "bold"))
    print_paragraph(entry.memory.body, indent=0)
    for title, lines in _sections(root, entry):
        if lines:
            say()
            say((title, "bold"))
        for line in lines:
            print_paragraph(*line)


def _sections(root: Path, entry: Entry) -> Iterator[tuple[str, list[Line]]]:
    memory, data, coverage = entry.memory, to_data(entry.memory), Coverage.of(root)
    yield "Why the code does not show it", [[memory.not_derivable]] if memory.not_derivable else []
    yield "Triggers", [_trigger(trigger, coverage) for trigger in memory.triggers]
    yield "Check", _check(data.get("check", {}))
    yield "Evidence", [_evidence(root, item) for item in memory.evidence]
    yield "Revisit when", [[_plain(item)] for item in data.get("revisit_when", [])]
    yield "Review", _keys(data.get("review", {}))
    notes = {
        "not reviewed by a person": not memory.reviewed,
        "holds the first matching call": memory.hold,
        "muted for you": memory.topic in load_settings(root).muted,
        f"overridden in {', '.join(entry.standing.overridden_in)}": entry.standing.overridden_in,
    }
    standing = [status_part(entry), *(f", {note}" for note, applies in notes.items() if applies)]
    keys = ("topic", "id", "origin", "replaces", "created", "updated")
    details = {key: data[key] for key in keys if key in data}
    details |= {"source": entry.source.label, "file": entry.path}
    yield "Details", [[("status    ", "dim"), *standing], *_keys(details, width=8)]


def _check(check: dict[str, Any]) -> list[Line]:
    # Rules nest, and would be ambiguous without their braces.
    if isinstance(rule := check.get("if_syntax"), dict):
        check = check | {"if_syntax": json.dumps(rule, ensure_ascii=False)}
    return _keys(check)


def _keys(table: dict[str, object], width: int = 0) -> list[Line]:
    width = max([width, *map(len, table)])
    return [[(f"{key:{width}}  ", "dim"), _plain(value)] for key, value in table.items()]


def _plain(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_plain(item)}" for key, item in value.items())
    return ", ".join(map(_plain, value)) if isinstance(value, list) else one_line(str(value))


def _trigger(trigger: Trigger, coverage: Coverage) -> Line:
    line: Line = [("on ", "dim"), ", ".join(trigger.on)]
    for name, entries in trigger.entries.items():
        line += [(f"  {name} ", "dim"), (", ".join(entries), "cyan")]
    if reach := coverage.reach(trigger):
        line.append((f"  (broad: {reach})", "yellow") if reach.broad else (f"  ({reach})", "dim"))
    return line


def _evidence(root: Path, item: Evidence) -> Line:
    source = (item.path or item.type) + (":{}-{}".format(*item.lines) if item.lines else "")
    stale = " [STALE]" if has_changed(root, item) else ""
    return [(source, "cyan"), (stale, "yellow"), f"  {item.summary}".rstrip()]
