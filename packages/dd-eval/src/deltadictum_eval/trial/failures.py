"""Telling a session that the agent finished, well or badly, from one that the harness spoilt."""

import time

from deltadictum_eval.trial.claude import Session

_LIMIT_PAUSE_SECONDS, _OVERLOAD_PAUSE_SECONDS = 300, 60


class HarnessError(Exception):
    """The attempt says nothing about the agent."""

    def __init__(self, message: str, session: Session | None = None) -> None:
        super().__init__(message)
        self.session = session


class UsageLimit(HarnessError):
    def __init__(self, message: str, session: Session, until: float) -> None:
        super().__init__(message, session)
        self.until = until


class OverBudget(HarnessError):
    """The session used up its share of the cost ceiling."""


def require_finished(session: Session) -> None:
    """Running out of turns or of time is the agent's own failure, and so counts as finishing."""
    stream, result = session.stream, session.stream.result
    if session.timed_out:
        if stream.retrying or not stream.replies:
            raise HarnessError("time ran out while waiting for the model", session)
    elif not result:
        said = session.stderr.strip().splitlines() or ["nothing"]
        raise HarnessError(f"Claude Code gave no result, and said: {said[-1][:300]}", session)
    elif result.get("is_error") and result.get("subtype") != "error_max_turns":
        raise _error_of(session)
    elif not stream.replies:
        raise HarnessError("the prompt never reached the model", session)


def _error_of(session: Session) -> HarnessError:
    result = session.stream.result
    message = str(result.get("result") or result.get("errors") or result.get("subtype"))[:300]
    if result.get("subtype") == "error_max_budget_usd":
        return OverBudget("stopped at its share of the cost ceiling", session)
    if result.get("api_error_status") == 529:
        return UsageLimit(message, session, time.time() + _OVERLOAD_PAUSE_SECONDS)
    if result.get("api_error_status") == 429 or result.get("api_error") == "usage_limit_reached":
        resets_at = session.stream.limit_resets_at or 0
        until = resets_at + 1 if resets_at > time.time() else time.time() + _LIMIT_PAUSE_SECONDS
        return UsageLimit(message, session, until)
    return HarnessError(message, session)
