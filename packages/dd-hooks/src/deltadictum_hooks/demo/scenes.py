"""The demo's project and its agent's turn."""

import json
from collections.abc import Mapping
from typing import Literal

from attrs import Factory, evolve, frozen

from deltadictum_hooks.install.launcher import has_capture

Audience = Literal["agent", "person", "nobody"]


@frozen
class SceneStep:
    """One hook call. `$PROJECT` in `fields` is the project's folder.

    The demo fails unless the hook speaks to the `audience`, so a `remark` cannot turn untrue.
    `writes` are the files that the call leaves behind. They are there for the hook after it.
    """

    action: str
    event: str
    fields: Mapping[str, object]
    audience: Audience
    remark: str = ""
    writes: Mapping[str, str] = Factory(dict)


@frozen
class Scene:
    """Every scene's `files` are in the project from the start, and all share one session."""

    title: str
    files: Mapping[str, str]
    steps: list[SceneStep]


def use(tool: str, path: str, audience: Audience, remark: str = "", **given: str) -> SceneStep:
    """The hook before a file tool."""
    fields = {"tool_name": tool, "tool_input": {"file_path": f"$PROJECT/{path}", **given}}
    writes = {path: given["content"]} if tool == "Write" else {}
    return SceneStep(f"{tool} {path}", "PreToolUse", fields, audience, remark, writes)


def _run(command: str, audience: Audience, remark: str = "") -> SceneStep:
    fields = {"tool_name": "Bash", "tool_input": {"command": command}}
    return SceneStep(f"Bash: {command}", "PreToolUse", fields, audience, remark)


def _after(step: SceneStep, output: str = "") -> SceneStep:
    fields = {**step.fields, "tool_response": {"stdout": output}}
    return evolve(step, event="PostToolUse", fields=fields)


def _prompt(text: str) -> SceneStep:
    return SceneStep(f"You: {text}", "UserPromptSubmit", {"prompt": text}, "nobody")


def _stop(remark: str = "") -> SceneStep:
    return SceneStep("The agent ends its turn", "Stop", {}, "agent", remark)


def _memory(topic: str, title: str, body: str, why: str, trigger: str, kind: str = "trap") -> str:
    fields = {"topic": topic, "kind": kind, "title": title, "body": body, "not_derivable": why}
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in fields.items()]
    return f"{''.join(lines)}triggers = [{{ {trigger} }}]\n"


_ROUNDING = _memory(
    "billing/rounding",
    "Round tax per line, not on the total",
    "The payment provider rounds each invoice line, and rejects a charge that differs from its "
    "own sum by a cent.",
    "Only the provider's production API rejects it; the sandbox does not.",
    'on = ["read", "edit", "write"], paths = ["src/billing/**"]',
)
_RETRIES = _memory(
    "mail/retries",
    "Retrying send_receipt on a time-out",
    "The mail relay times out after it has accepted a message, so retries sent every receipt "
    "twice.",
    "The retry was reverted and left no trace in the code.",
    'on = ["read", "edit"], paths = ["src/mail/*.py"]',
    kind="failed_approach",
)
_MIGRATIONS = _memory(
    "database/migrations",
    "Restart the worker after a migration",
    "The worker caches the schema. After alembic upgrade, run make restart-worker, or it drops "
    "the new columns without an error.",
    "The cache is inside a library.",
    'on = ["run"], commands = ["alembic upgrade"]',
    kind="procedure",
)
_FORCE_PUSH = _memory(
    "git/force-push",
    "A force push breaks the staging deploy",
    "Staging pulls each branch by fast-forward, and stays stuck once history is rewritten.",
    "The deploy script lives on the staging host.",
    'on = ["run"], commands = ["git push --force"]',
)
_FLOATS = _memory(
    "billing/no-floats",
    "Keep money in whole cents",
    "The ledger compares amounts exactly, and a float that is off by a hair blocks the payout.",
    "Only the nightly reconciliation shows it.",
    'on = ["prompt"], keywords = ["amount type"]',
)
_CHECK = """[check]
paths = ["src/billing/**/*.py"]
if_content = '\\bfloat\\('
say = "This turns money into a float; keep it in whole cents."
examples = { violates = "float(total)", passes = "int(total)" }
"""
_INVOICE = "def total(lines, rate):\n    return sum(round(line * (1 + rate)) for line in lines)\n"
_RECEIPT = "def send_receipt(relay, order):\n    relay.send(order.email, order.receipt())\n"
_REFUND = "def refund(order):\n    return int(order.paid)\n"
_SED = _run("sed -i s/int/float/ src/billing/refund.py", "nobody")

