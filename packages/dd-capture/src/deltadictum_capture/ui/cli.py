import click

from deltadictum_core.api.output import examples, project_root


@click.command("ui", epilog=examples("ui", "ui --port 0 --no-browser"))
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="Listen here; 0 is any free port. Default: 7733, or a free one.",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def ui_command(port: int | None, no_browser: bool) -> None:
    """Review memories in a browser, until Ctrl-C.

    It listens on this machine only. The printed address holds the key that lets a browser in.
    """
    root = project_root()
    # Imported here so that help and completion do not pay for the web server.
    from deltadictum_capture.ui.server import serve

    serve(root, port, open_browser=not no_browser)
