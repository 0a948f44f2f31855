"""The benchmark's command and its report."""

import os
import platform

import click
from attrs import asdict

from deltadictum_core.cli import output
from deltadictum_core.cli.options import json_option
from deltadictum_core.errors import DDError
from deltadictum_hooks.bench.measure import CompileTimes, HookTimes, time_compiling, time_hooks

_COUNT = click.IntRange(min=1)


@click.command("bench", context_settings={"show_default": True})
@click.option("--rounds", type=_COUNT, default=100, help="Timed calls of each case.")
@click.option(
    "--memories",
    "sizes",
    type=_COUNT,
    multiple=True,
    default=(100, 10_000),
    help="A size of store to time the hook with; repeatable.",
)
@click.option("--compile", "compiled", type=_COUNT, default=1000, help="Memories to compile.")
@json_option
def bench_command(rounds: int, sizes: tuple[int, ...], compiled: int, as_json: bool) -> None:
    """Time the whole hook processes of a tool call against a bare Python and a bare Node."""
    try:
        with output.progress("Measuring"):
            hooks, compiling = time_hooks(sorted(set(sizes)), rounds), time_compiling(compiled)
    except DDError as error:
        raise click.ClickException(str(error)) from error
    machine = f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    if as_json:
        output.print_json({"machine": machine, "hook": asdict(hooks), "compile": asdict(compiling)})
        return
    output.say(machine)
    _show_hooks(hooks, min(sizes))
    _show_compiling(compiling)


def _show_hooks(times: HookTimes, smallest: int) -> None:
    node = f"{times.node_ms:.1f} ms" if times.node_ms else "not installed"
    output.say(
        f"Medians of {times.rounds}. python -I -S -c pass: {times.python_ms:.1f} ms; "
        f"node -e 0: {node}\n"
    )
    rows = []
    for row in times.cases:
        figures = (row.median_ms, row.to_python, row.to_node, row.to_smallest_store, row.peak_mb)
        cells = ["-" if figure is None else f"{figure:.2f}" for figure in figures]
        rows.append([row.case, f"{row.memories:,}", *cells])
    header = ["case", "memories", "ms", "x python", "x node", f"x {smallest:,}", "peak MB"]
    output.print_table(rows, header)


def _show_compiling(times: CompileTimes) -> None:
    wrote = "writing files again" if times.unchanged_wrote_files else "writing nothing"
    output.say(
        f"\n`deltadictum compile` on {output.count(times.memories, 'memory')}: "
        f"{times.fresh_ms:.0f} ms; unchanged: {times.unchanged_ms:.0f} ms, {wrote}"
    )
