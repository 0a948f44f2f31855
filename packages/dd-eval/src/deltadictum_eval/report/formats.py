"""The report as one HTML page that loads nothing, and as Markdown without the plots."""

import re
from collections.abc import Iterable, Sequence
from html import escape

from deltadictum_core.api.output import one_line
from deltadictum_eval.report.document import Block, Heading, Paragraph, Plot, Table
from deltadictum_eval.report.plots import plot_address

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2430; background: #fff;
  max-width: 1120px; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.5rem; padding-bottom: .3rem; border-bottom: 2px solid #1f2430; }
h3 { margin: 2rem 0 .5rem; }
img { width: 100%; }
.notice, .warning { padding: .5rem .9rem; margin: .5rem 0; border-left: 4px solid; }
.notice { background: #fde8e8; border-color: #b42318; font-weight: 600; }
.warning { background: #fff6e0; border-color: #b7791f; }
.table { overflow-x: auto; margin: .8rem 0 1.4rem; }
table { border-collapse: collapse; width: 100%; font-size: 14px; }
th, td { padding: .3rem .6rem; text-align: left; border-bottom: 1px solid #e2e5ea; }
th { color: #525a6b; vertical-align: bottom; }
td:first-child, td.figure { white-space: nowrap; }
.figure { text-align: right; font-variant-numeric: tabular-nums; }
small { color: #626a7a; }
"""


def to_html(blocks: Sequence[Block]) -> str:
    title = next(block.text for block in blocks if isinstance(block, Heading))
    head = (
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{escape(title)}</title><style>{_STYLE}</style>"
    )
    body = "\n".join(map(_html_block, blocks))
    return f'<!doctype html>\n<html lang="en"><head>{head}</head>\n<body>\n{body}\n</body></html>\n'


def _html_block(block: Block) -> str:
    match block:
        case Heading(level, text):
            return f"<h{level}>{escape(text)}</h{level}>"
        case Paragraph(text, tone):
            marked = re.sub("`([^`]+)`", r"<code>\1</code>", escape(text))
            return f'<p class="{tone}">{marked}</p>'
        case Table(header, rows, labels):
            lines = [_row("th", header, labels), *(_row("td", row, labels) for row in rows)]
            return '<div class="table"><table>\n' + "\n".join(lines) + "\n</table></div>"
        case Plot(comparison, caption):
            return f'<img alt="{escape(caption)}" src="{plot_address(comparison, caption)}">'


def _row(tag: str, cells: Iterable[str], labels: int) -> str:
    parts = [
        f"<{tag}>{escape(cell)}</{tag}>"
        if column < labels
        else f'<{tag} class="figure">{_dim_interval(escape(cell))}</{tag}>'
        for column, cell in enumerate(cells)
    ]
    return f"<tr>{''.join(parts)}</tr>"


def _dim_interval(figure: str) -> str:
    return re.sub(r"\[.*\]", r"<small>\g<0></small>", figure)


_TONES = {"notice": "> **{}**", "warning": "> **Warning:** {}", "": "{}"}


def to_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_markdown_block, blocks))) + "\n"


def _markdown_block(block: Block) -> str:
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
