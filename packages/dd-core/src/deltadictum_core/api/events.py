"""What an agent does, in words that belong to no harness."""

from deltadictum_core.events import (
    CHANGES,
    KINDS,
    AgentStart,
    Call,
    Change,
    Event,
    Moment,
    Outcome,
    Prompt,
    ReplyEnd,
    SessionStart,
    TurnEnd,
)
from deltadictum_core.prompts import prompt_events

__all__ = [
    "CHANGES",
    "KINDS",
    "AgentStart",
    "Call",
    "Change",
    "Event",
    "Moment",
    "Outcome",
    "Prompt",
    "ReplyEnd",
    "SessionStart",
    "TurnEnd",
    "prompt_events",
]
