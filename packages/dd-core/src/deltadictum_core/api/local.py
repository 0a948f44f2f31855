"""`.dd/local/` and the sessions in it. On the fast path."""

from deltadictum_core.state.local import (
    LOG_BYTES,
    append_rows,
    ensure_folder,
    existing_folder,
    hide_from_git,
    log_failure,
    open_for_update,
    read_rows,
    remove,
    remove_unless_file,
    replace_file,
    writable_root,
)
from deltadictum_core.state.session import (
    ACTIVITY,
    PROBE_SESSION,
    SESSIONS,
    Session,
    committed_sessions,
    file_name,
    prune_sessions,
    sessions_in,
)

__all__ = [
    "ACTIVITY",
    "LOG_BYTES",
    "PROBE_SESSION",
    "SESSIONS",
    "Session",
    "append_rows",
    "committed_sessions",
    "ensure_folder",
    "existing_folder",
    "file_name",
    "hide_from_git",
    "log_failure",
    "open_for_update",
    "prune_sessions",
    "read_rows",
    "remove",
    "remove_unless_file",
    "replace_file",
    "sessions_in",
    "writable_root",
]
