"""The failures that hooks have logged, as `doctor` reports them."""

import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from deltadictum_core.api import local
from deltadictum_core.api.extensions import Diagnosis

LOG = ".dd/local/hook.log"
_FAILURES_SHOWN = 5
_RECENT_SECONDS = 24 * 60 * 60


def logged_failures(root: Path) -> Iterator[Diagnosis]:
    failures = list(_read_log(root))
    if not failures:
        yield Diagnosis("ok", "No hook failure is logged.")
        return
    # Old failures are worth a look, but do not say that DD is failing now.
    recent = time.time() - (root / LOG).stat().st_mtime < _RECENT_SECONDS
    counts = Counter(error for error, _ in reversed(failures))
    last_seen = dict(failures)
    for error, count in list(counts.items())[:_FAILURES_SHOWN]:
        times = "once, at" if count == 1 else f"{count} times, last at"
        yield Diagnosis(
            "problem" if recent else "warning",
            f"A hook failed {times} {last_seen[error]}: {error}",
            f"Deal with the cause, or report it with {LOG}; then delete that file.",
        )


def _read_log(root: Path) -> Iterator[tuple[str, str]]:
    """Each failure's last line, which in a traceback names the error, and its time."""
    folder = local.existing_folder(root.as_posix())
    for row in local.read_rows(f"{folder}/hook.log", local.LOG_BYTES) if folder else ():
        if "error" in row:
            yield str(row["error"]).strip().rpartition("\n")[2][:300], str(row.get("at"))[:40]
