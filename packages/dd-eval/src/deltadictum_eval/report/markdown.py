"""The report as Markdown, without its plots."""

import re
from collections.abc import Iterable

from deltadictum_core.api.output import one_line
from deltadictum_eval.report.document import Block, Heading, Paragraph, Table

_TONES = {"notice": "> **{}**", "warning": "> **Warning:** {}", "": "{}"}


def to_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks))) + "\n"


def _block(block: Block) -> str:
    match block:
        case Heading(level, text):
            return f"{'#' * level} {_plain(text)}"
        case Paragraph(text, tone):
            return _TONES[tone].format(_plain(text))
        case Table(header, rows, labels):
            rule = ["---" if column < labels else "--:" for column in range(len(header))]
            lines = [header, rule, *rows]
            return "\n".join(f"| {' | '.join(map(_plain, cells))} |" for cells in lines)
    return ""


def _plain(text: str) -> str:
    """One line in which no tag, link or cell's edge can form."""
    return re.sub(r"[\\|<*]|(?<=\])\(", r"\\\g<0>", one_line(text))
