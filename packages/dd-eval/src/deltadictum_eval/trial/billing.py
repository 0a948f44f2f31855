"""Making sure that a subscription pays for a session, and that no token is billed.

There are many ways to be billed and Claude Code keeps adding more, so this recognises the one way
not to be, and refuses everything else.
"""

import ipaddress
import json
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from deltadictum_core.api.system import DDError
from deltadictum_eval.trial.stream import Stream
from deltadictum_hooks.api import table_of

_ENDPOINT = "ANTHROPIC_BASE_URL"
# The families of variables that choose a provider or a credential.
_CHOOSES_PAYER = re.compile(r"ANTHROPIC_|CLAUDE_CODE_USE_|CLAUDE_CODE_API_KEY|AWS_BEARER_TOKEN")
_HARMLESS = re.compile(
    r"ANTHROPIC_(\w+_)?MODEL(_\w+)?|ANTHROPIC_(LOG|BETAS)"
    r"|CLAUDE_CODE_USE_(POWERSHELL_TOOL|NATIVE_FILE_SEARCH)"
)
_STATUS_SECONDS = 60


def require_subscription(program: str, folder: Path, env: Mapping[str, str]) -> None:
    """Raise unless a session started in `folder` with `env` would use a subscription."""
    for name, value in (*env.items(), *_project_variables(folder).items()):
        if _may_bill(name, str(value)):
            raise _refusal(f"{name} is set", "unset it")
    status = _sign_in(program, folder, env)
    method, provider = status.get("authMethod"), status.get("apiProvider")
    # `claude setup-token` makes a subscription's token, which is reported like any other token.
    own_token = method == "oauth_token" and bool(env.get("CLAUDE_CODE_OAUTH_TOKEN"))
    if provider != "firstParty" or not (method == "claude.ai" or own_token):
        how = f" (method {method}, provider {provider})" if method else ""
        cause = f"`claude auth status` shows no subscription{how}"
        raise _refusal(cause, "log in to one with `claude auth login`")


def _may_bill(name: str, value: str) -> bool:
    if name == _ENDPOINT and value:
        return _host(value) != "api.anthropic.com" and not is_local(value)
    is_on = value.strip().lower() not in ("", "0", "false")
    return is_on and bool(_CHOOSES_PAYER.match(name)) and not _HARMLESS.fullmatch(name)


def _project_variables(folder: Path) -> dict[str, Any]:
    """What the project's own settings add to a session's environment."""
    try:
        settings = json.loads((folder / ".claude/settings.json").read_bytes())
    except (OSError, ValueError):  # Claude Code then reads nothing from it either.
        return {}
    return table_of(table_of(settings).get("env"))


def _sign_in(program: str, folder: Path, env: Mapping[str, str]) -> dict[str, Any]:
    """How Claude Code says it is signed in. Empty if it does not say."""
    try:
        done = subprocess.run(
            [program, "auth", "status", "--json"],
            cwd=folder,
            env=env,
            input=b"",
            capture_output=True,
            timeout=_STATUS_SECONDS,
            check=False,
        )
        return table_of(json.loads(done.stdout))
    except (subprocess.TimeoutExpired, ValueError):
        return {}


def refuse_metered_session(stream: Stream) -> None:
    """Raise if a running session found an API key after all, as from a project's `apiKeyHelper`."""
    origin = stream.init.get("apiKeySource", "none")
    if origin != "none":
        raise _refusal(f"Claude Code took an API key from {origin}", "log in to a subscription")


def _refusal(cause: str, fix: str) -> DDError:
    return DDError(f"{cause}, so every token could be billed: {fix}, or pass --allow-api-key.")


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def is_local(url: str) -> bool:
    """Whether an endpoint is on this machine, as a scripted model's is."""
    host = _host(url)
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host}".endswith(".localhost")
    return address.is_loopback or address.is_unspecified
