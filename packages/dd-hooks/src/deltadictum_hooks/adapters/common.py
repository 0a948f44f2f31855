"""What Codex, Grok Build and DD's plugin for OpenCode have in common. On the fast path."""

from deltadictum_hooks.exchange import Answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

STOPS = ("Stop", "SubagentStop")


def table_of(value: object) -> "dict[str, Any]":
    """A payload's object field; empty when it is missing or something else."""
    return value if isinstance(value, dict) else {}


def status_of(value: object) -> int | None:
    return value if isinstance(value, int) else None


def hook_output(event: str, answer: Answer) -> "dict[str, Any]":
    """No key beyond these: Codex drops a whole answer for one that it does not know."""
    output: dict[str, Any] = {"systemMessage": answer.notice} if answer.notice else {}
    if not answer.text:
        return output
    if event in STOPS:
        return output | {"decision": "block", "reason": answer.text}
    said = {"additionalContext": answer.text}
    if answer.held:
        said = {"permissionDecision": "deny", "permissionDecisionReason": answer.text}
    return output | {"hookSpecificOutput": {"hookEventName": event, **said}}
