"""Real processes of DD that start in milliseconds, because `fork_server` has done the importing."""

import atexit
import json
import subprocess
import sys
import tempfile
from collections import defaultdict, namedtuple
from contextlib import contextmanager
from pathlib import Path

Done = namedtuple("Done", "status out err seconds")

# Python reads these as it starts, which a forked process has long done.
_READ_AT_START = ("PYTHON", "LC_", "LANG", "TZ")
_LOCALE = {"LANG": "C.UTF-8"}
_idle_servers = defaultdict(list)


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
        return _done(self._ask(_job(argv, cwd, env, input, timeout) | fate))

    def start(self, argv, cwd, env):
        """Start a command that runs until `stop`, and return the first line that it prints."""
        return self._ask(_job(argv, cwd, env, b"", 600) | {"until_told": True})

    def stop(self):
        return _done(self._ask("stop"))

    def _ask(self, request):
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def close(self):
        self.process.kill()
        self.process.communicate()
        self.home.cleanup()


def _job(argv, cwd, env, input, timeout):
    return {
        "argv": list(map(str, argv)),
        "cwd": str(cwd),
        "env": {name: str(value) for name, value in env.items()},
        "input": input.decode("latin-1"),
        "timeout": timeout,
    }


def _done(answer):
    status, out, err, seconds = answer
    return Done(status, out.encode("latin-1"), err.encode("latin-1"), seconds)


def can_fork(env):
    """Whether a forked process would behave in this environment as a new Python does."""
    at_start = {name: value for name, value in env.items() if name.startswith(_READ_AT_START)}
    return sys.platform == "linux" and at_start == _LOCALE


@contextmanager
def shared_server(argv):
    """A server for this command that no other thread is using."""
    # The report's SciPy and Matplotlib would make every later fork half as slow again.
    idle = _idle_servers[argv[1:3] == ["eval", "report"]]
    try:
        server = idle.pop()
    except IndexError:
        server = ForkServer()
        atexit.register(server.close)
    yield server
    idle.append(server)  # Not after an error, which may leave an answer unread.
