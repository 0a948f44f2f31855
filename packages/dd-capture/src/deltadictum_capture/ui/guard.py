"""Who gets in: the browser that was given the key, on pages of this server's own origin."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deltadictum_capture.ui.links import local_address, with_query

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
<p><a href="/">Try again</a></p></html>"""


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
        return HTMLResponse(_LOCKED, 403)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode("utf-8", "replace"), secret.encode())
