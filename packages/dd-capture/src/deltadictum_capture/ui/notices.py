"""The notices that report a change, and let it be undone."""

import secrets
from typing import Literal

from attrs import Factory, define

from deltadictum_core.api.sources import Source
from deltadictum_core.api.store import Receipt

Receipts = dict[Source, Receipt]

_KEPT = 200


@define
class Notice:
    """What a page reports of an action. The action can be undone while there are `receipts`."""

    text: str
    outcome: Literal["done", "partly", "undone", "failed"] = "done"
    notes: list[str] = Factory(list)
    receipts: Receipts = Factory(dict)
    # Random, or a page left open from an earlier run would undo some other change.
    id: str = Factory(lambda: secrets.token_hex(4))


def notice_of(text: str, receipts: Receipts) -> Notice:
    notes = [note for receipt in receipts.values() for note in receipt.notes]
    if written := {source: it for source, it in receipts.items() if it.steps or it.left_out}:
        return Notice(text, "partly" if notes else "done", notes, written)
    if notes:
        return Notice("Nothing was changed", "failed", notes)
    return Notice("Nothing changed: it was so already")


class Notices:
    def __init__(self) -> None:
        self._by_id: dict[str, Notice] = {}

    def add(self, notice: Notice) -> None:
        self._by_id[notice.id] = notice
        if len(self._by_id) > _KEPT:
            del self._by_id[next(iter(self._by_id))]

    def get(self, id: str) -> Notice | None:
        return self._by_id.get(id)

    def undoable(self) -> list[Notice]:
        """The latest first."""
        return [notice for notice in reversed(self._by_id.values()) if notice.receipts]
