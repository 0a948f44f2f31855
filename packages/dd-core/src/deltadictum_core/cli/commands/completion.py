import click
from click.shell_completion import get_completion_class

from deltadictum_core.cli.options import examples

# zsh has no `compdef` until this has run, and a new .zshrc does not run it.
_START_ZSH_COMPLETION = "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }"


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
    root = ctx.find_root().command
    script = completion(root, {}, "deltadictum", "_DELTADICTUM_COMPLETE").source()
    if shell == "zsh":  # The first line must stay first, for a file in $fpath.
        script = script.replace("\n", f"\n{_START_ZSH_COMPLETION}\n", 1)
    click.echo(script)
