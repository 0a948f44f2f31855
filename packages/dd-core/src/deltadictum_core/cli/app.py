"""The top-level command: what there is to run, found without importing any of it."""

from typing import Any

import click

from deltadictum_core import __version__, extensions
from deltadictum_core.cli.lazy_group import LazyGroup
from deltadictum_core.cli.options import examples

# Section of the help -> command -> (its module in `commands`, one line of help).
CORE_COMMANDS = {
    "Set up": {
        "init": ("init", "Opt this project in to DD."),
        "status": ("status", "Summarise the store and what needs attention."),
        "doctor": ("status", "Find out whether DD is working here."),
        "completion": ("status", "Print a shell's tab-completion script."),
    },
    "Write and read memories": {
        "add": ("add", "Write a new memory."),
        "edit": ("edit", "Change a memory in your editor."),
        "show": ("show", "Print one memory in full."),
        "list": ("listing", "List the memories."),
        "recall": ("listing", "Search the memories' text."),
    },
    "Review": {
        "review": ("review", "List what waits for a person, or mark it reviewed."),
        "accept": ("review", "Make a candidate live."),
        "reject": ("review", "Turn a candidate down."),
        "dispute": ("review", "Mark a memory as doubted."),
        "archive": ("review", "Stop delivering a memory, and keep its file."),
        "restore": ("review", "Bring an archived memory back."),
        "verify": ("review", "Confirm that a memory still holds after its evidence changed."),
        "mute": ("review", "Silence a topic for yourself only."),
    },
    "Import and export": {
        "adopt": ("adopt", "Turn your guides into memories that arrive when they apply."),
        "import": ("importing", "Turn rule files into memories that keep their globs."),
        "export": ("exporting", "Write the memories as a guide or as rule files."),
        "pack": ("pack", "Keep copies of other repositories' memories."),
    },
    "Test": {
        "explain": ("explain", "Show what an action would deliver, and why."),
        "check": ("check", "Run the memories' checks on a change or on every file."),
        "lint": ("lint", "Find bad files, dead or broad triggers and stale evidence."),
        "compile": ("lint", "Bring the hooks' index up to date."),
    },
}
_CORE = {name: entry for section in CORE_COMMANDS.values() for name, entry in section.items()}
_OWNERS = {name: package for package in extensions.PACKAGES for name in package.commands}


def _sections() -> dict[str, dict[str, str]]:
    own = {
        title: {name: line for name, (_, line) in commands.items()}
        for title, commands in CORE_COMMANDS.items()
    }
    others = {
        name: package.commands[name] + ("" if package.installed else " (not installed)")
        for name, package in _OWNERS.items()
    }
    return own | {"Agents, editors and more": others}


def _load(name: str) -> Any:
    if name in _OWNERS:
        return extensions.load_command(_OWNERS[name], name)
    return extensions.load_object(f"deltadictum_core.cli.commands.{_CORE[name][0]}:{name}_command")


@click.group(
    "deltadictum",
    cls=LazyGroup,
    sections=_sections(),
    load=_load,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=examples(
        "init", "adopt", "install --host claude-code", "add", "explain --edit src/app.py"
    ),
)
@click.version_option(__version__, message="%(prog)s %(version)s")
@click.pass_context
def app(ctx: click.Context) -> None:
    """Keep what a coding agent cannot work out from the code, and hand each piece over at the
    action it applies to."""
    if ctx.invoked_subcommand is None:
        click.echo(ctx.get_help())
    elif ctx.invoked_subcommand != "doctor" and (overlap := extensions.overlap_diagnosis()):
        click.echo(f"warning: {overlap.message} {overlap.fix}", err=True)
