"""The operations that change memories."""

from deltadictum_core.store.editing import add, update
from deltadictum_core.store.queue import TITLES, Item, items_of
from deltadictum_core.store.review import (
    accept,
    archive,
    dismiss,
    dispute,
    file_request,
    grant,
    mark_reviewed,
    reject,
    restore,
    settle,
    undo,
    verify,
)
from deltadictum_core.store.supersession import TopicTaken

__all__ = [
    "TITLES",
    "Item",
    "TopicTaken",
    "accept",
    "add",
    "archive",
    "dismiss",
    "dispute",
    "file_request",
    "grant",
    "items_of",
    "mark_reviewed",
    "reject",
    "restore",
    "settle",
    "undo",
    "update",
    "verify",
]
