"""The hook process: a payload in, an answer out, and exit status 0."""

import sys

from deltadictum_core.api.events import SessionStart
from deltadictum_core.api.system import (
    PAYLOAD_BYTES,
    absolute,
    find_root,
    getenv,
    os,
    parse_json,
    read_all,
    to_json,
    write_all,
)
from deltadictum_hooks.engine import respond

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

    from deltadictum_hooks.protocol import Adapter


def run(at_session_start: "Callable[[], None]") -> "NoReturn":
    """Answer the payload on standard input, for the harness that the first argument names."""
    payload = None
    try:
        data = read_all(0, PAYLOAD_BYTES)
        if getenv("DD_OFF") in ("", "0"):
            payload = _parse(data)
            if getenv("DD_RECORD") not in ("", "0") and (root := _project(payload)):
                from deltadictum_hooks.diagnosis.recording import record

                record(root, sys.argv[1], payload)
            write_all(1, answer(sys.argv[1], payload, at_session_start).encode())
    except BaseException as error:
        from deltadictum_hooks.diagnosis.failures import log_error

        if root := _project(payload or {}):
            log_error(root, error)
    finally:
        os._exit(0)  # An orderly shutdown would add a tenth to the hook's time.


def answer(
    host: str, payload: "dict[str, Any]", at_session_start: "Callable[[], None]" = lambda: None
) -> str:
    name = f"deltadictum_hooks.adapters.{host.replace('-', '_')}"
    __import__(name)
    adapter: Adapter = sys.modules[name]
    received = adapter.read(payload)
    if received and isinstance(received.moment, SessionStart) and not received.moment.mid_turn:
        at_session_start()
    reply = received and respond(adapter, received)
    output = reply and adapter.write(payload, reply)
    return to_json(output) + "\n" if output else ""


def _parse(data: bytes) -> "dict[str, Any]":
    if len(data) > PAYLOAD_BYTES:
        while os.read(0, 1 << 20):  # A harness may take a closed pipe for a failure.
            pass
        raise ValueError(f"the payload is larger than {PAYLOAD_BYTES >> 20} MB")
    payload = parse_json(data)
    if not isinstance(payload, dict):
        raise ValueError("the payload is not a JSON object")
    return payload


def _project(payload: "dict[str, Any]") -> str | None:
    cwd = payload.get("cwd")
    return find_root(absolute(cwd if isinstance(cwd, str) else ".", os.getcwd()))
