"""What `offline` needs to drive OpenCode."""

import json

from tests.support.offline import chat_events

events = chat_events


def tools(step):
    if "run" in step:
        name, given = "bash", {"command": step["run"]}
    elif "spawn" in step:
        name = "task"
        given = {"prompt": step["spawn"], "description": "help", "subagent_type": "general"}
    elif "read" in step:
        name, given = "read", {"filePath": step["read"]}
    elif "write" in step:
        name, given = "write", {"filePath": step["write"], "content": step["content"]}
    else:
        name = "edit"
        given = {"filePath": step["edit"], "oldString": step["old"], "newString": step["new"]}
    return [{"name": name, "input": given}]


def configure(home, project, port, args=()):
    model = {"limit": {"context": 100_000, "output": 4000}}
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"http://127.0.0.1:{port}/v1", "apiKey": "dummy"},
        "models": {"m1": model, "m2": model},
    }
    file = home / ".config/opencode/opencode.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({"model": "fake/m1", "provider": {"fake": provider}}))
    switches = ("MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD")
    env = {f"OPENCODE_DISABLE_{name}": "1" for name in switches} | {"npm_config_offline": "true"}
    return ["run", "--format", "json", *args], env


def role(headers, body, first):
    if not body.get("tools"):
        return "aside"
    session = headers["x-session-id"]
    return "main" if session == first.setdefault("session", session) else "subagent"
