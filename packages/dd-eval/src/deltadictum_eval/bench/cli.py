"""`deltadictum eval bench`."""

import os
import platform

import click
from attrs import asdict

from deltadictum_core.api import output
from deltadictum_core.api.output import examples, json_option, require_git
from deltadictum_core.api.system import MEMORIES
from deltadictum_eval.bench.checks import check_figures
from deltadictum_eval.bench.commands import compile_figures, import_figures, replay_figures
from deltadictum_eval.bench.figures import Figure, print_figures
from deltadictum_eval.bench.harness import HARNESSES
from deltadictum_eval.bench.hook import hook_figures

_COUNT, _STORE = click.IntRange(min=1), click.IntRange(1, MEMORIES)


@click.command(
    "bench",
    context_settings={"show_default": True},
    epilog=examples("eval bench", "eval bench checks replay", "eval bench replay --events 500000"),
)
@click.argument("parts", nargs=-1, type=click.Choice(["hook", "checks", "import", "replay"]))
@click.option(
    "--host", type=click.Choice(HARNESSES), default="claude-code", help="Whose hooks to time."
)
@click.option(
    "--rounds", type=_COUNT, help="Timings of each case. Default: hook 100, checks 15, replay 3."
)
@click.option(
    "--memories",
    "sizes",
    type=_STORE,
    multiple=True,
    default=(100, 10_000),
    help="hook: a size of store. May be repeated.",
)
@click.option("--team", is_flag=True, help="hook: through the hooks of `install --team`.")
@click.option("--sources", is_flag=True, help="hook: with a package, a pack and personal memories.")
@click.option("--file-checks", is_flag=True, help="hook: in a project that has a check on files.")
@click.option("--compile", "compiled", type=_STORE, default=1000, help="hook: memories to compile.")
@click.option(
    "--files",
    type=click.IntRange(min=20),
    default=10_000,
    help="checks: source files. import: a tenth as many rule files.",
)
@click.option("--events", type=_COUNT, default=50_000, help="replay: events to play.")
@json_option
def bench_command(
    parts: tuple[str, ...],
    host: str,
    rounds: int | None,
    sizes: tuple[int, ...],
    team: bool,
    sources: bool,
    file_checks: bool,
    compiled: int,
    files: int,
    events: int,
    as_json: bool,
) -> None:
    """Time the hook (the default), checks, import or replay, each beside its target.

    Whole processes are timed, in throwaway projects. Each figure is a median.
    """
    require_git()
    if team and not HARNESSES[host].host.team_file:
        raise click.UsageError(f"{host} has no hooks that a team commits.")
    figures: list[Figure] = []
    with output.progress("Measuring"):
        if "hook" in parts or not parts:
            figures += hook_figures(
                HARNESSES[host],
                sorted(set(sizes)),
                rounds or 100,
                team=team,
                sources=sources,
                file_checks=file_checks,
            )
            figures += compile_figures(compiled)
        if "checks" in parts:
            figures += check_figures(HARNESSES[host], files, rounds or 15)
        if "import" in parts:
            figures += import_figures(max(1, files // 10))
        if "replay" in parts:
            figures += replay_figures(events, rounds or 3)
    machine = f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    if as_json:
        rows = [asdict(figure) | {"met": figure.met} for figure in figures]
        output.print_json({"machine": machine, "host": host, "figures": rows})
    else:
        output.say(f"{machine}; {HARNESSES[host].host.title}")
        print_figures(figures)