SCENES = [
    Scene(
        "Nothing is loaded up front",
        {"README.md": "# Shop\n"},
        [
            SceneStep("A session starts", "SessionStart", {"source": "startup"}, "person"),
            _prompt("Add a discount to invoices and show it on the receipt."),
            use("Read", "README.md", "nobody"),
        ],
    ),
    Scene(
        "A memory arrives at the call it applies to, once",
        {"src/billing/invoice.py": _INVOICE, ".dd/memories/rounding.toml": _ROUNDING},
        [
            use("Read", "src/billing/invoice.py", "agent"),
            use("Write", "src/billing/discount.py", "nobody", "The agent has read it.", content=""),
        ],
    ),
    Scene(
        "Shell commands count too",
        {
            "src/mail/receipt.py": _RECEIPT,
            ".dd/memories/retries.toml": _RETRIES,
            ".dd/memories/migrations.toml": _MIGRATIONS,
        },
        [
            _run("cd src/mail && cat receipt.py | head -20", "agent", "DD followed the cd."),
            _run("uv run alembic upgrade head", "agent", "DD saw the command behind its wrapper."),
        ],
    ),
    Scene(
        "A memory can hold a call until the agent has read it",
        {".dd/memories/force-push.toml": f"{_FORCE_PUSH}hold = true\n"},
        [
            _run("git push --force", "agent"),
            _run("git push --force", "nobody", "The repeat always passes: DD never forbids."),
        ],
    ),
    Scene(
        "A check notices what the turn changed, by whatever means",
        {"src/billing/refund.py": _REFUND, ".dd/memories/no-floats.toml": _FLOATS + _CHECK},
        [
            evolve(_SED, writes={"src/billing/refund.py": _REFUND.replace("int", "float")}),
            _stop("`deltadictum check` finds the same at a commit and in CI."),
            SceneStep(
                "The agent says why it stays, and ends its turn",
                "Stop",
                {"stop_hook_active": True},
                "nobody",
                "A finding never keeps a turn from ending.",
            ),
        ],
    ),
]

_BANK = "src/export/bank.py"
_BEFORE = 'def write_batch(file, rows):\n    file.write_text("\\n".join(rows), "utf-8")\n'
_TESTS = "pytest tests/test_bank.py 2>&1 | tail -3"
_FAILED = "FAILED tests/test_bank.py::test_upload - BankError: batch refused\n1 failed in 0.41s"
_PROPOSAL = {
    "topic": "export/bank-encoding",
    "kind": "trap",
    "title": "The bank takes only cp1252",
    "body": "write_batch must not write UTF-8: one accented name has the whole batch refused.",
    "not_derivable": "The bank's error does not say why.",
    "triggers": [{"on": ["read", "edit", "write"], "paths": [_BANK]}],
    "evidence": [{"type": "file", "path": _BANK, "summary": "The fix"}],
}
_FIX = use("Edit", _BANK, "nobody", old_string="utf-8", new_string="cp1252")
_READ = use("Read", _BANK, "agent")
_IN_A_NEW_SESSION = {**_READ.fields, "session_id": "next"}
_LEARNING = [
    _prompt("Get the bank export working."),
    _after(_run(_TESTS, "nobody", "The pipe exits 0, but DD reads the output."), _FAILED),
    _after(evolve(_FIX, writes={_BANK: _BEFORE.replace("utf-8", "cp1252")})),
    _after(_run(_TESTS, "nobody", "It passes now."), "1 passed in 0.38s"),
    _stop(),
    _after(use("Write", ".dd/inbox/bank-encoding.json", "agent", content=json.dumps(_PROPOSAL))),
    evolve(_READ, action=f"In a new session: Read {_BANK}", fields=_IN_A_NEW_SESSION),
]
_RULE = {
    "topic": "export/sent-batches",
    "kind": "decision",
    "title": "Never edit a batch in outbox/",
    "body": "The bank may already have it. Have write_batch make a new one.",
    "not_derivable": "The user said so.",
    "triggers": [{"on": ["edit"], "paths": ["outbox/*.csv"]}],
}
_REMEMBERING = [
    evolve(_prompt("Never edit a batch in outbox/, the bank may have it."), audience="agent"),
    _after(use("Write", ".dd/inbox/sent-batches.json", "agent", content=json.dumps(_RULE))),
]
if has_capture():
    SCENES.append(Scene("A fix becomes a memory for the next session", {_BANK: _BEFORE}, _LEARNING))
    SCENES.append(Scene("So does a rule that you state", {"outbox/may.csv": ""}, _REMEMBERING))
