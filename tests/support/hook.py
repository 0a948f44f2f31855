"""An agent's session as Claude Code would report it, played through real hook processes."""

import json
import os
import subprocess
import sys
import uuid
from pathlib import Path

import regex

import deltadictum_core
import deltadictum_hooks
from tests.support.forking import can_fork, shared_server

PAYLOADS = Path(__file__).parents[1] / "hooks/payloads"


def hook_argv(host="claude-code", *flags):
    """The hook as `install` starts it, without the shell."""
    modules = (deltadictum_core, deltadictum_hooks, regex)
    folders = [str(Path(module.__file__).parents[1]) for module in modules]
    start = f"import sys; sys.path += {folders!r}; from deltadictum_hooks.entry import main; main()"
    return [sys.executable, "-I", "-S", "-X", "utf8", *flags, "-c", start, host]


def recorded(project, host, name, **changes):
    """A recorded payload, moved into the project."""
    text = (PAYLOADS / host / f"{name}.json").read_text("utf-8")
    return json.loads(text.replace("/project", project.root.as_posix())) | changes


def recorded_calls(project):
    """The calls in the footprint of the project's one session."""
    [file] = project.root.glob(".dd/local/sessions/*/footprint.jsonl")
    rows = map(json.loads, filter(None, file.read_text("utf-8").split("\n")))
    return [row for row in rows if row["type"] == "call"]


class Reply:
    """What a hook printed. `text` is what the model gets; `notice` what the person sees."""

    def __init__(self, stdout):
        self.output = json.loads(stdout) if stdout else {}
        said = self.output.get("hookSpecificOutput", self.output)
        assert said.get("permissionDecision") in (None, "deny")
        self.held = "deny" in (said.get("permissionDecision"), said.get("decision"))
        self.text = said.get("permissionDecisionReason") or said.get("additionalContext", "")
        self.text = self.text or self.output.get("reason", "")
        self.notice = self.output.get("systemMessage", "")

    def __repr__(self):
        return repr(self.output)


class Agent:
    """Each hook is a new Python, as in a harness, and compiles the index if it must."""

    def __init__(self, project, session=None, *, cwd=".", agent=None, env=None):
        self.project = project
        self.session = session or str(uuid.uuid4())
        self.cwd = project.root / cwd
        self.agent = agent
        self.env = project.env | (env or {})

    def payload(self, event, **fields):
        common = {"session_id": self.session, "cwd": str(self.cwd), "hook_event_name": event}
        subagent = {"agent_id": self.agent, "agent_type": "general-purpose"} if self.agent else {}
        return common | subagent | fields

    def run_hook(self, data, host):
        done = subprocess.run(
            hook_argv(host), input=data, cwd=self.cwd, env=self.env, capture_output=True, timeout=60
        )
        return done.returncode, done.stdout, done.stderr

    def send_bytes(self, data, host="claude-code"):
        status, printed, complaints = self.run_hook(data, host)
        assert (status, complaints) == (0, b"")
        return Reply(printed)

    def send(self, event, **fields):
        """Send a well-formed payload, which must not make the hook log a failure."""
        before = self.failures()
        payload = json.dumps(self.payload(event, **fields), ensure_ascii=False)
        reply = self.send_bytes(payload.encode())
        new = [error for error in self.failures()[len(before) :] if "timed out" not in error]
        assert not new, new
        return reply

    def replay(self, host, name, **changes):
        """Send a recorded payload, which must not make the hook log a failure."""
        payload = recorded(self.project, host, name, **changes)
        reply = self.send_bytes(json.dumps(payload).encode(), host)
        assert self.failures() == []
        return reply

    def failures(self):
        log = self.project.root / ".dd/local/hook.log"
        lines = log.read_bytes().splitlines() if log.is_file() else []
        return [json.loads(line)["error"] for line in lines if line.startswith(b'{"at"')]

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def prompt(self, text="do the task"):
        return self.send("UserPromptSubmit", prompt=text)

    def call(self, tool, **given):
        call_id = f"toolu_{uuid.uuid4().hex}"
        return self.send("PreToolUse", tool_name=tool, tool_input=given, tool_use_id=call_id)

    def read(self, path):
        return self.call("Read", file_path=str(self.project.root / path))

    def write(self, path, content="x = 1\n"):
        return self.call("Write", file_path=str(self.project.root / path), content=content)

    def edit(self, path, old="a", new="b", **more):
        path = str(self.project.root / path)
        return self.call("Edit", file_path=path, old_string=old, new_string=new, **more)

    def bash(self, command):
        return self.call("Bash", command=command)

    def end_reply(self):
        return self.send("PostToolBatch", tool_calls=[])

    def stop(self, again=False, **fields):
        return self.send("SubagentStop" if self.agent else "Stop", stop_hook_active=again, **fields)


class WarmAgent(Agent):
    """Spares a test the two slow imports: those of the first compiler, and those of the inbox.

    Both run in a forked process instead. A test about how a hook starts uses `Agent`.
    """

    has_begun = False

    def run_hook(self, data, host):
        if not can_fork(self.env):
            return super().run_hook(data, host)
        dd, is_first, self.has_begun = self.project.root / ".dd", not self.has_begun, True
        if is_first and any(dd.glob("memories/*")) and not os.path.lexists(dd / "local"):
            self.project.dd("compile", code=None, env=self.env)
        if b".dd/inbox/" not in data:
            return super().run_hook(data, host)
        with shared_server(["hook"]) as server:
            return server.run(["hook", host], self.cwd, self.env, data)[:3]
