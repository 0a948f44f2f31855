"""`deltadictum ui` as a real process."""

import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

from tests.support.forking import can_fork, shared_server
from tests.support.project import DELTADICTUM


@contextmanager
def running_ui(project, *args, env=None, cold=False):
    """The running UI, with the address that it printed as `address` and its start as `origin`.

    With `cold` it is a new Python, and a `Popen` that the test can signal.
    """
    words, env = ["ui", *(args or ("--port", "0", "--no-browser"))], project.env | (env or {})
    start = _forked if can_fork(env) and not cold else _cold
    with start(words, project.root, env) as ui:
        ui.origin = ui.address.partition("/?")[0]
        yield ui


@contextmanager
def _forked(words, folder, env):
    argv = ["deltadictum", *words]
    with shared_server(argv) as server:
        address = server.start(argv, folder, env)
        try:
            assert address.startswith("http://127.0.0.1:")
            yield SimpleNamespace(address=address)
        finally:
            errors = server.stop().err.decode()
            assert address and "Traceback" not in errors, errors


@contextmanager
def _cold(words, folder, env):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    process = subprocess.Popen([*DELTADICTUM, *words], cwd=folder, env=env, **pipes)
    try:
        process.address = process.stdout.readline().strip()
        assert process.address.startswith("http://127.0.0.1:"), process.stderr.read()
        yield process
    finally:
        process.kill()
        errors = "" if process.stderr.closed else process.communicate()[1]
        assert "Traceback" not in errors, errors
