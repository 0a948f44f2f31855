"""What `offline` needs to drive Grok Build."""

import json

from tests.support.offline import chat_events

events = chat_events


def tools(step):
    if "run" in step:
        name, given = "run_terminal_command", {"command": step["run"], "description": "run it"}
    elif "spawn" in step:
        name = "spawn_subagent"
        given = {"prompt": step["spawn"], "description": "help", "background": False}
    elif "read" in step:
        name, given = "read_file", {"target_file": step["read"]}
    elif "write" in step:
        name, given = "write", {"file_path": step["write"], "content": step["content"]}
    else:
        name = "search_replace"
        given = {"file_path": step["edit"], "old_string": step["old"], "new_string": step["new"]}
    return [{"name": name, "input": given}]


def configure(home, project, port):
    (home / ".grok").mkdir(exist_ok=True)
    (home / ".grok/config.toml").write_text(f"""
cli.auto_update = false
features = {{ telemetry = false, feedback = false, remote_fetch = false, managed_config = false }}
toolset.bash.login_shell_capture = false
models.default = "fake"
[model.fake]
model = "fake"
base_url = "http://127.0.0.1:{port}/v1"
env_key = "FAKE_KEY"
context_window = 100000
""")
    args = ["--output-format", "json", "--trust", "--always-approve", "-p"]
    return args, {"FAKE_KEY": "dummy", "SHELL": "/bin/bash"}


def role(headers, body, first):
    last = json.dumps(body["messages"][-1])
    if len(body.get("tools", ())) < 2 or "dashboard" in last or "<summary>" in last:
        return "aside"
    session = headers["x-grok-session-id"]
    return "main" if session == first.setdefault("session", session) else "subagent"
