"""The `eval` command: what there is to run, found without importing any of it."""

from typing import cast

import click
from click.shell_completion import CompletionItem

from deltadictum_core.api.extensions import load_object
from deltadictum_core.api.model import did_you_mean
from deltadictum_core.api.output import examples

# Subcommand -> ("module:attribute" within this package, one line of help), in order of use.
SUBCOMMANDS = {
    "replay": ("replay.cli:replay_command", "Show what recorded sessions would have received."),
    "init": ("suite.starter:init_command", "Start a suite of tasks for this repository."),
    "prove": ("prove.cli:prove_command", "Show that each task's check tells right from wrong."),
    "calibrate": ("trial.cli:calibrate_command", "Keep the tasks that the agent alone fails."),
    "run": ("trial.cli:run_command", "Run an agent on each task under each condition."),
    "judge": ("judging.cli:judge_command", "Have a blind model decide what no check can."),
    "audit": ("judging.cli:audit_command", "Write blind packets, or apply overrides."),
    "report": ("report.cli:report_command", "Compare the conditions, with intervals and plots."),
    "bench": ("bench.cli:bench_command", "Time the hook, checks and replay against targets."),
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in SUBCOMMANDS:
            return cast(click.Command, load_object(f"deltadictum_eval.{SUBCOMMANDS[cmd_name][0]}"))
        if ctx.resilient_parsing:
            return None
        guess = did_you_mean(cmd_name, SUBCOMMANDS) or "."
        raise click.UsageError(f"There is no command `eval {cmd_name}`{guess}", ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in SUBCOMMANDS.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = [name for name in SUBCOMMANDS if name.startswith(incomplete)]
        commands = [CompletionItem(name, help=SUBCOMMANDS[name][1]) for name in names]
        return commands + click.Command.shell_complete(self, ctx, incomplete)


@click.group(
    "eval",
    cls=_LazyGroup,
    invoke_without_command=True,
    subcommand_metavar="COMMAND [ARGS]...",
    epilog=examples("eval replay", "eval prove"),
)
@click.pass_context
def eval_command(ctx: click.Context) -> None:
    """Measure whether memories help, and what they cost."""
    if ctx.invoked_subcommand is None:
        click.echo(ctx.get_help())
