"""What `offline` needs to drive Codex."""

import json


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])


def patch_of(step):
    if "edit" in step:
        return patch(f"*** Update File: {step['edit']}", "@@", f"-{step['old']}", f"+{step['new']}")
    added = [f"+{line}" for line in step["content"].splitlines()]
    return patch(f"*** Add File: {step['write']}", *added)


def script(tool, given):
    """The model calls its tools from JavaScript."""
    return {"name": "exec", "input": f"text(await tools.{tool}({json.dumps(given)}))"}


def tools(step):
    if "spawn" in step:
        task = {"task_name": "helper", "message": step["spawn"], "fork_turns": "none"}
        calls = [("spawn_agent", task), ("wait_agent", {"timeout_ms": 240_000})]
        return [{"name": n, "input": given, "namespace": "collaboration"} for n, given in calls]
    if "edit" in step or "write" in step:
        return [script("apply_patch", patch_of(step))]
    command = step.get("run") or f"cat {step['read']}"
    call = script("exec_command", {"cmd": command, "yield_time_ms": 30_000})
    return [call | {"input": f'// @exec: {{"yield_time_ms": 120000}}\n{call["input"]}'}]


def configure(home, project, port, model="gpt-6.2-sol", trusted=True):
    (home / ".codex").mkdir(exist_ok=True)
    (home / ".codex/config.toml").write_text(f"""
model = "{model}"
model_provider = "fake"
model_auto_compact_token_limit = 50000
approval_policy = "never"
allow_login_shell = false
features.shell_snapshot = false
projects.{json.dumps(project)}.trust_level = "trusted"
[model_providers.fake]
name = "fake"
base_url = "http://127.0.0.1:{port}/v1"
env_key = "FAKE_KEY"
wire_api = "responses"
""")
    trust = ["--dangerously-bypass-hook-trust"] * trusted
    return ["exec", "--json", *trust, "-s", "danger-full-access"], {"FAKE_KEY": "dummy"}


def role(headers, body, first):
    if "CONTEXT CHECKPOINT COMPACTION" in json.dumps(body["input"][-1]):
        return "aside"
    thread = body["client_metadata"]["thread_id"]
    return "main" if thread == first.setdefault("thread", thread) else "subagent"


def events(blocks, full):
    yield {"type": "response.created", "response": {"id": "r"}}
    for block in blocks:
        yield {"type": "response.output_item.done", "item": _item(block)}
    tokens = 90_000 if full else 10
    usage = {"input_tokens": tokens, "output_tokens": 5, "total_tokens": tokens + 5}
    yield {"type": "response.completed", "response": {"id": "r", "usage": usage}}


def _item(block):
    if "text" in block:
        content = [{"type": "output_text", "text": block["text"]}]
        return {"type": "message", "role": "assistant", "content": content}
    call = {"call_id": block["id"]} | {k: block[k] for k in ("name", "namespace") if k in block}
    if isinstance(block["input"], str):
        return call | {"type": "custom_tool_call", "input": block["input"]}
    return call | {"type": "function_call", "arguments": json.dumps(block["input"])}
