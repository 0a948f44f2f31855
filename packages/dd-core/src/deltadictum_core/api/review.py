"""The operations that change memories."""

from deltadictum_core.store.editing import add, update
from deltadictum_core.store.queue import TITLES, Item, items_of
from deltadictum_core.store.review import (
    accept,
    archive,
    cite_anew,
    dismiss,
    dispute,
    drop_evidence,
    file_request,
    grant,
    keep_both,
    mark_reviewed,
    reject,
    restore,
    settle,
    take_back,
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
    "cite_anew",
    "dismiss",
    "dispute",
    "drop_evidence",
    "file_request",
    "grant",
    "items_of",
    "keep_both",
    "mark_reviewed",
    "reject",
    "restore",
    "settle",
    "take_back",
    "undo",
    "update",
    "verify",
]
