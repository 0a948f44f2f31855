import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

import click
from attrs import evolve

from deltadictum_core.cli.editor import compose, read_draft
from deltadictum_core.cli.memories import entry_data, print_notes, print_problems, topics
from deltadictum_core.cli.options import (
    examples,
    json_option,
    nearest_root,
    project_root,
    working_folder,
)
from deltadictum_core.cli.output import done, next_step, print_json, warn
from deltadictum_core.cli.template import template, without_guidance
from deltadictum_core.errors import DDError
from deltadictum_core.lint.all_sources import lint_saved
from deltadictum_core.machine import paths
from deltadictum_core.matching.globs import PLACEHOLDER
from deltadictum_core.model.documents import comments, decode_text, is_json
from deltadictum_core.model.keys import keys_of
from deltadictum_core.model.memory import Check, EventKind, Examples, Kind, Trigger, form_of
from deltadictum_core.model.values import rule_or_pattern
from deltadictum_core.sources.combined import personal_store
from deltadictum_core.sources.source import PERSONAL, PROJECT, Source
from deltadictum_core.store import editing
from deltadictum_core.store.files import parse_memory
from deltadictum_core.store.rewrite import rewrite
from deltadictum_core.store.search import SearchIndex
from deltadictum_core.store.store import Entry, Store
from deltadictum_core.store.supersession import TopicTaken
from deltadictum_core.store.transaction import Receipt

_REQUIRED = ("topic", "kind", "title", "body", "not_derivable")
_USUAL_KINDS = {
    "paths": ["read", "edit", "write"],
    "commands": ["run"],
    "keywords": ["prompt", "search"],
    "tools": ["tool"],
}
_ON_EVERY_TRIGGER = ("not", "not_paths", "branches")


def _many(*names: str, metavar: str, help: str) -> Callable[[Any], Any]:
    return click.option(*names, multiple=True, metavar=metavar, help=help)


@click.command(
    "add",
    epilog=examples(
        "add",
        "add --topic testing/close-stores --kind trap \\\n"
        "    --path 'tests/**/*.py' --title 'Close stores in tests' \\\n"
        "    --body 'An open store hangs the run on Windows.' \\\n"
        "    --not-derivable 'Only a hung CI run shows it.'",
        "add --command mise --output 'are not trusted'",
        "add --path '**/*.go' --check must_run='make lint' \\\n    --check before='git commit'",
    ),
)
@click.option("--topic", help="2 to 4 lower-case segments, such as testing/close-stores.")
@click.option(
    "--kind",
    metavar="KIND",
    help=f"One of {', '.join(get_args(Kind))}.",
    shell_complete=click.Choice(get_args(Kind)).shell_complete,
)
@click.option("--title", help="Up to 200 characters.")
@click.option("--body", help="What the agent should know.")
@click.option("--not-derivable", help="Why reading the code would not teach this.")
@_many("--path", "--paths", "paths", metavar="GLOB", help="Fire on files, named from the root.")
@_many("--symbol", "--symbols", "symbols", metavar="NAME", help="Fire only at this identifier.")
@_many("--command", "--commands", "commands", metavar="WORDS", help="Fire on this command.")
@_many("--keyword", "--keywords", "keywords", metavar="PHRASE", help="Fire on this phrase.")
@_many("--tool", "--tools", "tools", metavar="SERVER/TOOL", help="Fire on this tool's calls.")
@_many("--output", metavar="PHRASE", help="Fire when a call fails with this in its output.")
@_many("--branch", "--branches", "branches", metavar="GLOB", help="Fire only on this branch.")
@_many("--not", "not", metavar="PHRASE", help="Do not fire beside this phrase.")
@_many("--not-path", "--not-paths", "not_paths", metavar="GLOB", help="Leave these files out.")
@_many("--on", metavar="KINDS", help=f"Any of {','.join(get_args(EventKind))}.")
@_many("--check", metavar="KEY=VALUE", help="One key of a check, such as must_run='make lint'.")
@_many("--evidence", metavar="PATH[:FIRST-LAST]", help="Cite a file, or some of its lines.")
@click.option("--hold", is_flag=True, help="Hold the first matching call until this is read.")
@click.option("--replaces", metavar="MEMORY", shell_complete=topics(), help="Supersede MEMORY.")
@click.option("--candidate", is_flag=True, help="Keep it for review, undelivered.")
@click.option("--personal", is_flag=True, help="Keep it for yourself, in all your repositories.")
@click.option("--file", type=click.Path(allow_dash=True), help="Read a whole memory; - is stdin.")
@json_option
def add_command(file: str | None, personal: bool, as_json: bool, **flags: Any) -> None:
    """Write a new memory, by flags or in $EDITOR on a commented template.

    The trigger flags may be repeated. Without --on, paths, commands, keywords and tools each fire
    on their usual kinds of event, and with --output a command or tool fires only when it fails.
    With --on they form one trigger, whose every field must match.

    A --check takes its paths from --path, and its message from --title, unless you give them.

    In a package that has its own .dd/, the memory goes there, and its globs start at the package.
    """
    if personal and flags["evidence"]:
        raise click.UsageError("A personal memory belongs to no repository: leave out --evidence.")
    source = PERSONAL if personal else _source_here()
    store = personal_store() if personal else Store(nearest_root())
    receipt = _add(store, _keys(store.root, flags), file)
    if receipt is None:
        raise DDError("Nothing was added, since the template came back unchanged or empty.")
    entry = evolve(store.load().find(receipt.entry.name), source=source)
    if as_json:
        print_json(entry_data(entry))
    else:
        done("Added ", (entry.memory.topic, "cyan"), (f" in {entry.path}", "dim"))
        print_notes(receipt.notes)
        if entry.status == "candidate":
            next_step("It is a candidate. Make it live", f"deltadictum accept {entry.memory.topic}")
    _advise(store, entry)


