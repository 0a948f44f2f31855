"""Which command a poll is about. Copilot CLI's payload names only the shell."""

from deltadictum_core.api.system import getenv
from deltadictum_hooks.adapters.common import table_of, text_of
from deltadictum_hooks.adapters.transcripts import last_record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def left_running(session: str, shell: str) -> "dict[str, Any]":
    """The transcript's record of the call that began a shell, unless its end was reported."""

    def about_shell(row: "dict[str, Any]") -> "dict[str, Any]":
        data = table_of(row.get("data"))
        text = text_of(table_of(data.get("result")).get("content"))
        if f"<shellId: {shell} completed" in text:
            return {"ended": True}
        return data if f"with shellId: {shell} " in text.replace(">", " ") else {}

    home = getenv("COPILOT_HOME") or f"{getenv('HOME') or getenv('USERPROFILE')}/.copilot"
    file = f"{home}/session-state/{session}/events.jsonl"
    result = last_record(file, '"tool.execution_complete"', f"shellId: {shell}", about_shell)
    if not (id := text_of(result.get("toolCallId"))):
        return {}
    return last_record(file, '"tool.execution_start"', f'"{id}"', lambda r: table_of(r.get("data")))
