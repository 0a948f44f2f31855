"""A branch's summary: for a terminal, and as Markdown for a comment or a reviewing agent."""

import re
from collections.abc import Iterator

from deltadictum_core.branch_summary import BranchSummary
from deltadictum_core.cli.memories import source_part
from deltadictum_core.cli.output import print_paragraph, say
from deltadictum_core.cli.reports.text import print_memory_changes
from deltadictum_core.delivery import label
from deltadictum_core.sources.source import PROJECT
from deltadictum_core.store.store import Entry
from deltadictum_core.unseen import one_line
from deltadictum_core.wording import count, some

_MOST_FILES = 10
_CODE_SPAN = re.compile(r"(?<![`\\])(`+)(?!`).*?(?<!`)\1(?!`)")
# What would make a comment show an image, hide text, or notify someone.
_MARKUP, _MENTION = re.compile(r"[\\`*<\[]"), re.compile(r"(?<!\w)@[\w/-]+")


def _headline(summary: BranchSummary, base: str) -> str:
    memories = {entry.path for entries in summary.files.values() for entry in entries}
    changed = f"{count(len(summary.files), 'file')} changed since {base}"
    if not summary.files:
        return f"No file outside `.dd/` has changed since {base}."
    if not memories:
        return f"No memory bears on the {changed}."
    verb = "bears" if len(memories) == 1 else "bear"
    covered = sum(map(bool, summary.files.values()))
    return f"{count(len(memories), 'memory')} {verb} on {covered:,} of the {changed}."


def _marks(entry: Entry) -> list[str]:
    marks = {"disputed": entry.status == "contested", "unreviewed": not entry.memory.reviewed}
    return [mark for mark, applies in marks.items() if applies]


def print_summary(summary: BranchSummary) -> None:
    """A memory's text comes with its first file only."""
    say((_headline(summary, summary.base), "bold"))
    told = set()
    for paths, entries in summary.groups():
        say()
        say((one_line(some(paths, _MOST_FILES)), "bold"))
        for entry in entries:
            memory, marks = entry.memory, "".join(f"[{it.upper()}] " for it in _marks(entry))
            print_paragraph((memory.topic, "cyan"), source_part(entry))
            if entry.path not in told:
                told.add(entry.path)
                said = f"{marks}[{label(memory.kind)}] {memory.title} - {memory.body}"
                print_paragraph(said, indent=4)
    if summary.stale:
        say()
        say(("Evidence that this branch made stale", "bold"))
    for stale in summary.stale:
        topic = (stale.entry.memory.topic, "cyan")
        print_paragraph(topic, source_part(stale.entry), f"  cites {one_line(stale.place)}")
    print_memory_changes(summary.altered)


def as_markdown(summary: BranchSummary) -> Iterator[str]:
    yield from ("## Project knowledge for this change", "", _headline(summary, _code(summary.base)))
    told = set()
    for paths, entries in summary.groups():
        yield from ("", f"### {some(list(map(_code, paths)), _MOST_FILES)}", "")
        for entry in entries:
            body = "see above." if entry.path in told else _prose(entry.memory.body)
            yield f"- {_name(entry)}: {body}"
            told.add(entry.path)
    if summary.stale:
        yield from ("", "### Evidence that this branch made stale", "")
        yield from (f"- {_name(it.entry)} cites {_code(it.place)}." for it in summary.stale)
        yield from ("", "If one still holds, run `deltadictum verify TOPIC`. If not, edit it.")
    if summary.altered:
        yield from ("", "### Memories that this branch changed or removed", "")
        yield from (f"- {_code(it.topic)}: {it.what} ({_code(it.path)})" for it in summary.altered)


def _name(entry: Entry) -> str:
    source = [] if entry.source == PROJECT else [_prose(entry.source.label)]
    about = ", ".join([_code(entry.memory.topic), *source, *_marks(entry)])
    return f"**{_prose(entry.memory.title)}** ({about})"


def _code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"`{one_line(text)}`" if fence == "`" else f"{fence} {one_line(text)} {fence}"


def _prose(text: str) -> str:
    """One line that shows as it is written, but for its code spans. A branch's author wrote it."""
    line, pieces, start = one_line(" ".join(text.split())), [], 0
    for span in _CODE_SPAN.finditer(line):
        pieces += [_escaped(line[start : span.start()]), span[0]]
        start = span.end()
    return "".join([*pieces, _escaped(line[start:])])


def _escaped(text: str) -> str:
    return _MENTION.sub(r"<code>\g<0></code>", _MARKUP.sub(r"\\\g<0>", text))
