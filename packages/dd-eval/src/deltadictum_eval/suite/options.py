"""How commands name a suite and its tasks."""

from pathlib import Path

import click

suite_option = click.option(
    "--suite",
    "suite_path",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The suite's folder. Default: the shipped suite.",
)
task_option = click.option(
    "--task", "task_ids", multiple=True, metavar="ID", help="Only this task. May be repeated."
)
