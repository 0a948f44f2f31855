"""When each harness last ran DD's hook in a project.

A harness skips hooks that it does not trust without a word, and this is how `doctor` can tell.
"""

from deltadictum_core.api import local
from deltadictum_core.api.system import FILE, file_type, os

_FOLDER = "harnesses"


def note_run(root: str, host: str) -> None:
    try:
        path = f"{local.ensure_folder(root, _FOLDER)}/{host}"
        os.close(local.open_for_update(path))
        os.utime(path)
    except OSError:
        pass  # Not worth a delivery.


def last_run(root: str, host: str) -> float | None:
    folder = local.existing_folder(root, _FOLDER)
    path = f"{folder}/{host}"
    return os.stat(path).st_mtime if folder and file_type(path) == FILE else None
