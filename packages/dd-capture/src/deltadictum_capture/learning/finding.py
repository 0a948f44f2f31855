"""Reading every source once, and ranking what they teach."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from attrs import Factory, define

from deltadictum_capture.learning.companions import companion_lessons
from deltadictum_capture.learning.failures import FailureLessons
from deltadictum_capture.learning.history import read_commits
from deltadictum_capture.learning.instructions import instruction_lessons
from deltadictum_capture.learning.lesson import STRONG, Lesson
from deltadictum_capture.learning.notes import note_lessons
from deltadictum_capture.learning.reverts import revert_lessons
from deltadictum_capture.learning.statements import Statements
from deltadictum_capture.learning.triggers import with_triggers
from deltadictum_core.api import git, output
from deltadictum_core.api.system import MEMORY_FILE_BYTES, DDError, count, read_inside
from deltadictum_core.api.transcripts import (
    Compaction,
    RecordedCall,
    RecordedItem,
    Transcript,
    TranscriptReader,
    named_recordings,
    own_footprints,
    own_transcripts,
)

_GUIDES = ("CLAUDE.md", "AGENTS.md", "GEMINI.md")
# Each further lesson from one source counts this much less, so that no source fills the top.
_FADE = 0.96
# Weak lessons come without end, so they only fill a source up to this many.
_MOST_WITH_WEAK = 3
# In a longer history, chance alone makes weak pairs and reverts, so one of each is enough.
_SHORT_HISTORY = 100


@define
class Findings:
    """`lessons` come best first. `sessions` and `commits` count what was read."""

    lessons: list[Lesson] = Factory(list)
    sessions: int = 0
    commits: int = 0
    warnings: list[str] = Factory(list)


def find_lessons(root: Path, named: Sequence[Path]) -> Findings:
    found, failures, heard = Findings(), FailureLessons(), Statements()
    for transcript, items in _sessions(root, named, found):
        failures.add(transcript, [item for item in items if isinstance(item, RecordedCall)])
        heard.add(transcript, items)
    commits, files = read_commits(root), set(git.project_files(root))
    found.commits = len(commits)
    by_source = (
        failures.lessons(),
        instruction_lessons(heard, _guides(root, files)),
        note_lessons(root.as_posix()),
        revert_lessons(commits, files),
        companion_lessons(root, commits, files),
    )
    ranked = [
        ((lesson.score < STRONG, -lesson.score * _FADE**place), lesson.id, lesson)
        for lessons in by_source
        for place, lesson in enumerate(sorted(lessons, key=lambda it: (-it.score, it.id)))
        if _is_listed(lesson, place, found.commits)
    ]
    once: dict[str, Lesson] = {}
    for _, id, lesson in sorted(ranked, key=lambda each: each[:2]):
        once.setdefault(id, lesson)
    found.lessons = with_triggers(root, list(once.values()))
    return found


def _is_listed(lesson: Lesson, place: int, commits: int) -> bool:
    """`place` is its rank among those of its source. An error of three sessions is always news."""
    keeps_coming = lesson.source == "failure" and lesson.sessions > 2
    most = _MOST_WITH_WEAK if lesson.sessions else 2 if commits <= _SHORT_HISTORY else 1
    return lesson.score >= STRONG or keeps_coming or place < most


def _sessions(
    root: Path, named: Sequence[Path], found: Findings
) -> Iterator[tuple[Transcript, list[RecordedItem]]]:
    """Each session, one at a time, with the items that no earlier one held."""
    own = root.as_posix()
    files = named_recordings(named) if named else own_transcripts(own) + own_footprints(own)
    reader, sessions, seen = TranscriptReader(), set[str](), set[str]()
    unknown: list[str] = []
    with output.progress("Reading sessions", len(files)) as advance:
        for file in sorted(files, key=lambda file: file.name.startswith("footprint")):
            transcript = _read(reader, file, found.warnings)
            if transcript is None and file in named:
                unknown.append(
                    f"{file} is no transcript of Claude Code or Codex, and no footprint."
                )
            # A transcript has all that the footprint of its session has.
            if transcript and (
                transcript.format != "footprint" or transcript.session not in sessions
            ):
                sessions.add(transcript.session)
                # A resumed or forked session opens with a copy of its parent's items.
                items = [it for it in transcript.items if not isinstance(it, Compaction)]
                yield transcript, [item for item in items if item.id not in seen]
                seen.update(item.id for item in items if item.id)
            advance()
    if unknown and not sessions:
        raise DDError(unknown[0])
    found.sessions = len(sessions)
    found.warnings += unknown
    if reader.damaged:
        found.warnings.append(f"Passed over {count(reader.damaged, 'damaged line')}.")


def _read(reader: TranscriptReader, file: Path, warnings: list[str]) -> Transcript | None:
    try:
        return reader.read(file)
    except DDError as error:
        warnings.append(str(error))
        return None


def _guides(root: Path, files: set[str]) -> str:
    names = sorted(name for name in files if name.rpartition("/")[2] in _GUIDES)
    texts = (read_inside(root.as_posix(), name, 4 * MEMORY_FILE_BYTES) or b"" for name in names)
    return b"\n".join(texts).decode("utf-8", "replace")
