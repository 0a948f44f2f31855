"""Printing for people and for programs.

Nothing here reads markup, and every piece of text is made printable, so callers may pass
whatever a repository holds. Colour goes only to a terminal, and never under `NO_COLOR`.
"""

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from deltadictum_core.unseen import one_line, spell_out

# Plain text, or text and its rich style.
Part = str | tuple[str, str]

_NARROWEST_COLUMN = 16


@cache
def console(*, stderr: bool = False) -> Console:
    return Console(
        stderr=stderr,
        markup=False,
        emoji=False,
        highlight=False,
        color_system=None if os.environ.get("NO_COLOR") else "auto",
    )


def styled(*parts: Part) -> Text:
    return Text.assemble(*((spell_out(text), style) for text, style in map(_split, parts)))


def say(*parts: Part, stderr: bool = False) -> None:
    """Print one line, unwrapped so that paths and commands can be copied."""
    target = console(stderr=stderr)
    if target.color_system is None:
        # A tenth of rich's cost, which shows in a list of thousands.
        print(spell_out("".join(_split(part)[0] for part in parts)), file=target.file)
    else:
        target.print(styled(*parts), soft_wrap=True)


def print_paragraph(*parts: Part, indent: int = 2) -> None:
    """Indented prose, wrapped at words on a terminal and left in its own lines in a pipe."""
    text = styled(*parts)
    wrap = console().is_terminal
    width = max(min(console().width, 100) - indent, 20)
    for line in text.wrap(console(), width) if wrap else text.split():
        line.rstrip()
        console().print(Text(" " * indent) + line, soft_wrap=True)


def done(*parts: Part) -> None:
    say((f"{symbol('✓', '+')} ", "green"), *parts)


def warn(message: str) -> None:
    sys.stdout.flush()
    say(("warning: ", "bold yellow"), one_line(message), stderr=True)


def next_step(reason: str, command: str) -> None:
    say(f"{reason}: ", (command, "bold cyan"))


def symbol(fancy: str, plain: str) -> str:
    return fancy if console().encoding.startswith("utf") else plain


def print_json(data: object) -> None:
    # ASCII only: JSON's own escapes then keep every control character from the terminal.
    print(json.dumps(data, indent=2, default=str))


def print_table(
    rows: Sequence[Sequence[Part]], header: Sequence[str] = (), indent: int = 0
) -> None:
    """Aligned columns, whose last one wraps on a terminal. In a pipe each row is one line."""
    titles = [[(title.upper(), "dim") for title in header]] if header else []
    cells = [[(one_line(text), style) for text, style in map(_split, row)] for row in rows]
    cells = titles + cells
    widths = [max(cell_len(text) for text, _ in column) for column in zip(*cells, strict=True)]
    for row in cells:
        line: list[Part] = [" " * indent]
        for (text, style), width in zip(row[:-1], widths, strict=False):
            line += [(text, style), " " * (width - cell_len(text) + 2)]
        _print_row(line, row[-1])


def _print_row(start: list[Part], last: Part) -> None:
    text, style = _split(last)
    margin = sum(cell_len(_split(part)[0]) for part in start)
    room = console().width - margin if console().is_terminal else 0
    if room < _NARROWEST_COLUMN or cell_len(text) <= room:
        say(*start, last)
        return
    for line in Text(text).wrap(console(), room):
        say(*start, (line.plain.rstrip(), style))
        start = [" " * margin]


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """A bar on a terminal's standard error, gone when done. Yields a function that adds a step."""
    if not console(stderr=True).is_terminal:
        yield lambda: None
        return
    from rich.progress import Progress

    with Progress(console=console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total)
        yield lambda: bar.advance(task)


def _split(part: Part) -> tuple[str, str]:
    return (part, "") if isinstance(part, str) else part
