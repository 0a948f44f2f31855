"""Writing a file that lies outside `.dd/`, where a person may have linked or protected it."""

import os
import shutil
from pathlib import Path

from deltadictum_core.errors import DDError
from deltadictum_core.machine import system


def replace_text(path: Path, text: str) -> None:
    """Write all of `text` or nothing, keeping the file's permissions and any link to it."""
    real = path.resolve()
    draft = real.with_name(f".{real.name}.{os.getpid()}.tmp")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as stream:
            if real.exists():
                shutil.copymode(real, draft)
            stream.write(text.encode("utf-8", "surrogateescape"))
        system.replace(str(draft), str(real))
    except OSError as error:
        if os.path.lexists(draft):
            draft.unlink()
        raise DDError(f"Cannot write {path}: {error.strerror}. Fix that and try again.") from error
