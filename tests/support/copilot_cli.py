"""What `offline` needs to drive GitHub Copilot CLI."""

import json

from tests.support.offline import chat_events
from tests.support.project import REPOSITORY

events = chat_events


def tools(step):
    if "run" in step:
        name, given = "bash", {"command": step["run"], "description": "run it", "initial_wait": 120}
    elif "spawn" in step:
        name = "task"
        given = {"name": "helper", "agent_type": "general-purpose", "description": "help"}
        given |= {"prompt": f"SUBTASK {step['spawn']}", "mode": "sync"}
    elif "read" in step:
        name, given = "view", {"path": step["read"]}
    elif "write" in step:
        name, given = "create", {"path": step["write"], "file_text": step["content"]}
    else:
        name, given = "edit", {"path": step["edit"], "old_str": step["old"], "new_str": step["new"]}
    return [{"name": name, "input": given}]


def configure(home, project, port, model="claude-sonnet-5", args=()):
    env = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_MODEL": model,
        "COPILOT_PROVIDER_BASE_URL": f"http://127.0.0.1:{port}/v1",
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "100000",
        "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS": "true",
        # Otherwise it unpacks itself into each new home, which takes seconds.
        "COPILOT_PKG_CACHE_HOME": str(REPOSITORY / ".tools/harnesses/copilot/cache"),
    }
    flags = ["--allow-all", "--output-format", "json", "--disable-client-telemetry"]
    return [*flags, *args, "-p"], env


def role(headers, body, first):
    prompts = [json.dumps(each["content"]) for each in body["messages"] if each["role"] == "user"]
    if not body.get("tools") or "<overview>" in prompts[-1]:
        return "aside"
    return "subagent" if "SUBTASK" in prompts[0] else "main"
