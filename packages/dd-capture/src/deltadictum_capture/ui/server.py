"""The server and its routes. It listens on loopback, and lets in only a browser with the key."""

import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qsl, unquote

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deltadictum_capture.ui.links import local_address, with_query
from deltadictum_capture.ui.notices import Notices
from deltadictum_capture.ui.pages import changes, editor, lists, memory
from deltadictum_capture.ui.rendering import html
from deltadictum_capture.ui.request import Fields, PageRequest
from deltadictum_capture.ui.state import Watcher
from deltadictum_core.api.output import say
from deltadictum_core.api.sources import CombinedStore
from deltadictum_core.api.system import DDError

HOST, USUAL_PORT = "127.0.0.1", 7733


def serve(root: Path, port: int | None, *, open_browser: bool) -> None:
    with _listen(port) as listener, suppress(KeyboardInterrupt):
        port, key = listener.getsockname()[1], secrets.token_urlsafe(32)
        config = uvicorn.Config(
            Guard(create_app(root), int(port or 0), key),
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        # The socket already queues connections, so the address works from the moment it shows.
        address = f"http://{HOST}:{port}/?key={key}"
        print(address, flush=True)
        say((f"Reviewing {root}. Ctrl-C stops it.", "dim"), stderr=True)
        if open_browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        uvicorn.Server(config).run([listener])


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return _bound(USUAL_PORT)
    try:
        return _bound(port or 0)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0].lower()
        raise DDError(
            f"cannot listen on port {port or 0} ({cause}); choose another, or pass `--port 0`"
        ) from None


def _bound(port: int) -> socket.socket:
    listener = socket.create_server((HOST, port))
    # Connections inherit this. Without it, each response on a kept one waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # Under `no-referrer`, a browser would send our own forms with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# The link helps a browser that came from another site, and so held its new cookie back.
_LOCKED = """<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<title>Locked - DD</title><h1>This browser has no key</h1>
<p>Open the whole address that <code>deltadictum ui</code> printed. Each run has a new one.</p>
<p>{way_on}</p></html>"""
_TRY_AGAIN = '<a href="/">Try again</a>'
_SEND_AGAIN = "Nothing was saved. Open it in another tab, then reload this one to send it again."


class Guard:
    """ASGI middleware around the whole application, its static files and error pages included."""

    def __init__(self, app: ASGIApp, port: int, key: str) -> None:
        self._app, self._key = app, key
        suffix = "" if port == 80 else f":{port}"
        self._hosts = {f"127.0.0.1{suffix}", f"localhost{suffix}"}
        # Browsers share cookies between ports, so two projects need two names.
        self._cookie, self._pass = f"dd_review_{port}", secrets.token_urlsafe(32)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope)
        answer = self._refuse_foreign(request) or self._ask_for_key(request) or self._app
        await answer(scope, receive, send_with_headers)

    def _refuse_foreign(self, request: Request) -> Response | None:
        host = request.headers.get("host", "").lower()
        if host not in self._hosts:
            return PlainTextResponse("Refused: use the address that DD printed.", 403)
        site = request.headers.get("sec-fetch-site", "none")
        changes = request.method not in ("GET", "HEAD")
        foreign = request.headers.get("origin", f"http://{host}") != f"http://{host}"
        if foreign or (changes and site not in ("same-origin", "none")):
            return PlainTextResponse("Refused: this request came from another site.", 403)
        return None

    def _ask_for_key(self, request: Request) -> Response | None:
        key = request.query_params.get("key", "")
        if request.method in ("GET", "HEAD") and _same(key, self._key):
            # The redirect takes the key out of the address bar.
            response = RedirectResponse(with_query(local_address(request), key=None), 303)
            response.set_cookie(self._cookie, self._pass, httponly=True, samesite="strict")
            return response
        if _same(request.cookies.get(self._cookie, ""), self._pass):
            return None
        way_on = _SEND_AGAIN if request.method == "POST" else _TRY_AGAIN
        return HTMLResponse(_LOCKED.format(way_on=way_on), 403)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode("utf-8", "replace"), secret.encode())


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


class _LastChange:
    """A double click sends a form twice, and the browser shows only the second answer."""

    def __init__(self) -> None:
        # The form, the memories as it left them, and its answer.
        self._last: tuple[object, object, Response] | None = None

    def once(self, handler: Handler, request: PageRequest) -> Response:
        form = request.address, request.fields.multi_items()
        if self._last and self._last[0] == form and self._last[1] is request.memories.load():
            return RedirectResponse(self._last[2].headers["location"], 303)
        latest = request.notices.undoable()[:1]
        response = handler(request)
        if request.notices.undoable()[:1] != latest:
            self._last = form, request.memories.load(), response
        return response


def create_app(root: Path) -> Starlette:
    memories, notices, lock = CombinedStore(root), Notices(), threading.Lock()
    watcher, last_change = Watcher(memories), _LastChange()

    def answer(handler: Handler, request: Request, fields: Fields) -> Response:
        # One person is served, and threads that took turns at the interpreter would be slower.
        with lock:
            address, name = local_address(request), _name(request)
            asked = PageRequest(memories, watcher, notices, address, name, fields)
            saves = handler in (editor.submit, changes.change)
            return last_change.once(handler, asked) if saves else handler(asked)

    def route(method: str, path: str, handler: Handler) -> Route:
        async def endpoint(request: Request) -> Response:
            return await run_in_threadpool(answer, handler, request, await _fields(request))

        return Route(path, endpoint, methods=[method])

    static = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    # A browser that leaves the editor drops its dry run, which is no fault to print.
    expected = (HTTPException, DDError, ClientDisconnect)
    return Starlette(
        routes=[*(route(*each) for each in _ROUTES), static],
        exception_handlers=dict.fromkeys((*expected, Exception), _failure),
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
