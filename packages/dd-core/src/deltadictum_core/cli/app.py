"""The top-level command: what there is to run, found without importing any of it."""

from difflib import get_close_matches
from typing import cast

import click
from click.shell_completion import CompletionItem

from deltadictum_core import __version__, extensions
from deltadictum_core.cli.options import examples

# Section of the help -> command -> (its module in `commands`, one line of help).
CORE_COMMANDS = {
    "Set up": {
        "init": ("init", "Opt this project in to DD."),
        "status": ("status", "Summarise the store and what needs attention."),
        "doctor": ("doctor", "Find out whether DD is working here."),
        "completion": ("completion", "Print a shell's tab-completion script."),
    },
    "Write and read memories": {
        "add": ("add", "Write a new memory."),
        "edit": ("edit", "Change a memory in your editor."),
        "show": ("show", "Print one memory in full."),
        "list": ("listing", "List the memories."),
        "recall": ("recall", "Search the memories' text."),
    },
    "Review": {
        "review": ("review", "List what waits for a person, or mark it reviewed."),
        "accept": ("decide", "Make a candidate live."),
        "reject": ("decide", "Turn a candidate down."),
        "dispute": ("decide", "Mark a memory as doubted."),
        "archive": ("decide", "Stop delivering a memory, and keep its file."),
        "restore": ("decide", "Bring an archived memory back."),
        "verify": ("verify", "Confirm that a memory still holds after its evidence changed."),
        "mute": ("mute", "Silence a topic for yourself only."),
    },
    "Import and export": {
        "import": ("importing", "Turn the rule files you already have into memories."),
        "export": ("exporting", "Write the memories as a guide or as rule files."),
    },
    "Test": {
        "explain": ("explain", "Show what an action would deliver, and why."),
        "check": ("check", "Run the memories' checks on a change or on every file."),
        "lint": ("lint", "Find bad files, dead or broad triggers and stale evidence."),
        "compile": ("compile", "Bring the hooks' index up to date."),
    },
}
_CORE = {name: entry for section in CORE_COMMANDS.values() for name, entry in section.items()}
_OWNERS = {name: package for package in extensions.PACKAGES for name in package.commands}


def _summary(name: str) -> str:
    if name in _CORE:
        return _CORE[name][1]
    package = _OWNERS[name]
    return package.commands[name] + ("" if package.installed else " (not installed)")


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_CORE, *_OWNERS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _CORE:
            target = f"deltadictum_core.cli.commands.{_CORE[cmd_name][0]}:{cmd_name}_command"
            return cast(click.Command, extensions.load_object(target))
        if cmd_name in _OWNERS:
            return cast(click.Command, extensions.load_command(_OWNERS[cmd_name], cmd_name))
        if ctx.resilient_parsing:
            return None
        close = get_close_matches(cmd_name, [*self.list_commands(ctx), "--help", "--version"], n=1)
        guess = f" Did you mean `{close[0]}`?" if close else ""
        raise click.UsageError(f"There is no command `{cmd_name}`.{guess}", ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        sections = {title: list(names) for title, names in CORE_COMMANDS.items()}
        for title, names in (sections | {"Agents, editors and more": list(_OWNERS)}).items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), _summary(name)) for name in names])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = [name for name in self.list_commands(ctx) if name.startswith(incomplete)]
        commands = [CompletionItem(name, help=_summary(name)) for name in names]
        return commands + click.Command.shell_complete(self, ctx, incomplete)


@click.group(
    "deltadictum",
    cls=LazyGroup,
    invoke_without_command=True,
    subcommand_metavar="COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=examples("init", "install --host claude-code", "add", "explain --edit src/app.py"),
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
