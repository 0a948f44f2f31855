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
    PowerShellLine,
    Prompt,
    Refusal,
    ReplyEnd,
    SessionStart,
    TurnEnd,
    edit_events,
    may_change_folder,
    write_events,
)
from deltadictum_core.failures import failure_events
from deltadictum_core.prompts import prompt_events
from deltadictum_core.tool_calls import joined_names, tool_call

__all__ = [
    "CHANGES",
    "KINDS",
    "AgentStart",
    "Call",
    "Change",
    "Event",
    "Moment",
    "Outcome",
    "PowerShellLine",
    "Prompt",
    "Refusal",
    "ReplyEnd",
    "SessionStart",
    "TurnEnd",
    "edit_events",
    "failure_events",
    "joined_names",
    "may_change_folder",
    "prompt_events",
    "tool_call",
    "write_events",
]
