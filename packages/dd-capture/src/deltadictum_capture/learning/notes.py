"""The notes that Claude Code keeps by itself on a project, which it calls auto memory."""

import re
from collections.abc import Iterator

from deltadictum_capture.learning.lesson import Lesson, as_line, lesson_id, new_draft, redacted
from deltadictum_capture.learning.wording import from_first_order, rule_title
from deltadictum_core.api.system import MEMORY_FILE_BYTES, read_file
from deltadictum_core.api.transcripts import auto_memory_files

_FRONT_MATTER = re.compile(r"\s*---+[ \t]*\n(.*?)\n---+[ \t]*(?:\n|\Z)", re.DOTALL)
# A line that starts with one `#` may be a comment in a block of code, unless it opens the file.
_HEADING = re.compile(r"(?m)(?:\A\s*#|^#{2,3}) .*$")
_INDEX_LINE = re.compile(r"(?m)^[-* ]*(?:See )?\[[^\]\n]*\]\([^):\n]+\.md\).*$")
# By a note's type: the kind of memory, and its score. A `user` note is about a person, not the
# project, and is left out.
_TYPES = {"feedback": ("decision", 2.6), "project": ("fact", 1.8), "reference": ("fact", 1.6)}


def note_lessons(root: str) -> Iterator[Lesson]:
    for file in auto_memory_files(root):
        data = read_file(str(file), MEMORY_FILE_BYTES) or b""
        text = redacted(data.decode("utf-8-sig", "replace").replace("\r\n", "\n"), root)
        head = _FRONT_MATTER.match(text)
        front, body = (head[1], text[head.end() :]) if head else ("", text)
        note_type, description = _value(front, "type").lower(), _value(front, "description")
        # A file with no front matter, as the index is, may hold a note under each heading.
        notes = [body] if head else _HEADING.split(body)
        for at, note in enumerate(_INDEX_LINE.sub("", it).strip() for it in notes):
            if note and note_type != "user":
                name = file.name if head or at == 0 else f"{file.name} {note}"
                yield _lesson(name, file.name, note_type, description or rule_title(note), note)


def _lesson(name: str, file: str, note_type: str, title: str, body: str) -> Lesson:
    guessed = "feedback" if from_first_order(body) else "project"
    kind, score = _TYPES.get(note_type, _TYPES[guessed])
    why = "Claude Code learned it in one person's session."
    return Lesson(
        ids=(lesson_id("note", name),),
        source="note",
        sessions=1,
        summary=as_line(title),
        evidence=(f"Claude Code's note {redacted(file)}: {as_line(body, 300)}",),
        draft=new_draft("notes", kind, title, body, why, []),
        subject=f"{title} {body}",
        score=score,
    )


def _value(front: str, key: str) -> str:
    """A key's value at any depth: `type` has stood at the top, and under `metadata`."""
    found = re.search(rf"(?m)^[ \t]*{key}[ \t]*:[ \t]*(?:[>|]-?\s+)?(.*)$", front)
    return found[1].strip().strip("\"'") if found else ""
