"""Each subagent's session, where a harness names it only at the start."""

from deltadictum_core.api import local
from deltadictum_core.api.local import Session, file_name
from deltadictum_core.api.system import read_file

_FILE = "parent"


def record_parent(root: str, agent: str, parent: str) -> None:
    """Record an agent's session. A subagent's own subagents belong to the same one."""
    local.replace_file(
        f"{Session(root, agent).folder()}/{_FILE}", session_of(root, parent).encode()
    )


def session_of(root: str, agent: str) -> str:
    """The session recorded for an agent. One whose start DD missed is a session of its own."""
    folder = Session(root, agent).existing_folder()
    parent = read_file(f"{folder}/{_FILE}", 200) if folder else None
    return file_name(parent.decode("ascii", "replace") if parent else agent)
