"""`deltadictum lsp`."""

import signal
import sys

import click

from deltadictum_core.api.output import examples


@click.command("lsp", epilog=examples("lsp"))
# Many clients add this flag by themselves.
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def lsp_command() -> None:
    """Serve memories and checks to an editor, over standard input and output.

    An editor starts this itself; docs/editors.md has the set-up for each.
    """
    if sys.stdin.isatty():
        raise click.UsageError("This command talks to an editor, which should start it.")
    from deltadictum_lsp.features import server  # pygls takes most of a second to import.

    # After a KeyboardInterrupt, pygls would wait for the thread that reads standard input.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    server.start_io()
