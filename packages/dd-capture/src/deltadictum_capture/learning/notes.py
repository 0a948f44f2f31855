"""The notes that Claude Code keeps by itself on a project, which it calls auto memory."""

import re
from collections.abc import Iterator

from deltadictum_capture.learning.lesson import Lesson, as_line, lesson_id, new_draft, redacted
from deltadictum_core.api.system import MEMORY_FILE_BYTES, read_file
from deltadictum_core.api.transcripts import auto_memory_files

_FRONT_MATTER = re.compile(r"\s*---+[ \t]*\n(.*?)\n---+[ \t]*(?:\n|\Z)", re.DOTALL)
# By a note's type: the kind of memory, and its score. A `user` note is about a person, not the
# project, and is left out.
_TYPES = {"feedback": ("decision", 2.6), "project": ("fact", 1.8), "reference": ("fact", 1.6)}


def note_lessons(root: str) -> Iterator[Lesson]:
    for file in auto_memory_files(root):
        data = read_file(str(file), MEMORY_FILE_BYTES) or b""
        text = redacted(data.decode("utf-8-sig", "replace").replace("\r\n", "\n"), root)
        head = _FRONT_MATTER.match(text)
        front, body = (head[1], text[head.end() :].strip()) if head else ("", text.strip())
        note_type = _value(front, "type").lower()
        if body and note_type != "user":
            title = _value(front, "description") or body.partition("\n")[0].strip("#-* ") or body
            kind, score = _TYPES.get(note_type, _TYPES["project"])
            why = "Claude Code learned it in one person's session."
            yield Lesson(
                ids=(lesson_id("note", file.name),),
                source="note",
                sessions=1,
                summary=as_line(title),
                evidence=(f"Claude Code's note {redacted(file.name)}: {as_line(body, 300)}",),
                draft=new_draft("notes", kind, title, body, why, []),
                subject=f"{title} {body}",
                score=score,
            )


def _value(front: str, key: str) -> str:
    """A key's value at any depth: `type` has stood at the top, and under `metadata`."""
    found = re.search(rf"(?m)^[ \t]*{key}[ \t]*:[ \t]*(?:[>|]-?\s+)?(.*)$", front)
    return found[1].strip().strip("\"'") if found else ""
