"""What `offline` needs to drive Gemini CLI."""

import json

_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}


def tools(step):
    if "run" in step:
        name, given = "run_shell_command", {"command": step["run"]}
    elif "spawn" in step:
        name, given = "invoke_agent", {"agent_name": "generalist", "prompt": step["spawn"]}
    elif "read" in step:
        name, given = "read_file", {"file_path": step["read"]}
    elif "write" in step:
        name, given = "write_file", {"file_path": step["write"], "content": step["content"]}
    else:
        name, given = "replace", {"file_path": step["edit"], "instruction": "Change it."}
        given |= {"old_string": step["old"], "new_string": step["new"]}
    return [{"name": name, "input": given}]


def configure(home, project, port, args=(), compacts=False):
    file = home / ".gemini/settings.json"
    file.parent.mkdir(exist_ok=True)
    settings = (json.loads(file.read_text()) if file.exists() else {}) | _SETTINGS
    settings["model"] = {"compressionThreshold": 0.0001 if compacts else 0.5}
    file.write_text(json.dumps(settings))
    env = {
        "GOOGLE_GEMINI_BASE_URL": f"http://127.0.0.1:{port}",
        "GEMINI_API_KEY": "dummy",
        "GEMINI_MODEL": "pro",  # A named model spares a request that would choose one.
        "GEMINI_CLI_NO_RELAUNCH": "true",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }
    return ["--output-format", "stream-json", "--approval-mode", "yolo", *args, "-p"], env


def role(headers, body, first):
    groups = body.get("tools", [])
    offered = {tool["name"] for group in groups for tool in group.get("functionDeclarations", [])}
    return "subagent" if "complete_task" in offered else "main" if offered else "aside"


def finish(text):
    """A subagent ends with a call, not with words."""
    return {"name": "complete_task", "input": {"result": {"response": text}}}


def events(blocks, full):
    parts = [
        {"functionCall": {"name": block["name"], "args": block["input"]}}
        if "name" in block
        else block
        for block in blocks
    ]
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15}
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    yield {"candidates": [candidate], "usageMetadata": usage}


def plain_answer(path, body):
    """The answer to a request that is not streamed: a count, a check for loops, or a summary."""
    if ":countTokens" in path:
        return {"totalTokens": 100}
    wants_json = body.get("generationConfig", {}).get("responseMimeType") == "application/json"
    text = "{}" if wants_json else "<state_snapshot>The work goes on as planned.</state_snapshot>"
    return next(events([{"text": text}], False))
