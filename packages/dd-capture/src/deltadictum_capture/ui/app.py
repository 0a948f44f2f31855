"""The routes, and the one place where a request becomes a `PageRequest` and a failure a page."""

import threading
from collections.abc import Callable
from pathlib import Path
from urllib.parse import parse_qsl, unquote

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from deltadictum_capture.ui.actions import Notices
from deltadictum_capture.ui.links import local_address
from deltadictum_capture.ui.pages import changes, editor, lists, memory
from deltadictum_capture.ui.rendering import html
from deltadictum_capture.ui.request import Fields, PageRequest
from deltadictum_capture.ui.state import Watcher
from deltadictum_core.api.store import Store
from deltadictum_core.api.system import DDError

Handler = Callable[[PageRequest], Response]

_FORM_BYTES = 4 * 1024 * 1024
_ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", "/", lists.dashboard),
    ("GET", "/queue/{name}", lists.queue),
    ("GET", "/memories", lists.memories),
    ("GET", "/memory/{name:path}", memory.show),
    ("GET", "/new", editor.show),
    ("POST", "/new", editor.submit),
    ("GET", "/edit/{name:path}", editor.show),
    ("POST", "/edit/{name:path}", editor.submit),
    ("POST", "/change", changes.change),
    ("POST", "/undo", changes.undo),
]


def create_app(root: Path) -> Starlette:
    store, notices, lock = Store(root), Notices(), threading.Lock()
    watcher = Watcher(store)

    def answer(handler: Handler, request: Request, fields: Fields) -> Response:
        # One person is served, and threads that took turns at the interpreter would be slower.
        with lock:
            return handler(
                PageRequest(store, watcher, notices, local_address(request), _name(request), fields)
            )

    def route(method: str, path: str, handler: Handler) -> Route:
        async def endpoint(request: Request) -> Response:
            return await run_in_threadpool(answer, handler, request, await _fields(request))

        return Route(path, endpoint, methods=[method])

    static = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    return Starlette(
        routes=[*(route(*each) for each in _ROUTES), static],
        exception_handlers=dict.fromkeys((HTTPException, DDError, Exception), _failure),
    )


def _name(request: Request) -> str:
    """The memory's name in the path, decoded here to keep a file name that is not UTF-8."""
    raw = request.scope["raw_path"].decode("latin-1")
    return unquote(raw[1:].partition("/")[2], errors="surrogateescape")


async def _fields(request: Request) -> Fields:
    if request.method != "POST":
        return request.query_params
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _FORM_BYTES:
            raise HTTPException(413, "that is far more than a memory can hold; go back and cut it")
    pairs = parse_qsl(body.decode("utf-8", "replace"), keep_blank_values=True)
    return Fields([(name, value.replace("\r\n", "\n")) for name, value in pairs])


def _failure(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status = error.status_code
        message = (
            "there is no page at this address" if error.detail == "Not Found" else error.detail
        )
    elif isinstance(error, DDError):
        status, message = 500, str(error)
    else:
        status, message = 500, "DD hit a bug. Please report it, with what its terminal shows."
    return html("failure", status, {"status": status, "message": message})
