"""Finding and reading past sessions."""

from deltadictum_core.transcripts.events import recorded_events
from deltadictum_core.transcripts.finding import (
    auto_memory_files,
    claude_code_projects,
    named_recordings,
    own_footprints,
    own_recordings,
    own_transcripts,
)
from deltadictum_core.transcripts.reading import TranscriptReader, format_of
from deltadictum_core.transcripts.records import (
    Compaction,
    Format,
    RecordedCall,
    RecordedItem,
    RecordedPrompt,
    Transcript,
    text_in,
)

__all__ = [
    "Compaction",
    "Format",
    "RecordedCall",
    "RecordedItem",
    "RecordedPrompt",
    "Transcript",
    "TranscriptReader",
    "auto_memory_files",
    "claude_code_projects",
    "format_of",
    "named_recordings",
    "own_footprints",
    "own_recordings",
    "own_transcripts",
    "recorded_events",
    "text_in",
]
