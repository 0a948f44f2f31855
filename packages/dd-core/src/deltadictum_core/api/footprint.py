"""The record of what a session did."""

from deltadictum_core.state.footprint import (
    FOOTPRINT,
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
    "Row",
    "all_events",
    "append",
    "events_of",
    "has_row",
    "read",
    "stored_events",
    "texts",
]
