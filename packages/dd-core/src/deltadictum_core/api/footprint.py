"""The record of what a session did. On the fast path."""

from deltadictum_core.state.footprint import (
    FOOTPRINT,
    KEPT,
    OLDER,
    Row,
    all_events,
    append,
    events_of,
    has_row,
    read,
    stored_events,
    texts,
)

__all__ = [
    "FOOTPRINT",
    "KEPT",
    "OLDER",
    "Row",
    "all_events",
    "append",
    "events_of",
    "has_row",
    "read",
    "stored_events",
    "texts",
]
