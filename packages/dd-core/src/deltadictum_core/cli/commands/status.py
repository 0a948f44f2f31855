from collections import Counter
from collections.abc import Iterator
from typing import Any, get_args

import click
from click.shell_completion import get_completion_class

from deltadictum_core import __version__, extensions
from deltadictum_core.cli.choosing import memories_here
from deltadictum_core.cli.memories import unreadable_files
from deltadictum_core.cli.options import examples, find_project, json_option
from deltadictum_core.cli.output import (
    Part,
    next_step,
    print_json,
    print_paragraph,
    print_table,
    progress,
    say,
    symbol,
)
from deltadictum_core.doctor import diagnose
from deltadictum_core.model.memory import Status
from deltadictum_core.settings import load_settings
from deltadictum_core.sources.combined import CombinedStore
from deltadictum_core.store.queue import TITLES, review_queue
from deltadictum_core.unseen import one_line
from deltadictum_core.wording import count


@click.command("status", epilog=examples("status", "status --json"))
@json_option
def status_command(as_json: bool) -> None:
    """Summarise the project's memories and what waits for a person. `doctor` tests the hooks."""
    summary = _summary(memories_here())
    if as_json:
        print_json(summary)
        return
    say((f"DD {__version__}", "bold"), f" in {summary['root']}")
    print_table([[(name, "dim"), value] for name, value in _rows(summary)], indent=2)
    say()
    if summary["skipped"] or summary["setting_problems"]:
        next_step("See what is wrong", "deltadictum lint")
    elif any(summary["review"].values()):
        next_step("See what waits", "deltadictum review")
    elif not summary["live"]:
        next_step("Write a memory", "deltadictum add")
    else:
        next_step("Test that they arrive", "deltadictum doctor")


def _summary(memories: CombinedStore) -> dict[str, Any]:
    root, snapshot, settings = memories.root, memories.load(), load_settings(memories.root)
    live = Counter(entry.source for entry in snapshot.live)
    statuses = Counter(entry.status for entry in snapshot.entries)
    return {
        "version": __version__,
        "root": root.as_posix(),
        "live": len(snapshot.live),
        "sources": {source.label: live[source] for source in memories.sources},
        "statuses": {status: statuses[status] for status in get_args(Status)},
        "kinds": dict(Counter(entry.memory.kind for entry in snapshot.live).most_common()),
        "review": {name: len(items) for name, items in review_queue(root, snapshot).items()},
        "skipped": unreadable_files(snapshot),
        "setting_problems": len(settings.problems),
        "muted": list(settings.muted),
        "packages": [package.distribution for package in extensions.PACKAGES if package.installed],
    }


def _rows(summary: dict[str, Any]) -> Iterator[tuple[str, Part]]:
    kinds = ", ".join(count(n, kind.replace("_", " ")) for kind, n in summary["kinds"].items())
    yield "Live", count(summary["live"], "memory") + (f": {kinds}" if kinds else "")
    if len(summary["sources"]) > 1:
        yield "Sources", ", ".join(f"{label} ({n:,})" for label, n in summary["sources"].items())
    retired = [(summary["statuses"][status], status) for status in ("archived", "superseded")]
    if text := ", ".join(f"{number:,} {status}" for number, status in retired if number):
        yield "Retired", text
    for name, number in summary["review"].items():
        if number:
            yield TITLES[name], (f"{number:,} to review", "yellow")
    if summary["skipped"]:
        yield "Skipped", (count(len(summary["skipped"]), "bad file"), "red")
    if summary["setting_problems"]:
        yield "Settings", (count(summary["setting_problems"], "problem"), "red")
    if summary["muted"]:
        yield "Muted for you", ", ".join(summary["muted"])


_MARKS = {"ok": ("✓", "+", "green"), "warning": ("!", "!", "yellow"), "problem": ("✗", "x", "red")}


@click.command("doctor", epilog=examples("doctor", "doctor --json"))
@json_option
def doctor_command(as_json: bool) -> int:
    """Find out whether DD is working here, with a fix for whatever is not.

    It sends a payload through each installed hook and shows the failures that hooks have logged.
    Problems exit 1; warnings do not.
    """
    with progress("Checking"):
        found = list(diagnose(find_project()))
    levels = [diagnosis.level for diagnosis in found]
    if as_json:
        print_json([diagnosis._asdict() for diagnosis in found])
        return int("problem" in levels)
    for level, message, fix in found:
        fancy, plain, style = _MARKS[level]
        say((f"{symbol(fancy, plain)} ", style), one_line(message))
        if fix:
            print_paragraph(("Fix: ", "dim"), (one_line(fix), "cyan"))
    say()
    tally = [
        count(levels.count(level), level) for level in ("problem", "warning") if level in levels
    ]
    say((f"{', '.join(tally) or 'All is well'}.", "bold"))
    return int("problem" in levels)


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
