"""Small transcripts in the shapes that Claude Code writes."""

import json
import re
from itertools import count

_IDS = count()
REFUSED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected. "
    "To tell you how to proceed, the user said:\n"
)


def said(text):
    return [{"type": "user", "uuid": f"u{next(_IDS)}", "message": {"content": text}}]


def used(tool, given, output="", error=False):
    id = f"toolu_{next(_IDS)}"
    use = {"type": "tool_use", "id": id, "name": tool, "input": given}
    result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": error}
    return [
        {"type": "assistant", "message": {"id": f"m{id}", "content": [use]}},
        {"type": "user", "message": {"content": [result]}},
    ]


def ran(command, output="", status=0):
    text = f"Exit code {status}\n{output}" if status else output
    return used("Bash", {"command": command}, text, bool(status))


def refused(command, reason):
    return used("Bash", {"command": command}, REFUSED + reason, True)


def edited(path):
    return used("Edit", {"file_path": str(path), "old_string": "a", "new_string": "b"})


def write_lines(file, entries):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(f"{json.dumps(entry)}\n" for entry in entries), "utf-8")
    return file


def claude_folder(project):
    return project.home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project.root))


def keep_session(project, *parts):
    """Store a session among the user's own transcripts of the project."""
    name = f"session-{next(_IDS)}"
    common = {"cwd": str(project.root), "sessionId": name}
    entries = [common | entry for part in parts for entry in part]
    return write_lines(claude_folder(project) / f"{name}.jsonl", entries)
