"""The compiled index, the matcher, and the decision for a call."""

from deltadictum_core.call_scope import CallScope, SessionWork
from deltadictum_core.decision import Decision, decide
from deltadictum_core.index.freshness import AT_CALL, AT_PROMPT, AT_START, open_compiled
from deltadictum_core.index.opening import discard, open_index
from deltadictum_core.index.reader import CompiledCheck, CompiledMemory, DamagedIndex, Index
from deltadictum_core.matching.globs import GlobSet, covers, expand
from deltadictum_core.matching.matcher import FIELDS, KINDS_WITH, Hit, Subject, match
from deltadictum_core.matching.words import has_symbol, identifiers, words

__all__ = [
    "AT_CALL",
    "AT_PROMPT",
    "AT_START",
    "FIELDS",
    "KINDS_WITH",
    "CallScope",
    "CompiledCheck",
    "CompiledMemory",
    "DamagedIndex",
    "Decision",
    "GlobSet",
    "Hit",
    "Index",
    "SessionWork",
    "Subject",
    "covers",
    "decide",
    "discard",
    "expand",
    "has_symbol",
    "identifiers",
    "match",
    "open_compiled",
    "open_index",
    "words",
]
