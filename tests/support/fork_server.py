"""A script that forks a process for each job on its standard input. Linux only.

Importing is most of a command's cost. So whatever one job imports, the server imports too before
it forks the next. It runs nothing else of DD, so no job sees what another did.
"""

import atexit
import fcntl
import gc
import importlib
import itertools
import json
import os
import signal
import sys
import threading
import time
from contextlib import suppress

ENTRY_POINTS = {"deltadictum": "deltadictum_core.cli", "hook": "deltadictum_hooks.entry"}


class ImportLog:
    """An import finder that finds nothing, and writes down what it was asked for."""

    def __init__(self, file):
        self.file = file

    def find_spec(self, name, *_):
        os.write(self.file, f"{name}\n".encode())


def die_before(step):
    """SIGKILL this process just before its `step`th change to the disk."""
    changes = itertools.count()

    def count(event, args):
        creates = event == "open" and args[2] & os.O_CREAT and not os.path.exists(args[0])
        removes = event == "os.remove" and os.path.exists(args[0])
        if (creates or removes or event == "os.rename") and next(changes) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.dont_write_bytecode = True
    sys.addaudithook(count)


def become(job, streams, import_log):
    """Take on the job's streams, folder, environment and arguments, then run its program."""
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    os.chdir(job["cwd"])
    os.environ.clear()
    os.environ.update(job["env"])
    if "tempfile" in sys.modules:
        sys.modules["tempfile"].tempdir = None
    signal.alarm(job["timeout"])
    if "step" in job:
        die_before(job["step"])
    program, *_ = sys.argv = job["argv"]
    if program not in ENTRY_POINTS:
        os.execvp(program, sys.argv)
    sys.meta_path.insert(0, ImportLog(import_log))
    importlib.import_module(ENTRY_POINTS[program]).main()


def run_and_exit(job, streams, import_log):
    """End as Python does, but without the slow teardown of every module."""
    status = 1
    try:
        atexit._clear()
        try:
            become(job, streams, import_log)
        except SystemExit as ended:
            if isinstance(ended.code, str):
                print(ended.code, file=sys.stderr)
            else:
                status = ended.code or 0
        except BaseException:
            sys.excepthook(*sys.exc_info())
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stderr.flush()
        sys.stdout.flush()
    finally:
        os._exit(status)


def wait_for_a_line(child, output):
    """The first line that the child prints, or what it had printed when it ended."""
    while b"\n" not in os.pread(output, 4096, 0):
        if os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            break
        time.sleep(0.005)
    return os.pread(output, 4096, 0).decode().partition("\n")[0]


def answer(job, requests):
    """The job's exit status, output, errors and seconds, and the modules that it imported."""
    files = [nameless_file() for _ in ("input", "output", "errors", "imports")]
    os.pwrite(files[0], job["input"].encode("latin-1"), 0)
    for file in files[1:]:
        fcntl.fcntl(file, fcntl.F_SETFL, os.O_APPEND)  # Several writers, as on a pipe.
    began, child = time.monotonic(), os.fork()
    if not child:
        run_and_exit(job, files[:3], files[3])
    if "kill_after" in job:
        time.sleep(job["kill_after"])
        os.kill(child, signal.SIGKILL)
    if "until_told" in job:
        print(json.dumps(wait_for_a_line(child, files[1])), flush=True)
        requests.readline()
        os.kill(child, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    seconds = time.monotonic() - began
    _, output, errors, imports = (read_and_close(file) for file in files)
    return [status, output, errors, seconds], imports.split()


def nameless_file():
    """A file in the server's own folder. Not every build of Python has `os.memfd_create`."""
    file = os.open("stream", os.O_RDWR | os.O_CREAT | os.O_EXCL)
    os.unlink("stream")
    return file


def read_and_close(file):
    data = os.pread(file, os.fstat(file).st_size, 0)
    os.close(file)
    return data.decode("latin-1")  # Any bytes can travel in JSON so.


def serve():
    imported = set()
    with open(os.dup(0), "rb") as requests:
        for line in requests:
            result, imports = answer(json.loads(line), requests)
            print(json.dumps(result), flush=True)
            for name in imports:
                if name not in imported:
                    with suppress(Exception):  # Libraries try modules that are not there.
                        importlib.import_module(name)
            imported.update(imports)
            gc.freeze()  # A child's collector would copy every page that it looks at.


if __name__ == "__main__":
    serve()
