"""The compiled index, and the matcher that reads it. On the fast path."""

from deltadictum_core.index.freshness import (
    AT_CALL,
    AT_PROMPT,
    AT_START,
    discard,
    open_compiled,
    open_index,
)
from deltadictum_core.index.reader import CompiledMemory, DamagedIndex, Index
from deltadictum_core.matching.globs import GlobSet, covers, expand
from deltadictum_core.matching.matcher import FIELDS, KINDS_WITH, Hit, Subject, match
from deltadictum_core.matching.words import has_symbol, identifiers, words

__all__ = [
    "AT_CALL",
    "AT_PROMPT",
    "AT_START",
    "FIELDS",
    "KINDS_WITH",
    "CompiledMemory",
    "DamagedIndex",
    "GlobSet",
    "Hit",
    "Index",
    "Subject",
    "covers",
    "discard",
    "expand",
    "has_symbol",
    "identifiers",
    "match",
    "open_compiled",
    "open_index",
    "words",
]
