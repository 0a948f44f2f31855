"""Commands and hooks as processes that `forker` starts, and may kill."""

import json
import shutil
import subprocess
import sys
from collections import namedtuple
from contextlib import contextmanager
from pathlib import Path

from tests.support.hook import Agent, Reply
from tests.support.project import clean_environment

FORKER = Path(__file__).with_name("forker.py")
UNSHARE = ["unshare", "--map-root-user", "--mount"]
Done = namedtuple("Done", "status out err seconds")


class Runner:
    def __init__(self, process, can_mount):
        self.process, self.can_mount = process, can_mount

    def run(self, folder, argv, input="", **fate):
        job = {"cwd": str(folder), "argv": list(map(str, argv)), "input": input, **fate}
        print(json.dumps(job), file=self.process.stdin, flush=True)
        return Done(*json.loads(self.process.stdout.readline()))

    def dd(self, project, *args, **options):
        """A command, which may refuse but neither hangs nor meets a bug."""
        done = self.run(project.root, ["deltadictum", *args], **options)
        assert done.status in (0, 1), (args, done)
        assert "hit a bug" not in done.err, (args, done)
        return done

    def hook(self, project, payload, host="claude-code"):
        done = self.run(project.root, ["hook", host], json.dumps(payload))
        assert (done.status, done.err) == (0, ""), payload
        return Reply(done.out)

    def call(self, project, session, tool, **given):
        payload = Agent(project, session).payload("PreToolUse", tool_name=tool, tool_input=given)
        return self.hook(project, payload)

    def memories(self, project):
        """Every memory, after making sure that no file is spoilt and no topic has two live."""
        done = self.dd(project, "list", "--all", "--json")
        assert (done.status, done.err) == (0, "")
        memories = json.loads(done.out)
        live = [each["topic"] for each in memories if each["status"] in ("active", "contested")]
        assert len(live) == len(set(live)), memories
        return memories


@contextmanager
def started(home):
    """In a mount namespace of its own, where the system allows one."""
    trial = [*UNSHARE, "mount", "-t", "tmpfs", "none", home]
    can_mount = shutil.which("unshare") and not subprocess.call(trial, stderr=subprocess.DEVNULL)
    argv = [*(UNSHARE if can_mount else ()), sys.executable, "-I", FORKER]
    env = clean_environment(home) | {"TMPDIR": str(home)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(argv, env=env, text=True, **pipes) as process:
        yield Runner(process, can_mount)


def put_off_maintenance(project):
    """A session's start would leave it running behind the test."""
    project.write(".dd/local/maintenance/started", "today\n")
