"""Real processes of DD that start in milliseconds, because `fork_server` has done the importing."""

import atexit
import json
import subprocess
import sys
import tempfile
from collections import namedtuple
from contextlib import contextmanager
from pathlib import Path

Done = namedtuple("Done", "status out err seconds")

# Python reads these as it starts, which a forked process has long done.
_READ_AT_START = ("PYTHON", "LC_", "LANG", "TZ")
_LOCALE = {"LANG": "C.UTF-8"}
_idle_servers = []


class ForkServer:
    def __init__(self, *wrapper):
        """`wrapper` is a command that starts the server, such as `unshare`."""
        self.home = tempfile.TemporaryDirectory(prefix="fork-server-")
        self.process = subprocess.Popen(
            [*wrapper, sys.executable, "-I", Path(__file__).with_name("fork_server.py")],
            cwd=self.home.name,
            # Threads do not survive a fork, and NumPy would start some.
            env=_LOCALE | {"HOME": self.home.name, "OPENBLAS_NUM_THREADS": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, argv, cwd, env, input=b"", timeout=300, **fate):
        """Run `deltadictum ...`, `hook HOST` or any program. What it prints comes as bytes.

        `fate` kills it: before its `step`th change to the disk, or `kill_after` some seconds.
        """
        job = {"argv": list(map(str, argv)), "cwd": str(cwd), "timeout": timeout, **fate}
        job |= {"env": {k: str(v) for k, v in env.items()}, "input": input.decode("latin-1")}
        print(json.dumps(job), file=self.process.stdin, flush=True)
        status, out, err, seconds = json.loads(self.process.stdout.readline())
        return Done(status, out.encode("latin-1"), err.encode("latin-1"), seconds)

    def close(self):
        self.process.kill()
        self.process.communicate()
        self.home.cleanup()


def can_fork(env):
    """Whether a forked process would behave in this environment as a new Python does."""
    at_start = {name: value for name, value in env.items() if name.startswith(_READ_AT_START)}
    return sys.platform == "linux" and at_start == _LOCALE


@contextmanager
def shared_server():
    """A server that no other thread is using."""
    try:
        server = _idle_servers.pop()
    except IndexError:
        server = ForkServer()
        atexit.register(server.close)
    yield server
    _idle_servers.append(server)  # Not after an error, which may leave an answer unread.
