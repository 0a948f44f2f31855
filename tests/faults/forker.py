"""A script that imports DD once, then forks a process for each job on its standard input.

Importing is most of a command's cost, and these tests run hundreds of commands.
"""

import gc
import importlib
import itertools
import json
import os
import pkgutil
import signal
import sys
import tempfile
import time

from deltadictum_core.cli.run import run as run_command
from deltadictum_hooks import bundle
from deltadictum_hooks.install import actions
from deltadictum_hooks.process import run as run_hook

PACKAGES = ("deltadictum_core", "deltadictum_hooks", "deltadictum_capture")
SLOW = ("__main__", ".ui.", ".demo.")


def import_everything():
    for top in map(importlib.import_module, PACKAGES):
        for module in pkgutil.walk_packages(top.__path__, f"{top.__name__}."):
            if not any(part in module.name for part in SLOW):
                importlib.import_module(module.name)
    for name in ("filelock", "tomlkit", "yaml", "deltadictum_eval.replay.cli"):
        importlib.import_module(name)


def die_before(step):
    """SIGKILL this process just before its `step`th change to the disk."""
    changes = itertools.count()

    def count(event, args):
        creates = event == "open" and args[2] & os.O_CREAT and not os.path.exists(args[0])
        removes = event == "os.remove" and os.path.exists(args[0])
        if (creates or removes or event == "os.rename") and next(changes) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(count)


def do(job, streams):
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
    os.chdir(job["cwd"])
    signal.alarm(60)
    if "step" in job:
        die_before(job["step"])
    program, *_ = sys.argv = job["argv"]
    if program == "hook":
        run_hook()
    if program != "deltadictum":
        os.execvp(program, sys.argv)
    status = run_command()
    sys.stdout.flush()
    return status


def answer(job):
    with (
        tempfile.TemporaryFile() as a,
        tempfile.TemporaryFile() as b,
        tempfile.TemporaryFile() as c,
    ):
        os.pwrite(a.fileno(), job["input"].encode(), 0)
        began, child = time.monotonic(), os.fork()
        if not child:
            status = 99
            try:
                status = do(job, (a, b, c))
            finally:
                os._exit(status)
        if "kill_after" in job:
            time.sleep(job["kill_after"])
            os.kill(child, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        printed = [os.pread(file.fileno(), 1 << 24, 0).decode() for file in (b, c)]
        return [status, *printed, time.monotonic() - began]


if __name__ == "__main__":
    import_everything()
    # Compiling DD's own code takes `install` a second, and has nothing to do with the project.
    actions.write_bundle = bundle.write_bundle = lambda: None
    actions.compileall.compile_dir = lambda *_, **__: None
    gc.disable()
    with open(os.dup(0), "rb") as jobs:
        for line in jobs:
            print(json.dumps(answer(json.loads(line))), flush=True)
