"""The demo's scenes in which a call is held and a check notices a change."""

from deltadictum_hooks.demo.script import Scene, Step, tool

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

HOLD = Scene(
    "A memory can hold a call until the agent has read it",
    files={".dd/memories/force-push.toml": _FORCE_PUSH},
    steps=(
        Step(f"Bash: {_PUSH}", "PreToolUse", tool("Bash", command=_PUSH), "agent"),
        Step(
            f"Bash: {_PUSH}",
            "PreToolUse",
            tool("Bash", command=_PUSH),
            "nobody",
            "The repeat always passes: DD informs, and never forbids.",
        ),
    ),
)

CHECK = Scene(
    "A check notices what the turn changed, by whatever means",
    files={"src/billing/refund.py": _REFUND, ".dd/memories/no-floats.toml": _FLOATS},
    steps=(
        Step(
            f"Bash: {_SED}",
            "PreToolUse",
            tool("Bash", command=_SED),
            "nobody",
            writes={"src/billing/refund.py": _REFUND.replace("int", "float")},
        ),
        Step(
            "The agent ends its turn",
            "Stop",
            {"stop_hook_active": False},
            "agent",
            "`deltadictum check` finds the same at a commit and in CI.",
        ),
        Step(
            "The agent says why it stays, and ends its turn",
            "Stop",
            {"stop_hook_active": True},
            "nobody",
            "A finding never keeps a turn from ending.",
        ),
    ),
)
