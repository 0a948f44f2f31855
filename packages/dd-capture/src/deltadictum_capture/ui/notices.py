"""What this run of the UI has done, kept so that it can be reported and undone."""

import itertools
from collections.abc import Iterable

from attrs import define

from deltadictum_core.store.transaction import Receipt

_KEPT = 200


@define
class Notice:
    """It can be undone for as long as it has a `receipt`."""

    id: str
    text: str
    notes: list[str]
    receipt: Receipt | None
    failed: bool


class Notices:
    def __init__(self) -> None:
        self._numbers = itertools.count(1)
        self._by_id: dict[str, Notice] = {}

    def add(
        self,
        text: str,
        receipt: Receipt | None = None,
        notes: Iterable[str] = (),
        *,
        failed: bool = False,
    ) -> Notice:
        notes = [*(receipt.notes if receipt else ()), *notes]
        undoable = receipt if receipt and receipt.steps else None
        notice = Notice(str(next(self._numbers)), text, notes, undoable, failed)
        self._by_id[notice.id] = notice
        if len(self._by_id) > _KEPT:
            del self._by_id[next(iter(self._by_id))]
        return notice

    def get(self, id: str) -> Notice | None:
        return self._by_id.get(id)

    def undoable(self) -> list[Notice]:
        """The latest first."""
        return [notice for notice in reversed(self._by_id.values()) if notice.receipt]
