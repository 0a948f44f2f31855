"""An agent whose calls really run, with the hook before and after each."""

import time
import uuid
from contextlib import contextmanager

from tests.support.hook import WarmAgent


def let_the_clock_tick():
    """A forked hook starts within one tick of the file system's clock, as no real one does."""
    time.sleep(0.012)


class Actor(WarmAgent):
    @contextmanager
    def calling(self, tool, response=None, **given):
        """Whatever the block does happens while the call runs. Yields the call's id."""
        fields = {
            "tool_name": tool,
            "tool_input": given,
            "tool_use_id": f"toolu_{uuid.uuid4().hex}",
        }
        let_the_clock_tick()
        self.send("PreToolUse", **fields)
        yield fields["tool_use_id"]
        self.last_reply = self.send("PostToolUse", tool_response=response or {}, **fields)

    def running(self, command="./generate", **response):
        return self.calling("Bash", response, command=command)

    def runs(self, command, ok=True):
        with self.running(command):
            done = self.project.run(["sh", "-c", command], cwd=self.cwd, env=self.env)
        assert not (ok and done.returncode), done.stderr
        return self.last_reply

    def generates(self, path, content):
        """Write a file through a script, so that the call does not name it."""
        with self.running():
            self.project.write(path, content)

    def writes(self, path, content):
        with self.calling("Write", file_path=str(self.project.root / path), content=content):
            self.project.write(path, content)

    def appends(self, path, text):
        self.writes(path, self.project.read(path) + text)
