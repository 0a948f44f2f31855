"""One request, with what a handler needs to answer it."""

from functools import cached_property
from typing import Any

from attrs import frozen
from starlette.datastructures import ImmutableMultiDict
from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse, Response

from deltadictum_capture.ui.links import exactly, local, name_in_address, with_query
from deltadictum_capture.ui.notices import Notice, Notices
from deltadictum_capture.ui.rendering import html
from deltadictum_capture.ui.state import State, Watcher
from deltadictum_core.api.sources import CombinedStore
from deltadictum_core.api.store import Entry
from deltadictum_core.api.system import DDError

Fields = ImmutableMultiDict[str, str]


@frozen(slots=False)
class PageRequest:
    """`name` is the last part of the path, and `fields` are the form's or else the query's."""

    memories: CombinedStore
    watcher: Watcher
    notices: Notices
    address: str
    name: str
    fields: Fields

    @cached_property
    def state(self) -> State:
        return self.watcher.look(afresh=self.field("op") == "try")

    def field(self, name: str) -> str:
        return self.fields.get(name) or ""

    def entry(self) -> Entry:
        try:
            return exactly(self.state.snapshot, self.name)
        except DDError as error:
            raise HTTPException(404, str(error)) from None

    def link(self, entry: Entry, page: str = "memory") -> str:
        return f"/{page}/{name_in_address(self.state.snapshot, entry)}"

    def render(self, template: str, status: int = 200, **values: Any) -> Response:
        common = {
            "state": self.state,
            "here": with_query(self.address, notice=None),
            "link": self.link,
            "notice": self.notices.get(self.field("notice")),
            "undoable": self.notices.undoable(),
        }
        return html(template, status, common | values)

    def redirect(self, address: str, notice: Notice) -> Response:
        self.notices.add(notice)
        return RedirectResponse(with_query(local(address), notice=notice.id), 303)
