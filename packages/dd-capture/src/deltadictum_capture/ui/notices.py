"""What this run of the UI has done, kept so that it can be reported and undone."""

import secrets
from typing import Literal

from attrs import Factory, define

from deltadictum_core.api.store import Receipt

_KEPT = 200


@define
class Notice:
    """It can be undone for as long as it has a `receipt`."""

    text: str
    outcome: Literal["done", "undone", "failed"] = "done"
    notes: list[str] = Factory(list)
    receipt: Receipt | None = None
    # Random, or a page left open from an earlier run would undo some other change.
    id: str = Factory(lambda: secrets.token_hex(4))


def notice_of(text: str, receipt: Receipt) -> Notice:
    if receipt.steps:
        return Notice(text, "done", receipt.notes, receipt)
    if receipt.notes:
        return Notice("Nothing was changed", "failed", receipt.notes)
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
        return [notice for notice in reversed(self._by_id.values()) if notice.receipt]
