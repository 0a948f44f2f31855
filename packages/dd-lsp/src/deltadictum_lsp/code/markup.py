"""A memory as a person reads it in an editor. Whatever a repository wrote stays plain text."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from lsprotocol import types

from deltadictum_core.api.delivery import label, printable
from deltadictum_core.api.sources import PROJECT
from deltadictum_core.api.store import Entry, as_text, detail, stale_evidence

# What can be markup: signs anywhere, an underscore at a word's edge, a sign that opens a line,
# and what makes a bare address a link. Some editors show the backslashes, so the rest is spared.
_MARKUP = re.compile(
    r"[\\`*\[\]<>~|$&]|(?<![^\W_])_|_(?![^\W_])|^[#+=:-]|(?<=\d)[.)](?=\s|$)|:(?=//)|(?<=www)\.|@"
)


def plain(text: str, limit: int = 2000) -> str:
    """One line for a label or a message, where VS Code still makes links and icons."""
    line = printable(" ".join(text.split())).replace("](", "] (").replace("$(", "$\u200b(")
    return line if len(line) <= limit else f"{line[: limit - 1]}…"


def escaped(text: str) -> str:
    """Markdown that shows `text` as it is, line for line."""
    lines = [printable(line.strip().expandtabs(4)) for line in as_text(text).split("\n")]
    return "  \n".join(_MARKUP.sub(lambda sign: f"\\{sign[0]}", line) for line in lines)


def _tags(entry: Entry, root: Path) -> list[str]:
    applies = {
        "DISPUTED": entry.status == "contested",
        "STALE EVIDENCE": bool(stale_evidence(root, entry.memory)),
        "UNREVIEWED": not entry.memory.reviewed,
        plain(f"{entry.source.kind.upper()} {entry.source.name}"): entry.source != PROJECT,
        label(entry.memory.kind): True,
    }
    return [tag for tag, holds in applies.items() if holds]


def headline(entry: Entry, root: Path, limit: int = 300) -> str:
    """A memory's tags and title, as in `[DISPUTED] [TRAP] Close stores in tests`."""
    tags = _tags(entry, root)
    return " ".join([*(f"[{tag}]" for tag in tags), plain(entry.memory.title, limit)])


@lru_cache(maxsize=1024)
def memory_uri(path: str, root: Path) -> str:
    return (root / path).as_uri()


def _paragraphs(entry: Entry) -> list[str]:
    memory = entry.memory
    dispute = detail(memory, "disputed", "why") if entry.status == "contested" else ""
    parts = {"": memory.body, "Not derivable: ": memory.not_derivable, "Disputed: ": dispute}
    return [lead + text for lead, text in parts.items() if text]


def _as_markdown(entry: Entry, root: Path) -> str:
    tags = _tags(entry, root)
    title = f"**{escaped(' · '.join(tags))}** · {escaped(plain(entry.memory.title))}"
    link = f"[{escaped(entry.memory.topic)}]({memory_uri(entry.path, root)})"
    return "\n\n".join([title, *map(escaped, _paragraphs(entry)), link])


def _as_plain_text(entry: Entry, root: Path) -> str:
    return "\n".join([headline(entry, root), *map(as_text, _paragraphs(entry)), entry.memory.topic])


def cards(entries: Iterable[Entry], root: Path, markdown: bool) -> types.MarkupContent:
    if markdown:
        value = "\n\n---\n\n".join(_as_markdown(entry, root) for entry in entries)
        return types.MarkupContent(kind=types.MarkupKind.Markdown, value=value)
    value = "\n\n".join(_as_plain_text(entry, root) for entry in entries)
    return types.MarkupContent(kind=types.MarkupKind.PlainText, value=value)


def paragraphs(texts: Iterable[str], markdown: bool) -> types.MarkupContent:
    kind = types.MarkupKind.Markdown if markdown else types.MarkupKind.PlainText
    value = "\n\n".join(map(escaped if markdown else as_text, texts))
    return types.MarkupContent(kind=kind, value=value)
