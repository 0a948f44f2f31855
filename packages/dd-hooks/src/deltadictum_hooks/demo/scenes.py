"""The demo's project and its agent's turn."""

import json
from collections.abc import Mapping
from typing import Literal

from attrs import Factory, frozen

from deltadictum_hooks.install.launcher import has_capture


@frozen
class SceneStep:
    """One hook call. `$PROJECT` in `fields` is the project's folder.

    The demo fails unless the hook speaks to the `audience`, so a `remark` cannot turn untrue.
    `writes` are the files that the call leaves behind. They are there for the hook after it.
    """

    action: str
    event: str
    fields: Mapping[str, object]
    audience: Literal["agent", "person", "nobody"]
    remark: str = ""
    writes: Mapping[str, str] = Factory(dict)


@frozen
class Scene:
    """Every scene's `files` are in the project from the start, and all share one session."""

    title: str
    steps: tuple[SceneStep, ...]
    files: Mapping[str, str] = Factory(dict)


def tool(name: str, **arguments: str) -> dict[str, object]:
    return {"tool_name": name, "tool_input": arguments}


_FLOATS = """\
topic = "billing/no-floats"
kind = "trap"
title = "Keep money in whole cents"
body = "The ledger compares amounts exactly, and a float that is off by a hair blocks the payout."
not_derivable = "Only the nightly reconciliation shows it."

[[triggers]]
on = ["prompt"]
keywords = ["amount type"]

[check]
paths = ["src/billing/**/*.py"]
if_content = '\\bfloat\\('
say = "This turns money into a float; keep it in whole cents."
examples = { violates = "float(total)", passes = "int(total)" }
"""

_FORCE_PUSH = """\
topic = "git/force-push"
kind = "trap"
title = "A force push breaks the staging deploy"
body = "Staging pulls each branch by fast-forward, and stays stuck once history is rewritten."
not_derivable = "The deploy script lives on the staging host."
hold = true

[[triggers]]
on = ["run"]
commands = ["git push --force"]
"""

_REFUND = "def refund(order):\n    return int(order.paid)\n"
_SED = "sed -i s/int/float/ src/billing/refund.py"
_PUSH = "git push --force"

_HOLD = Scene(
    "A memory can hold a call until the agent has read it",
    files={".dd/memories/force-push.toml": _FORCE_PUSH},
    steps=(
        SceneStep(f"Bash: {_PUSH}", "PreToolUse", tool("Bash", command=_PUSH), "agent"),
        SceneStep(
            f"Bash: {_PUSH}",
            "PreToolUse",
            tool("Bash", command=_PUSH),
            "nobody",
            "The repeat always passes: DD informs, and never forbids.",
        ),
    ),
)

_CHECK = Scene(
    "A check notices what the turn changed, by whatever means",
    files={"src/billing/refund.py": _REFUND, ".dd/memories/no-floats.toml": _FLOATS},
    steps=(
        SceneStep(
            f"Bash: {_SED}",
            "PreToolUse",
            tool("Bash", command=_SED),
            "nobody",
            writes={"src/billing/refund.py": _REFUND.replace("int", "float")},
        ),
        SceneStep(
            "The agent ends its turn",
            "Stop",
            {"stop_hook_active": False},
            "agent",
            "`deltadictum check` finds the same at a commit and in CI.",
        ),
        SceneStep(
            "The agent says why it stays, and ends its turn",
            "Stop",
            {"stop_hook_active": True},
            "nobody",
            "A finding never keeps a turn from ending.",
        ),
    ),
)

_BANK_PROMPT = "Get the bank export working."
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


def _test_run(output: str, remark: str) -> SceneStep:
    fields = tool("Bash", command=_RUN) | {"tool_response": {"stdout": output}}
    return SceneStep(f"Bash: {_RUN}", "PostToolUse", fields, "nobody", remark)


