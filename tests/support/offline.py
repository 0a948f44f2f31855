"""Run any of the real harnesses offline against one kind of script (Linux only).

A step of the script is one model reply, in words that belong to no harness:

    {"id": "a", "read": "src/a.py"}
    {"id": "b", "edit": "src/a.py", "old": "one line", "new": "another"}
    {"id": "c", "write": "src/b.py", "content": "x = 1\\n"}
    {"id": "d", "run": "make"}
    {"id": "e", "spawn": "a task"}               then steps with "subagent": true
    {"id": "f", "name": "tool", "input": ...}    a call in the harness's own words
    {"text": "done"}

After a step with "fills_context": true the harness compacts. A harness is a module with:

    tools(step)                      the calls, one reply each, that make the step
    configure(home, project, port)   writes its settings; returns arguments and variables
    role(headers, body, first)       "main", "subagent", or "aside" for a title or a summary
    events(blocks, full)             the stream that answers a request

Gemini CLI also has `finish` and `plain_answer`.

The model and the network namespace are those of `claude_code`.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import threading
from dataclasses import asdict
from http.server import BaseHTTPRequestHandler
from importlib import import_module
from pathlib import Path

from tests.support import claude_code
from tests.support.claude_code import SYSTEM_PATH, FakeModel, Request, Session

_REPOSITORY = Path(__file__).resolve().parents[2]
SUMMARY = f"<summary>{'The work goes on as planned. ' * 40}</summary>"


def wait_until(condition):
    """A step that ends once a shell's `condition` holds, for what a harness does meanwhile."""
    return {"id": "wait", "run": f"timeout 25 sh -c 'until {condition}; do sleep 0.2; done'"}


def turns_of(tools, steps):
    """`steps` as the turns that `FakeModel` plays."""
    turns = []
    for step in steps:
        marks = {key: step[key] for key in ("subagent", "fills_context") if key in step}
        if "text" in step:
            turns.append(step)
            continue
        calls = [{"name": step["name"], "input": step["input"]}] if "name" in step else tools(step)
        for number, call in enumerate(calls):
            turns.append({"tools": [{"id": step["id"] + "_" * number, **call}], **marks})
    return turns


def _chat_call(name, given):
    if isinstance(given, str):
        return {"type": "custom", "custom": {"name": name, "input": given}}
    return {"function": {"name": name, "arguments": json.dumps(given)}}


def chat_events(blocks, full):
    """A stream of the Chat Completions API."""
    calls = [
        {"index": index, "id": block["id"], "type": "function"}
        | _chat_call(block["name"], block["input"])
        for index, block in enumerate(blocks)
        if "name" in block
    ]
    delta = {"tool_calls": calls} if calls else {"content": blocks[0]["text"]}
    tokens = 99_000 if full else 10
    usage = {"prompt_tokens": tokens, "completion_tokens": 5, "total_tokens": tokens + 5}
    chunk = {"id": "r", "object": "chat.completion.chunk", "created": 1, "model": "fake"}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}
    yield chunk | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
    yield chunk | {"choices": [end], "usage": usage}
    yield "[DONE]"


class _Model(FakeModel):
    def __init__(self, harness, turns):
        super().__init__(turns)
        self.RequestHandlerClass, self.harness, self.first = _Handler, harness, {}

    def stream(self, headers, body):
        with self._lock:
            role = self.harness.role(headers, body, self.first)
            if role == "aside":
                return self.harness.events([{"text": SUMMARY}], False)
            turn = self.next_turn({"tools": True}, role == "subagent")
            blocks = turn.get("tools") or [{"text": turn["text"]}]
            if role == "subagent" and "text" in turn and hasattr(self.harness, "finish"):
                blocks = [self.harness.finish(turn["text"])]
            seen = {"messages": body.get("input") or body.get("contents")} | body
            self.requests.append(Request(role == "subagent", seen, blocks))
        return self.harness.events(blocks, turn.get("fills_context"))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if ":generateContent" in self.path or ":countTokens" in self.path:
            self._send_json(self.server.harness.plain_answer(self.path, body))
            return
        if not self.path.endswith(("/responses", "/chat/completions", "?alt=sse")):
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in self.server.stream(self.headers, body):
            data = event if isinstance(event, str) else json.dumps(event)
            self.wfile.write(f"data: {data}\n\n".encode())

    def _send_json(self, value):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, format, *args):
        """Stay quiet."""


def _inside(job):
    claude_code.raise_loopback()
    harness = import_module(job["harness"])
    with _Model(harness, job["turns"]) as model, tempfile.TemporaryDirectory() as scratch:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        home, cwd = Path(job["home"]), job["cwd"]
        args, env = harness.configure(home, job["root"], model.server_port, **job["options"])
        env |= {"PATH": job["path"], "HOME": str(home), "TMPDIR": scratch, "PWD": cwd}
        done = subprocess.run(
            [job["program"], *args, job["prompt"]], cwd=cwd, env=env | job["env"],
            stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", timeout=300,
        )  # fmt: skip
        model.shutdown()
    return asdict(Session(model.requests, [], done.stdout + done.stderr, done.returncode))


def run(harness, program, project, prompt, steps, *, cwd=".", env=None, **options):
    """Play one headless session in the project, with the project's throwaway home."""
    if harness is claude_code:
        return _run_claude(program, project, prompt, steps, cwd, env)
    job = {
        "harness": harness.__name__,
        "program": str(program),
        # Codex starts through node, wherever that is.
        "path": f"{SYSTEM_PATH}:{Path(shutil.which('node')).parent}",
        "root": str(project.root),
        "cwd": str(project.root / cwd),
        "home": str(project.home),
        "prompt": prompt,
        "turns": turns_of(harness.tools, steps),
        "env": env or {},
        "options": options,
    }
    argv = ["unshare", "--map-root-user", "--net", sys.executable, "-B", "-m", __name__]
    done = subprocess.run(
        argv, cwd=_REPOSITORY, env={"PATH": SYSTEM_PATH}, input=json.dumps(job),
        capture_output=True, encoding="utf-8",
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    return Session(**found | {"requests": [Request(**each) for each in found["requests"]]})


def _claude_tools(step):
    if "run" in step:
        return [{"name": "Bash", "input": {"command": step["run"]}}]
    if "spawn" in step:
        given = {"description": "help", "prompt": step["spawn"], "run_in_background": False}
        return [{"name": "Agent", "input": given | {"subagent_type": "general-purpose"}}]
    [kind] = {"read", "edit", "write"} & set(step)
    names = {"old": "old_string", "new": "new_string", "content": "content"}
    given = {names[key]: step[key] for key in names if key in step}
    return [{"name": kind.title(), "input": {"file_path": f"$PROJECT/{step[kind]}", **given}}]


def _run_claude(program, project, prompt, steps, cwd, env):
    turns = []
    for turn in turns_of(_claude_tools, steps):
        full = [turn | {"input_tokens": 990_000}, {"text": SUMMARY}]
        turns += full if turn.get("fills_context") else [turn]
    args = ["--allowedTools", "Bash", "Edit(.dd/inbox/**)"]
    return claude_code.run(
        program, project.root / cwd, prompt, turns, args=args, env=env, home=project.home,
        timeout=300,
    )  # fmt: skip


if __name__ == "__main__":
    json.dump(_inside(json.load(sys.stdin)), sys.stdout)
