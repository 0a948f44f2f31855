import click
from click.shell_completion import get_completion_class

from deltadictum_core.cli.options import examples


@click.command(
    "completion",
    epilog=examples(
        "completion bash >> ~/.bashrc",
        "completion zsh >> ~/.zshrc",
        "completion fish > ~/.config/fish/completions/deltadictum.fish",
    ),
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion_command(ctx: click.Context, shell: str) -> None:
    """Print a script with which a shell completes commands, options and memories' topics."""
    completion = get_completion_class(shell)
    assert completion is not None
    click.echo(
        completion(ctx.find_root().command, {}, "deltadictum", "_DELTADICTUM_COMPLETE").source()
    )
