"""The demo's project and its agent's turn."""

from deltadictum_hooks.demo.capture_scene import CAPTURE
from deltadictum_hooks.demo.check_scenes import CHECK, HOLD
from deltadictum_hooks.demo.script import Scene, Step, tool
from deltadictum_hooks.install.launcher import has_capture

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


def _run(command: str, remark: str) -> Step:
    return Step(f"Bash: {command}", "PreToolUse", tool("Bash", command=command), "agent", remark)


SCENES = (
    Scene(
        "Nothing is loaded up front",
        files={"README.md": "# Shop\n"},
        steps=(
            Step("A session starts", "SessionStart", {"source": "startup"}, "person"),
            Step(f"You: {_PROMPT}", "UserPromptSubmit", {"prompt": _PROMPT}, "nobody"),
            Step("Read README.md", "PreToolUse", _read("README.md"), "nobody"),
        ),
    ),
    Scene(
        "A memory arrives at the call it applies to, once",
        files={"src/billing/invoice.py": _INVOICE, ".dd/memories/rounding.toml": _ROUNDING},
        steps=(
            Step(
                "Read src/billing/invoice.py",
                "PreToolUse",
                _read("src/billing/invoice.py"),
                "agent",
            ),
            Step(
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
    HOLD,
    CHECK,
    *([CAPTURE] if has_capture() else []),
)
