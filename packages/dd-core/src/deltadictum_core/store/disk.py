"""The store's lock, and writes that either happen whole or not at all."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from deltadictum_core.errors import DDError
from deltadictum_core.machine import system
from deltadictum_core.state import local

LOCK_SECONDS = 60
_WRITERS = 16


def local_folder(root: Path, name: str = "") -> Path:
    return Path(local.ensure_folder(Path(root).absolute().as_posix(), name))


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Keep other writers out, and turn what the file system refuses into a DDError."""
    from filelock import FileLock, Timeout

    if system.file_type(f"{root}/.dd") != system.FOLDER:
        raise DDError(f"{root} has no .dd folder of its own; run `deltadictum init`")
    try:
        path = local_folder(root) / "store.lock"
        local.remove_unless_file(str(path))
        with FileLock(path, timeout=LOCK_SECONDS):
            local.hide_from_git(str(path.parent))
            yield
    except Timeout:
        raise DDError("another DD process is changing the memories; try again later") from None
    except OSError as error:
        raise DDError(f"{refusal(error)}; nothing was changed") from error


def refusal(error: OSError) -> str:
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    fix = "free some disk space" if full else "make .dd and its folders writable"
    return f"cannot write in .dd ({error.strerror or error}): {fix} and try again"


def write_new(path: Path, content: bytes, like: Path | None = None) -> None:
    """Create `path` durably, never through a link, with the permissions that `like` has."""
    local.remove(str(path))
    descriptor = system.open_file(str(path), os.O_WRONLY | os.O_CREAT | os.O_EXCL)
    try:
        system.write_all(descriptor, content)
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
    if like and system.file_type(str(like)) == system.FILE:
        path.chmod(stat.S_IMODE(like.stat().st_mode))


def write_all_new(files: list[tuple[Path, bytes, Path]]) -> None:
    """`write_new` for each. Many go side by side, since a disk flushes several as fast as one."""

    def write(share: list[tuple[Path, bytes, Path]]) -> None:
        for file in share:
            write_new(*file)

    if len(files) <= _WRITERS:
        write(files)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_WRITERS) as pool:
        list(pool.map(write, [files[first::_WRITERS] for first in range(_WRITERS)]))


def replace_file(path: Path, content: bytes) -> None:
    """Readers see the old content or the new. The caller holds the lock."""
    draft = path.with_name(f".{path.name}.tmp")
    try:
        write_new(draft, content, like=path)
        system.replace(str(draft), str(path))
    finally:
        local.remove(str(draft))


def move(source: Path, target: Path) -> None:
    try:
        system.replace(str(source), str(target))
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # Containers often mount `.dd/local` as a volume of its own.
        replace_file(target, source.read_bytes())


def sync_folder(folder: Path) -> None:
    """Make renames in `folder` outlast a power cut, where the system lets a folder be opened."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
