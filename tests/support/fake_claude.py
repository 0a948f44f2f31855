"""Stands in for `claude -p`, printing the lines that Claude Code 2.1.358 prints. POSIX only.

The folder in FAKE_CLAUDE holds `plan.json`, and gets a line in `calls.jsonl` for each session. The
plan's `sessions` are used up in order, after which each session is its `default`. Their keys:

    knowing, unknowing    a shell command, by whether any file in the folder holds `knowledge`
    answer, cost, model, key_source, served_by_anthropic
    result                fields that replace those of the result line; null for no such line
    lines                 more lines, printed after the reply
    limited_for           seconds until a usage limit resets
    no_hooks              leave out DD's opening line
    hang                  never end

The default's `signed_in` replaces fields of what `auth status` prints.
"""

import fcntl
import json
import os
import subprocess
import sys
import time
from pathlib import Path


def say(type, **fields):
    print(json.dumps({"type": type, **fields}), flush=True)


def option(name):
    return sys.argv[sys.argv.index(name) + 1] if name in sys.argv else None


def shell(command):
    return subprocess.run(command, shell=True, capture_output=True, text=True, check=False).stdout


def observe():
    files = [f for f in Path().rglob("*") if f.is_file() and ".git" not in f.parts]
    return {
        "argv": sys.argv[1:],
        "prompt": sys.stdin.read(),
        "cwd": os.getcwd(),
        "pid": os.getpid(),
        "time": time.time(),
        "env": dict(os.environ),
        "files": {str(file): file.read_text("utf-8", "replace") for file in files},
        "settings": option("--settings") and json.loads(Path(option("--settings")).read_text()),
        "status": shell("git status --short"),
        "history": shell("git log --all --reflog --patch"),
    }


def next_session(folder, call):
    plan = json.loads((folder / "plan.json").read_text("utf-8"))
    with (folder / "calls.jsonl").open("a+", encoding="utf-8") as calls:
        fcntl.flock(calls, fcntl.LOCK_EX)
        calls.seek(0)
        number = len(calls.readlines())
        calls.write(json.dumps(call) + "\n")
    return plan["default"] | dict(enumerate(plan["sessions"])).get(number, {})


def play(session, call):
    if "SessionStart" in str(call["settings"]) and not session.get("no_hooks"):
        opening = json.dumps({"systemMessage": "DD: 1 live memory."})
        say("system", subtype="hook_response", hook_event="SessionStart", stdout=opening)
    say(
        "system",
        subtype="init",
        apiKeySource=session.get("key_source", "none"),
        served_by_anthropic=session.get("served_by_anthropic", False),
        claude_code_version="2.1.358",
    )
    knows = any(session["knowledge"] in text for text in call["files"].values())
    shell(session.get("knowing" if knows else "unknowing", ""))
    message = {
        "id": "last",
        "model": session.get("model", option("--model")),
        "usage": {"input_tokens": 100, "cache_read_input_tokens": 900},
        "content": [{"type": "text", "text": session["answer"]}],
    }
    say("assistant", message=message)
    for line in session.get("lines", []):
        print(line if isinstance(line, str) else json.dumps(line), flush=True)
    while session.get("hang"):
        time.sleep(1)
    result = {"subtype": "success", "is_error": False, "total_cost_usd": session["cost"]}
    if session["cost"] > float(option("--max-budget-usd") or "inf"):
        result |= {"subtype": "error_max_budget_usd", "is_error": True}
    if seconds := session.get("limited_for"):
        limit = {"status": "rejected", "resetsAt": time.time() + seconds}
        say("rate_limit_event", rate_limit_info=limit)
        result |= {"is_error": True, "api_error_status": 429, "result": "You've hit your limit"}
    if session.get("result", {}) is None:
        sys.exit("Segmentation fault")
    say("result", **result | session.get("result", {}))


def print_sign_in(folder):
    given = json.loads((folder / "plan.json").read_text("utf-8"))["default"].get("signed_in", {})
    print(json.dumps({"authMethod": "claude.ai", "apiProvider": "firstParty"} | given))


if __name__ == "__main__":
    folder = Path(os.environ["FAKE_CLAUDE"])
    if sys.argv[1:3] == ["auth", "status"]:
        print_sign_in(folder)
    else:
        call = observe()
        play(next_session(folder, call), call)
