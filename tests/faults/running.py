"""Commands and hooks as processes that a fork server starts, and may kill."""

import json
import shutil
import subprocess
from contextlib import closing, contextmanager

from tests.support.forking import ForkServer
from tests.support.hook import Agent, Reply
from tests.support.project import clean_environment

UNSHARE = ["unshare", "--map-root-user", "--mount"]


class Runner:
    def __init__(self, server, home, can_mount):
        self.server, self.can_mount = server, can_mount
        self.env = clean_environment(home) | {"TMPDIR": str(home)}

    def run(self, folder, argv, input="", **fate):
        done = self.server.run(argv, folder, self.env, input.encode(), timeout=60, **fate)
        return done._replace(out=done.out.decode(), err=done.err.decode())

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
    wrapper = [shutil.which("unshare"), *UNSHARE[1:]] if can_mount else []
    with closing(ForkServer(*wrapper)) as server:
        yield Runner(server, home, can_mount)


def put_off_maintenance(project):
    """A session's start would leave it running behind the test."""
    project.write(".dd/local/maintenance/started", "today\n")
