"""Who answers a session, and who pays for it."""

import ipaddress
import os
from urllib.parse import urlsplit

from deltadictum_core.api.system import DDError
from deltadictum_eval.trial.records import Source
from deltadictum_eval.trial.stream import Stream

_CREDENTIALS = (
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "AWS_BEARER_TOKEN_BEDROCK",
    "CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR",
)
_PROVIDERS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")


def refuse_metered_environment() -> None:
    providers = [name for name in _PROVIDERS if os.environ.get(name) not in ("0", "false")]
    for name in (*_CREDENTIALS, *providers):
        if os.environ.get(name):
            raise _refusal(f"{name} is set", "unset it")


def refuse_metered_session(stream: Stream) -> None:
    """A key can also come from a Console login, or from the project's `apiKeyHelper`."""
    origin = stream.init.get("apiKeySource", "none")
    if origin != "none":
        raise _refusal(f"Claude Code took an API key from {origin}", "log in to a subscription")


def _refusal(cause: str, fix: str) -> DDError:
    return DDError(f"{cause}, so every token would be billed: {fix}, or pass --allow-api-key.")


def endpoint_is_local() -> bool:
    """Whether the environment points Claude Code at this machine, as a scripted model needs."""
    try:
        host = urlsplit(os.environ.get("ANTHROPIC_BASE_URL", "")).hostname or ""
        if f".{host}".endswith(".localhost"):
            return True
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    return address.is_loopback or address.is_unspecified


def source_of(stream: Stream, *, scripted: bool) -> Source:
    """A run counts as real only when Claude Code itself says that Anthropic served it."""
    if scripted:
        return "scripted"
    return "anthropic" if stream.init.get("served_by_anthropic") is True else "unverified"
