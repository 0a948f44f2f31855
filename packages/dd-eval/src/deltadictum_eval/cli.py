"""The `eval` command: what there is to run, found without importing any of it."""

import click

from deltadictum_core.api.extensions import load_object
from deltadictum_core.api.output import LazyGroup, examples

# Subcommand -> ("module:attribute" within this package, one line of help), in order of use.
SUBCOMMANDS = {
    "replay": ("replay.cli:replay_command", "Show what recorded sessions would have received."),
    "init": ("suite.starter:init_command", "Start a suite of tasks for this repository."),
    "prove": ("prove:prove_command", "Show that each task's check tells right from wrong."),
    "calibrate": ("trial.cli:calibrate_command", "Keep the tasks that the agent alone fails."),
    "run": ("trial.cli:run_command", "Run an agent on each task under each condition."),
    "judge": ("judging.cli:judge_command", "Have a blind model decide what no check can."),
    "audit": ("judging.cli:audit_command", "Write blind packets, or apply overrides."),
    "report": ("report.cli:report_command", "Compare the conditions, with intervals and plots."),
    "bench": ("bench.cli:bench_command", "Time the hook, checks and replay against targets."),
}


@click.group(
    "eval",
    cls=LazyGroup,
    sections={"Commands": {name: line for name, (_, line) in SUBCOMMANDS.items()}},
    load=lambda name: load_object(f"deltadictum_eval.{SUBCOMMANDS[name][0]}"),
    epilog=examples("eval replay", "eval prove"),
)
@click.pass_context
def eval_command(ctx: click.Context) -> None:
    """Measure whether memories help, and what they cost."""
    if ctx.invoked_subcommand is None:
        click.echo(ctx.get_help())
