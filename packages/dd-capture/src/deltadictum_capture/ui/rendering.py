"""Templates, and the filters they use. Everything is escaped: no template marks text as safe."""

import datetime
import heapq
import re
from pathlib import Path
from typing import Any

from attrs import evolve
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.responses import HTMLResponse, Response

from deltadictum_capture.health.findings import trigger_data
from deltadictum_capture.ui.actions import ACTIONS, actions_for, request_kinds
from deltadictum_capture.ui.differences import differences
from deltadictum_capture.ui.evidence_changes import evidence_changes
from deltadictum_capture.ui.excerpts import excerpts
from deltadictum_capture.ui.links import escaped, file_key, with_query
from deltadictum_capture.ui.origins import author_of, group_of, is_still_in_guide, worth_saying
from deltadictum_capture.ui.queues import QUEUES
from deltadictum_capture.ui.state import watched_stamp
from deltadictum_core.api.adopting import tokens_of
from deltadictum_core.api.delivery import label, spell_out
from deltadictum_core.api.model import Memory, to_data
from deltadictum_core.api.sources import placed_in_project
from deltadictum_core.api.store import Entry, before_rewrite
from deltadictum_core.api.system import count

_FENCED = re.compile(r"\n*^```\w{0,12}\n(.*?)\n```$\n*", re.MULTILINE | re.DOTALL)
# Not the stars of a glob, such as `**/tests/**`.
_BOLD = re.compile(r"(?<!\S)\*\*(?=[\w`])([^*\n]+)\*\*")
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


def _spelt_out(value: object) -> object:
    """Applied to all that a template prints. A form's fields opt out with `| e`, to save as is."""
    return spell_out(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _with_code(text: str) -> Markup:
    """Messages put names in backticks, for a terminal."""
    pieces = re.split(r"`([^`\n]+)`", spell_out(text))
    code = Markup("<code>{}</code>")
    return Markup().join(code.format(piece) if n % 2 else piece for n, piece in enumerate(pieces))


def _marked_up(text: str) -> Markup:
    """A guide's Markdown, as far as that hides nothing: blocks of code, code and bold text."""
    pieces = _FENCED.split(spell_out(text))
    block = Markup("<pre>{}</pre>")
    return Markup().join(block.format(it) if n % 2 else _bold(it) for n, it in enumerate(pieces))


def _bold(text: str) -> Markup:
    pieces, bold = map(_with_code, _BOLD.split(text)), Markup("<b>{}</b>")
    return Markup().join(bold.format(it) if n % 2 else it for n, it in enumerate(pieces))


def _sentence(text: str) -> Markup:
    """A message with its capital, unless it starts with a name."""
    plain = re.match(r"[a-z]+[ :]", text)
    return _with_code(text[0].upper() + text[1:] if plain else text)


def _ago(moment: str) -> str:
    try:
        then = datetime.datetime.fromisoformat(moment).astimezone()
    except (ValueError, OverflowError, OSError):
        return moment
    seconds = (datetime.datetime.now(datetime.UTC) - then).total_seconds()
    if not -60 < seconds < 30 * 86400:
        return then.date().isoformat()
    spans = (f"{count(int(seconds // size), unit)} ago" for unit, size in _UNITS if seconds >= size)
    return next(spans, "just now")


def _key(entry: Entry) -> str:
    return escaped(file_key(entry))


def _before_rewrite(root: Path, entry: Entry) -> Memory | None:
    in_its_store = evolve(entry, memory=entry.written or entry.memory)
    before = before_rewrite(entry.source.store_root(root), in_its_store)
    return placed_in_project(before[0], entry.source, root) if before else None


def _handle(entry: Entry) -> str:
    """How a form names a memory: with its version, so that nobody decides on text unseen."""
    return f"{entry.version}:{_key(entry)}"


_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    finalize=_spelt_out,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters |= {
    "ago": _ago,
    "author": author_of,
    "counted": count,
    "group": group_of,
    "key": _key,
    "tokens": tokens_of,
    "handle": _handle,
    "kind_label": label,
    "marked_up": _marked_up,
    "number": "{:,}".format,
    "sentence": _sentence,
    "trigger_data": trigger_data,
    "with_code": _with_code,
    "with_query": with_query,
    "worth_saying": worth_saying,
}
_templates.tests["still_in_guide"] = is_still_in_guide
_templates.globals.update(
    ACTIONS=ACTIONS,
    QUEUES=QUEUES,
    actions_for=actions_for,
    before_rewrite=_before_rewrite,
    differences=differences,
    evidence_changes=evidence_changes,
    excerpts=excerpts,
    first_in_order=heapq.nsmallest,
    request_kinds=request_kinds,
    to_data=to_data,
    watched_stamp=watched_stamp,
)


def html(template: str, status: int, values: dict[str, Any]) -> Response:
    text = _templates.get_template(f"{template}.html").render(values)
    # A file's name need not be valid Unicode.
    return HTMLResponse(text.encode("utf-8", "backslashreplace"), status)
