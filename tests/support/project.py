"""A real git repository that opted in to DD, driven through real processes."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import tomli_w

from tests.support.forking import can_fork, shared_server

REPOSITORY = Path(__file__).resolve().parents[2]
DELTADICTUM = [sys.executable, "-m", "deltadictum_core"]


def clean_environment(home):
    """Nothing of the caller's settings, and nothing that says an agent is running the tests."""
    kept = ("PATH", "SYSTEMROOT", "TMPDIR", "TEMP", "COMSPEC", "PATHEXT")
    return {name: os.environ[name] for name in kept if name in os.environ} | {
        "HOME": str(home),
        "USERPROFILE": str(home),
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_AUTHOR_NAME": "test",
        "GIT_AUTHOR_EMAIL": "test@example.invalid",
        "GIT_COMMITTER_NAME": "test",
        "GIT_COMMITTER_EMAIL": "test@example.invalid",
    }


def memory_data(topic="testing/close-stores", *, paths=("tests/**/*.py",), **keys):
    """The keys of a whole memory. Its title and body name its topic, so output can be searched."""
    return {
        "topic": topic,
        "kind": "trap",
        "title": f"Title of {topic}",
        "body": f"Body of {topic}.",
        "not_derivable": "Only a hung CI run shows it.",
        "triggers": [{"on": ["read", "edit", "write"], "paths": list(paths)}],
    } | keys


class Project:
    def __init__(self, root, home, *, git=True, opted_in=True):
        self.root = Path(root).resolve()
        self.home = Path(home)
        self.env = clean_environment(self.home)
        self.root.mkdir(parents=True, exist_ok=True)
        self.home.mkdir(parents=True, exist_ok=True)
        if opted_in:
            (self.root / ".dd/memories").mkdir(parents=True, exist_ok=True)
        if git:
            self.git("init", "-q", "-b", "main")

    def write(self, path, content=""):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def read(self, path):
        return (self.root / path).read_text("utf-8")

    def remember(self, topic="testing/close-stores", *, name=None, **keys):
        """Write a memory's file as a person would; see `memory_data`."""
        name = name or topic.replace("/", "-")
        return self.write(f".dd/memories/{name}.toml", tomli_w.dumps(memory_data(topic, **keys)))

    def run(self, argv, *, cwd=".", env=None, input=""):
        return subprocess.run(
            [str(word) for word in argv],
            cwd=self.root / cwd,
            env=self.env | (env or {}),
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            check=False,
        )

    def _run_forked(self, argv, *, cwd=".", env=None, input=""):
        with shared_server(argv) as server:
            done = server.run(argv, self.root / cwd, self.env | (env or {}), input.encode())
        # Line ends are read as `run` reads them.
        printed = (io.TextIOWrapper(io.BytesIO(data), "utf-8").read() for data in done[1:3])
        return subprocess.CompletedProcess(argv, done.status, *printed)

    def git(self, *args):
        done = self.run(["git", *args])
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, message="work"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def dd(self, *args, code=0, cold=False, **options):
        """Run `deltadictum`, expecting the exit status `code` (None for any).

        The process is forked from one that has done the importing. A test about how DD starts
        asks for a new Python with `cold`.
        """
        if cold or not can_fork(self.env | (options.get("env") or {})):
            done = self.run([*DELTADICTUM, *args], **options)
        else:
            done = self._run_forked(["deltadictum", *args], **options)
        assert code in (None, done.returncode), (done.returncode, done.stdout, done.stderr)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def dd_json(self, *args, **options):
        return json.loads(self.dd(*args, "--json", **options).stdout)
