"""A group of commands that imports one only to run it, so that help and completion are quick."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Any

import click
from click.shell_completion import CompletionItem


class LazyGroup(click.Group):
    """`sections` maps each heading of the help to its commands, each with one line of help."""

    def __init__(
        self,
        sections: Mapping[str, Mapping[str, str]],
        load: Callable[[str], click.Command],
        **settings: Any,
    ) -> None:
        metavar = "COMMAND [ARGS]..."
        super().__init__(invoke_without_command=True, subcommand_metavar=metavar, **settings)
        self._sections, self._load = sections, load
        self._help = {name: line for each in sections.values() for name, line in each.items()}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._help)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self._help:
            return self._load(cmd_name)
        if ctx.resilient_parsing:
            return None
        options = [name for option in self.get_params(ctx) for name in option.opts]
        close = get_close_matches(cmd_name, [*self._help, *options], n=1)
        guess = f" Did you mean `{close[0]}`?" if close else ""
        typed = f"{self.name} {cmd_name}" if ctx.parent else cmd_name
        raise click.UsageError(f"There is no command `{typed}`.{guess}", ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self._help))
        for title, commands in self._sections.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), line) for name, line in commands.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = [name for name in self._help if name.startswith(incomplete)]
        commands = [CompletionItem(name, help=self._help[name]) for name in names]
        return commands + click.Command.shell_complete(self, ctx, incomplete)
