"""The demo's scene in which a fix becomes a memory."""

import json

from deltadictum_hooks.demo.script import Scene, Step, tool

_PROMPT = "Get the bank export working."
_FILE = "src/export/bank.py"
_BEFORE = 'def write_batch(file, rows):\n    file.write_text("\\n".join(rows), "utf-8")\n'
_AFTER = _BEFORE.replace("utf-8", "cp1252")
_RUN = "pytest tests/test_bank.py 2>&1 | tail -3"
_FAILED = "FAILED tests/test_bank.py::test_upload - BankError: batch refused\n1 failed in 0.41s"
_INBOX = ".dd/inbox/bank-encoding.json"
_PROPOSAL = json.dumps(
    {
        "topic": "export/bank-encoding",
        "kind": "trap",
        "title": "The bank takes only cp1252",
        "body": "write_batch must not write UTF-8: one accented name has the whole batch refused.",
        "not_derivable": "The bank's error does not say why.",
        "triggers": [{"on": ["read", "edit", "write"], "paths": [_FILE]}],
        "evidence": [{"type": "file", "path": _FILE, "summary": "The fix"}],
    }
)
_WRITE = tool("Write", file_path=f"$PROJECT/{_INBOX}", content=_PROPOSAL)
_EDIT = tool("Edit", file_path=f"$PROJECT/{_FILE}", old_string="utf-8", new_string="cp1252")


def _test_run(output: str, remark: str) -> Step:
    fields = tool("Bash", command=_RUN) | {"tool_response": {"stdout": output}}
    return Step(f"Bash: {_RUN}", "PostToolUse", fields, "nobody", remark)


CAPTURE = Scene(
    "A fix becomes a memory for the next session",
    files={_FILE: _BEFORE},
    steps=(
        Step(f"You: {_PROMPT}", "UserPromptSubmit", {"prompt": _PROMPT}, "nobody"),
        _test_run(_FAILED, "The pipe exits 0, but DD reads the failure in the output."),
        Step(f"Edit {_FILE}", "PostToolUse", _EDIT, "nobody", writes={_FILE: _AFTER}),
        _test_run("1 passed in 0.38s", "It passes now."),
        Step("The agent ends its turn", "Stop", {"stop_hook_active": False}, "agent"),
        Step(f"Write {_INBOX}", "PostToolUse", _WRITE, "agent", writes={_INBOX: _PROPOSAL}),
        Step(
            f"In a new session: Read {_FILE}",
            "PreToolUse",
            tool("Read", file_path=f"$PROJECT/{_FILE}") | {"session_id": "next"},
            "agent",
        ),
    ),
)
