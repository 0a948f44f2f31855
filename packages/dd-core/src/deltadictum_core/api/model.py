"""Memories and settings as typed data, and the files that hold them."""

from deltadictum_core.model.convert import JAVASCRIPT_SCHEMA, from_data, to_data
from deltadictum_core.model.documents import decode_text, parse_document, placed
from deltadictum_core.model.memory import (
    SCHEMA_VERSION,
    Check,
    EventKind,
    Evidence,
    Examples,
    Kind,
    Memory,
    Revisit,
    Status,
    Trigger,
)
from deltadictum_core.model.problems import InvalidFile, InvalidMemory, Problem, did_you_mean, shown
from deltadictum_core.model.status import RETIRED, live_memories
from deltadictum_core.model.structure import (
    BODY_LIMIT,
    NOT_DERIVABLE_LIMIT,
    REVISIT_KINDS,
    TITLE_LIMIT,
    file_keys,
)
from deltadictum_core.model.values import count, flag, line_range, listed, path
from deltadictum_core.settings import Settings, load_settings
from deltadictum_core.store.layout import to_toml, toml_value

__all__ = [
    "BODY_LIMIT",
    "JAVASCRIPT_SCHEMA",
    "NOT_DERIVABLE_LIMIT",
    "RETIRED",
    "REVISIT_KINDS",
    "SCHEMA_VERSION",
    "TITLE_LIMIT",
    "Check",
    "EventKind",
    "Evidence",
    "Examples",
    "InvalidFile",
    "InvalidMemory",
    "Kind",
    "Memory",
    "Problem",
    "Revisit",
    "Settings",
    "Status",
    "Trigger",
    "count",
    "decode_text",
    "did_you_mean",
    "file_keys",
    "flag",
    "from_data",
    "line_range",
    "listed",
    "live_memories",
    "load_settings",
    "parse_document",
    "path",
    "placed",
    "shown",
    "to_data",
    "to_toml",
    "toml_value",
]
