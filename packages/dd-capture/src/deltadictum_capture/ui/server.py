"""Listening on loopback until interrupted."""

import secrets
import socket
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

import uvicorn

from deltadictum_capture.ui.app import create_app
from deltadictum_capture.ui.guard import Guard
from deltadictum_core.api.output import say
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