_CAPTURE = Scene(
    "A fix becomes a memory for the next session",
    files={_FILE: _BEFORE},
    steps=(
        SceneStep(f"You: {_BANK_PROMPT}", "UserPromptSubmit", {"prompt": _BANK_PROMPT}, "nobody"),
        _test_run(_FAILED, "The pipe exits 0, but DD reads the failure in the output."),
        SceneStep(f"Edit {_FILE}", "PostToolUse", _EDIT, "nobody", writes={_FILE: _AFTER}),
        _test_run("1 passed in 0.38s", "It passes now."),
        SceneStep("The agent ends its turn", "Stop", {"stop_hook_active": False}, "agent"),
        SceneStep(f"Write {_INBOX}", "PostToolUse", _WRITE, "agent", writes={_INBOX: _PROPOSAL}),
        SceneStep(
            f"In a new session: Read {_FILE}",
            "PreToolUse",
            tool("Read", file_path=f"$PROJECT/{_FILE}") | {"session_id": "next"},
            "agent",
        ),
    ),
)


_ROUNDING = '''\
topic = "billing/rounding"
kind = "trap"
title = "Round tax per line, not on the total"
body = """The payment provider rounds each invoice line, and rejects a charge that differs from \\
its own sum by a cent."""
not_derivable = "Only the provider's production API rejects it; the sandbox does not."

[[triggers]]
on = ["read", "edit", "write"]
paths = ["src/billing/**"]
'''

_RETRIES = '''\
topic = "mail/retries"
kind = "failed_approach"
title = "Retrying send_receipt on a time-out"
body = """The mail relay times out after it has accepted a message, so retries sent every \\
receipt twice."""
not_derivable = "The retry was reverted and left no trace in the code."

[[triggers]]
on = ["read", "edit"]
paths = ["src/mail/*.py"]
'''

_MIGRATIONS = '''\
topic = "database/migrations"
kind = "procedure"
title = "Restart the worker after a migration"
body = """The worker caches the schema. After alembic upgrade, run make restart-worker, or it \\
drops the new columns without an error."""
not_derivable = "The cache is inside a library."

[[triggers]]
on = ["run"]
commands = ["alembic upgrade"]
'''

_INVOICE = "def total(lines, rate):\n    return sum(round(line * (1 + rate)) for line in lines)\n"
_RECEIPT = "def send_receipt(relay, order):\n    relay.send(order.email, order.receipt())\n"
_PROMPT = "Add a discount to invoices and show it on the receipt."


def _read(path: str) -> dict[str, object]:
    return tool("Read", file_path=f"$PROJECT/{path}")


def _run(command: str, remark: str) -> SceneStep:
    return SceneStep(
        f"Bash: {command}", "PreToolUse", tool("Bash", command=command), "agent", remark
    )


SCENES = (
    Scene(
        "Nothing is loaded up front",
        files={"README.md": "# Shop\n"},
        steps=(
            SceneStep("A session starts", "SessionStart", {"source": "startup"}, "person"),
            SceneStep(f"You: {_PROMPT}", "UserPromptSubmit", {"prompt": _PROMPT}, "nobody"),
            SceneStep("Read README.md", "PreToolUse", _read("README.md"), "nobody"),
        ),
    ),
    Scene(
        "A memory arrives at the call it applies to, once",
        files={"src/billing/invoice.py": _INVOICE, ".dd/memories/rounding.toml": _ROUNDING},
        steps=(
            SceneStep(
                "Read src/billing/invoice.py",
                "PreToolUse",
                _read("src/billing/invoice.py"),
                "agent",
            ),
            SceneStep(
                "Write src/billing/discount.py",
                "PreToolUse",
                tool("Write", file_path="$PROJECT/src/billing/discount.py", content="RATE = 0.1\n"),
                "nobody",
                "The agent has that memory already.",
                writes={"src/billing/discount.py": "RATE = 0.1\n"},
            ),
        ),
    ),
    Scene(
        "Shell commands count too",
        files={
            "src/mail/receipt.py": _RECEIPT,
            ".dd/memories/retries.toml": _RETRIES,
            ".dd/memories/migrations.toml": _MIGRATIONS,
        },
        steps=(
            _run("cd src/mail && cat receipt.py | head -20", "DD followed the cd and the pipe."),
            _run("uv run alembic upgrade head", "DD saw the command behind its wrapper."),
        ),
    ),
    _HOLD,
    _CHECK,
    *([_CAPTURE] if has_capture() else []),
)
