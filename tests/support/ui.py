"""`deltadictum ui` as a real process."""

import subprocess
from contextlib import contextmanager

from tests.support.project import DELTADICTUM


@contextmanager
def running_ui(project, *args, env=None):
    """The process, with the address that it printed as `address` and its start as `origin`."""
    process = subprocess.Popen(
        [*DELTADICTUM, "ui", *(args or ("--port", "0", "--no-browser"))],
        cwd=project.root,
        env=project.env | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )
    try:
        process.address = process.stdout.readline().strip()
        assert process.address.startswith("http://127.0.0.1:"), process.stderr.read()
        process.origin = process.address.partition("/?")[0]
        yield process
    finally:
        process.kill()
        errors = "" if process.stderr.closed else process.communicate()[1]
        assert "Traceback" not in errors, errors