def _source_here() -> Source:
    folder = paths.relative(nearest_root().as_posix(), project_root().as_posix())
    return Source("package", folder) if folder else PROJECT


def _add(store: Store, given: dict[str, Any], file: str | None) -> Receipt | None:
    def save(content: bytes, name: str) -> Receipt:
        return _add_text(store, content, name, given if file else {})

    if file:
        if given.keys() - {"replaces", "status"}:
            raise click.UsageError(
                "--file holds the whole memory: leave out the flags for its keys."
            )
        return save(*read_draft(file))
    missing = [f"--{key.replace('_', '-')}" for key in _REQUIRED if key not in given]
    missing += (
        []
        if "triggers" in given
        else ["one of --path, --symbol, --command, --keyword, --tool or --output"]
    )
    if not missing:
        return _store(store, given)
    if given and not sys.stdin.isatty():
        raise click.UsageError(f"Missing {', '.join(missing)}.")
    return compose(store.root, template(given), save, "deltadictum add --file")


def _store(store: Store, draft: editing.Draft) -> Receipt:
    try:
        return editing.add(store, draft)
    except TopicTaken as error:
        topic = error.holder.memory.topic
        fix = f"run `deltadictum edit {topic}`, add `--replaces {topic}`, or pick another topic"
        raise TopicTaken(error.holder, fix) from None


def _add_text(store: Store, content: bytes, name: str, standing: dict[str, Any]) -> Receipt:
    receipt = _store(store, evolve(parse_memory(content, name), **standing))
    text, entry = without_guidance(decode_text(content)), receipt.entry
    if not is_json(name) and comments(text):
        with suppress(DDError):  # The memory is stored, so a retry would only add it twice.
            commented = rewrite(text, entry.name, entry.memory)
            editing.save_text(store, entry, commented, expected=entry.version)
    return receipt


def _keys(root: Path, flags: dict[str, Any]) -> dict[str, Any]:
    """The keys of a memory's file that `flags` give."""
    check = _check(flags)
    # A trigger has no `<name>`, and a check on commands needs no other trigger than those.
    flags = flags | {
        "paths": [glob.replace(PLACEHOLDER, "*") for glob in flags["paths"]],
        "not_paths": [glob.replace(PLACEHOLDER, "*") for glob in flags["not_paths"]],
    }
    optional = {
        "hold": flags["hold"],
        "replaces": flags["replaces"],
        "status": flags["candidate"] and "candidate",
        "triggers": _triggers(flags) or _triggers(flags | {"commands": check.get("commands")}),
        "check": check,
        "evidence": [_evidence(root, cited) for cited in flags["evidence"]],
    }
    given = {key: flags[key] for key in _REQUIRED if flags[key] is not None}
    return given | {key: value for key, value in optional.items() if value}


def _triggers(flags: dict[str, Any]) -> list[dict[str, Any]]:
    def given(*names: str) -> dict[str, list[str]]:
        return {name: list(flags[name]) for name in names if flags[name]}

    if flags["on"]:
        kinds = re.findall(r"[^,\s]+", ",".join(flags["on"]))
        return [given(*keys_of(Trigger)) | {"on": kinds}]
    usual = {name: {"on": on} | given(name) for name, on in _USUAL_KINDS.items() if flags[name]}
    if flags["symbols"]:
        # A symbol narrows the paths. Reading carries no text in which to find one.
        usual.pop("paths", None)
        usual = {"symbols": {"on": ["search", "edit", "write"]} | given("paths", "symbols")} | usual
    if flags["output"]:
        for name in [name for name in ("commands", "tools") if flags[name]] or ["output"]:
            usual[name] = {"on": ["failure"]} | given(name, "output")
    return [trigger | given(*_ON_EVERY_TRIGGER) for trigger in usual.values()]


def _check(flags: dict[str, Any]) -> dict[str, Any]:
    check: dict[str, Any] = {}
    for pair in flags["check"]:
        name, equals, value = pair.partition("=")
        name = name.strip().replace("-", "_").removeprefix("examples.")
        key = keys_of(Check).get(name)
        if key and key.is_flag:
            check[name] = {"": True, "true": True, "false": False}.get(value, value)
        elif not equals or name == "examples":
            raise click.UsageError(f"--check takes KEY=VALUE, as in violates=TEXT, not `{pair}`.")
        elif name in keys_of(Examples):
            check.setdefault("examples", {}).setdefault(name, []).append(value)
        elif key and key.is_list:
            check.setdefault(name, []).append(value)
        else:
            check[name] = rule_or_pattern(value) if name == "if_syntax" else value
    if not check:
        return {}
    inherited = ("branches",) if form_of(check) == "command" else ("paths", "not_paths", "branches")
    defaults = {name: list(flags[name]) for name in inherited if flags[name]}
    return {"say": flags["title"] or ""} | defaults | check


def _evidence(root: Path, cited: str) -> dict[str, Any]:
    path, lines = re.sub(r":(\d+(?:-\d+)?)$", "\0\\1", cited).partition("\0")[::2]
    here = paths.absolute(path, working_folder())
    from_root = paths.relative(here, root.as_posix()) if Path(here).exists() else None
    return {"type": "file", "path": from_root or path} | ({"lines": lines} if lines else {})


def _advise(store: Store, entry: Entry) -> None:
    sys.stdout.flush()
    print_problems(lint_saved(entry, store), stderr=True)
    others = [e.memory for e in store.load().live if e.memory.id != entry.memory.replaces]
    for twin in SearchIndex(others).duplicates(entry.memory)[:1]:
        warn(f"{twin.memory.topic} says much the same: see `deltadictum show {twin.memory.topic}`.")
