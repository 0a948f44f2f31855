"""The commands that keep `.dd/packs/`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from attrs import asdict

from deltadictum_core.cli.choosing import memories_here
from deltadictum_core.cli.lazy_group import LazyGroup
from deltadictum_core.cli.memories import topics
from deltadictum_core.cli.options import examples, json_option, project_root, require_git
from deltadictum_core.cli.output import (
    Part,
    done,
    next_step,
    print_json,
    print_table,
    progress,
    say,
    warn,
)
from deltadictum_core.errors import DDError
from deltadictum_core.layout import is_ignored
from deltadictum_core.machine.paths import top_level
from deltadictum_core.machine.places import PACKS
from deltadictum_core.model.problems import did_you_mean, shown
from deltadictum_core.packs import copies
from deltadictum_core.packs.copies import Origin, Update
from deltadictum_core.packs.fetching import is_folder_address
from deltadictum_core.packs.switches import switch_topics
from deltadictum_core.settings import CONFIG, load_settings
from deltadictum_core.sources.source import Source
from deltadictum_core.store.store import Entry
from deltadictum_core.wording import count

_HELP = {
    "add": "Copy another repository's live memories into .dd/packs/.",
    "update": "Bring the copies up to date, and say what changed.",
    "list": "List the packs, and where each came from.",
    "remove": "Delete a pack's copy.",
    "off": "Switch a pack's topic off for the whole team.",
    "on": "Switch a pack's topic on again.",
}
_ref = click.option("--ref", metavar="REF", help="The branch, tag or commit to follow.")


@click.command("add", epilog=examples("pack add https://example.com/team/house-style.git --ref v2"))
@click.argument("url")
@_ref
@click.option("--name", help="Its folder in .dd/packs/; the repository's name by default.")
@json_option
def add_command(url: str, ref: str | None, name: str | None, as_json: bool) -> None:
    """Copy the live memories of the repository at URL, which is anything that git clones."""
    require_git()
    root, recorded = project_root(), url
    if url and is_folder_address(url):
        url = os.path.abspath(os.path.expanduser(url))
        if not os.path.isabs(recorded) and recorded[0] != "~":
            recorded = Path(os.path.relpath(url, root)).as_posix()
    with progress("Fetching"):
        update = copies.add_pack(root, name or copies.name_for(url), Origin(recorded, ref or ""))
    if as_json:
        print_json(_update_data(update))
    else:
        size = count(len(update.differences), "memory")
        done("Added the pack ", (update.name, "cyan"), f" at {update.origin.commit[:10]}: {size}")
        _print_differences(update)
        next_step("Read it as you would code, then share it", f"git add {PACKS}")
    _warn_of_skipped(update)
    if top_level(root.as_posix()) and is_ignored(root, place := f"{PACKS}/{update.name}/pack.json"):
        warn(f"Git ignores the pack, so nobody else gets it: see `git check-ignore -v {place}`.")
    if update.origin.url != recorded:
        warn("The address was recorded without its credentials: give those to git's helper.")


@click.command("update", epilog=examples("pack update", "pack update house-style --ref v3"))
@click.argument("names", metavar="[NAME]...", nargs=-1)
@_ref
@click.option("--dry-run", is_flag=True, help="Only say what would change.")
@json_option
def update_command(names: tuple[str, ...], ref: str | None, dry_run: bool, as_json: bool) -> int:
    """Copy each pack again, or those named, and say what changed: new checks and holds first.

    A pack that cannot be fetched stays as it is, and the command then exits 1.
    """
    require_git()
    root = project_root()
    for name in names:
        copies.require_pack(root, name)
    chosen = list(dict.fromkeys(names)) or copies.installed_packs(root)
    if ref is not None and len(chosen) != 1:
        raise click.UsageError("--ref is for one pack: name it.")
    updates = []
    for name in chosen:
        try:
            with progress(f"Fetching {name}"):
                updates.append(copies.update_pack(root, name, ref, dry_run=dry_run))
        except DDError as error:
            warn(f"The pack {name} stays as it was. {error}")
            continue
        if not as_json:
            _print_update(updates[-1], dry_run)
        _warn_of_skipped(updates[-1])
    if as_json:
        print_json(list(map(_update_data, updates)))
    elif not chosen:
        _say_there_is_none()
    elif not dry_run and any(update.differences for update in updates):
        next_step("Review it", f"git add {PACKS} && git diff --cached {PACKS}")
    return int(len(updates) < len(chosen))


def _update_data(update: Update) -> dict[str, Any]:
    return {
        "name": update.name,
        **asdict(update.origin),
        "previous_commit": update.earlier and update.earlier.commit,
        "changes": [asdict(each) for each in update.differences],
        "skipped": update.skipped,
    }


def _print_update(update: Update, dry_run: bool) -> None:
    name, commit = (update.name, "cyan"), update.origin.commit[:10]
    if update.origin == update.earlier and not update.differences:
        done(name, f" is up to date, at {commit}")
        return
    earlier = (update.earlier and update.earlier.commit[:10]) or "an unknown commit"
    size = count(len(update.differences), "change") if update.differences else "no memory changed"
    done("Would update " if dry_run else "Updated ", name, f" from {earlier} to {commit}: {size}")
    _print_differences(update)


def _print_differences(update: Update) -> None:
    rows: list[list[Part]] = [
        [(", ".join(it.changes), "yellow" if it.is_stricter else ""), (it.topic, "cyan"), it.title]
        for it in update.differences
    ]
    print_table(rows, indent=2)


def _warn_of_skipped(update: Update) -> None:
    for file, why in update.skipped.items():
        warn(f"Left out {file} of {update.name}: {why}.")


def _say_there_is_none() -> None:
    next_step("This project has no pack. Add one", "deltadictum pack add URL")


@click.command("list", epilog=examples("pack list"))
@json_option
def list_command(as_json: bool) -> None:
    """List the packs, with the topics that are switched off or overridden here."""
    names = copies.installed_packs(root := project_root())
    entries = memories_here(personal=False).load().entries
    packs = [
        _pack_data(root, name, [it for it in entries if it.source == Source("pack", name)])
        for name in names
    ]
    if as_json:
        print_json(packs)
    elif not packs:
        _say_there_is_none()
    for pack in () if as_json else packs:
        version = " ".join(filter(None, [pack["ref"], pack["commit"][:10]]))
        size = count(pack["live"], "live memory")
        say((pack["name"], "cyan"), f"  {size}  ", (f"{pack['url']} at {version}", "dim"))
        print_table([[topic, (why, "dim")] for topic, why in pack["silenced"].items()], indent=2)


def _pack_data(root: Path, name: str, entries: list[Entry]) -> dict[str, Any]:
    try:
        origin = copies.read_origin(root, name)
    except DDError as error:
        warn(str(error))
        origin = Origin("")
    silenced = {it.memory.topic: it.standing.silenced for it in entries if it.standing.silenced}
    live = sum(entry.is_live for entry in entries)
    return {"name": name, **asdict(origin), "live": live, "silenced": silenced}


@click.command("remove", epilog=examples("pack remove house-style"))
@click.argument("name")
@json_option
def remove_command(name: str, as_json: bool) -> None:
    """Delete the copy of the pack NAME."""
    copies.require_pack(root := project_root(), name)
    own = _pack_topics(lambda source: source.name == name)
    idle = own - _pack_topics(lambda source: source.name != name)
    copies.remove_pack(root, name)
    if idle.intersection(load_settings(root).packs_off):
        switch_topics(root, idle, off=False)
    if as_json:
        print_json({"name": name})
    else:
        done("Removed the pack ", (name, "cyan"))


def _pack_topics(wanted: Callable[[Source], bool] = bool) -> set[str]:
    entries = memories_here(personal=False).load().entries
    return {it.memory.topic for it in entries if it.source.kind == "pack" and wanted(it.source)}


_topics = click.argument(
    "names", metavar="TOPIC...", nargs=-1, required=True, shell_complete=topics()
)


@click.command("off", epilog=examples("pack off style/no-default-exports"))
@_topics
@json_option
def off_command(names: tuple[str, ...], as_json: bool) -> None:
    """Stop delivering and checking a pack's TOPIC, for everyone, without editing the copy.

    To say something else on it instead, add a memory of the project's own with the same topic.
    """
    _switch(names, _pack_topics(), as_json, off=True)


@click.command("on", epilog=examples("pack on style/no-default-exports"))
@_topics
@json_option
def on_command(names: tuple[str, ...], as_json: bool) -> None:
    """Undo `pack off`."""
    _switch(names, {*_pack_topics(), *load_settings(project_root()).packs_off}, as_json, off=False)


def _switch(names: tuple[str, ...], known: set[str], as_json: bool, *, off: bool) -> None:
    for name in names:
        if name not in known:
            hint = did_you_mean(name, known) or "; see `deltadictum list`"
            raise DDError(f"No pack has the topic {shown(name)}{hint}")
    switch_topics(root := project_root(), names, off=off)
    if as_json:
        print_json(list(load_settings(root).packs_off))
    for name in () if as_json else names:
        done(f"Switched {'off' if off else 'on'} ", (name, "cyan"), (f" in {CONFIG}", "dim"))


_COMMANDS = (add_command, update_command, list_command, remove_command, off_command, on_command)


@click.group(
    "pack",
    cls=LazyGroup,
    sections={"Commands": _HELP},
    load={command.name: command for command in _COMMANDS}.__getitem__,
    epilog=examples("pack add ../house-style", "pack update"),
)
@click.pass_context
def pack_command(ctx: click.Context) -> None:
    """Share memories between repositories. A pack is a committed copy, so hooks and CI need no
    network, and an update is a diff to review."""
    if ctx.invoked_subcommand is None:
        click.echo(ctx.get_help())
