"""`.dd/local/`, where DD keeps what can be thrown away.

A clone may have committed anything there, so whatever is not the plain folder or file that DD
expects is removed rather than followed.

While `.dd/` is read-only or its disk is full, hooks fall back to a private temporary folder.
Without a record of what was delivered, a memory would arrive at every call.
"""

import sys
import time

from deltadictum_core.machine.paths import absolute, read_file
from deltadictum_core.machine.places import private_root
from deltadictum_core.machine.system import (
    FILE,
    FOLDER,
    WINDOWS,
    encode,
    file_type,
    getenv,
    open_file,
    os,
    parse_json,
    replace,
    sha256,
    to_json,
    utc_time,
    wait_for_lock,
    write_all,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


LOG_BYTES = 256 * 1024
REMOVED = "removed"  # The folder that keeps the memory files which an agent deleted.


def _steps(root: str, name: str) -> list[str]:
    steps = [f"{root}/.dd/local"]
    for part in name.split("/") if name else ():
        steps.append(f"{steps[-1]}/{part}")
    return steps


def existing_folder(root: str, name: str = "") -> str | None:
    """`.dd/local/<name>` if it is there and no link leads to it."""
    steps = _steps(root, name)
    return steps[-1] if all(file_type(step) == FOLDER for step in steps) else None


def ensure_folder(root: str, name: str = "") -> str:
    """Make `.dd/local/<name>`, hidden from git, and return its path."""
    if file_type(f"{root}/.dd") != FOLDER:
        raise NotADirectoryError(f"{root}/.dd is not a folder")
    steps = _steps(root, name)
    for step in steps:
        found = file_type(step)
        if found == FOLDER:
            continue
        if found:
            remove(step)
        if _make(step) and step is steps[0]:
            hide_from_git(step)
    return steps[-1]


def hide_from_git(folder: str) -> None:
    if read_file(f"{folder}/.gitignore", 2) != b"*\n":
        replace_file(f"{folder}/.gitignore", b"*\n")


def remove(path: str) -> None:
    """Delete a file, a link or a whole folder, if it is there."""
    try:
        if file_type(path) == FOLDER:
            import shutil

            shutil.rmtree(path)
        else:
            os.unlink(path)
    except FileNotFoundError:
        pass


def remove_unless_file(path: str) -> None:
    if file_type(path) not in (0, FILE):
        remove(path)


def open_for_update(path: str, flags: int = 0) -> int:
    remove_unless_file(path)
    return open_file(path, os.O_RDWR | os.O_CREAT | flags)


def replace_file(path: str, data: bytes) -> None:
    """Write so that a reader finds the old content or the new, never a part."""
    draft = f"{path}.{os.getpid()}-{os.urandom(4).hex()}.tmp"
    try:
        descriptor = open_for_update(draft, os.O_TRUNC)
        try:
            write_all(descriptor, data)
        finally:
            os.close(descriptor)
        if file_type(path) == FOLDER:
            remove(path)
        replace(draft, path)
    except OSError:
        remove(draft)
        raise


def append_rows(path: str, rows: "list[dict[str, Any]]", limit: int) -> bool:
    """Add JSON lines in one write, so that parallel hooks keep them whole; False when full."""
    # The leading line break ends any torn line that a killed process left.
    data = encode("".join([f"\n{to_json(row)}" for row in rows]) + "\n")
    descriptor = open_for_update(path, os.O_APPEND)
    try:
        if WINDOWS:  # It appends by a seek and a write, between which another hook could write.
            wait_for_lock(descriptor, 1)
        size = os.fstat(descriptor).st_size
        if size + len(data) > limit:
            return False
        if size:
            os.lseek(descriptor, size - 1, 0)
        if not size or os.read(descriptor, 1) == b"\n":
            data = data[1:]
        write_all(descriptor, data)
        return True
    finally:
        os.close(descriptor)


def read_rows(path: str, limit: int) -> "list[dict[str, Any]]":
    """The JSON objects of a file of lines, without the lines that are damaged."""
    return parse_rows((read_file(path, limit) or b"").splitlines())


def parse_rows(lines: list[bytes]) -> "list[dict[str, Any]]":
    rows = []
    for line in lines:
        try:
            row = parse_json(line)
        except ValueError:
            continue
        if isinstance(row, dict):
            rows.append(row)
    return rows


def log_failure(root: str, text: str) -> None:
    """Leave a line for `doctor`. When that fails too, there is nobody left to tell."""
    row = {"at": utc_time(time.time()), "error": text[:2000]}
    try:
        path = f"{ensure_folder(root)}/hook.log"
        if not append_rows(path, [row], LOG_BYTES):
            remove(path)
            append_rows(path, [row], LOG_BYTES)
    except OSError:
        pass


def writable_root(root: str) -> str:
    """`root` if DD can write there, and otherwise a folder of the user's own."""
    if can_write(root):
        return root
    has_not_opted_in = not file_type(f"{root}/.dd")
    if has_not_opted_in and can_write(private := ensure_private_root(root)):
        return private
    return fallback_root(root)


def ensure_private_root(root: str) -> str:
    """`private_root`, with its `.dd/` if that can be made."""
    private = private_root(root)
    if not file_type(f"{private}/.dd"):
        from contextlib import suppress
        from os import makedirs

        with suppress(OSError):
            makedirs(private, 0o700, exist_ok=True)
            _make(f"{private}/.dd")
    return private


def can_write(root: str) -> bool:
    folder = f"{root}/.dd/local" if file_type(f"{root}/.dd/local") == FOLDER else f"{root}/.dd"
    if not os.access(folder, os.W_OK):
        return False
    if sys.platform == "win32":
        return True
    disk = os.statvfs(folder)
    # Some file systems give no size, and most keep their last blocks for the superuser.
    return not disk.f_blocks or bool(disk.f_bavail if os.geteuid() else disk.f_bfree)


def fallback_root(root: str) -> str:
    if file_type(f"{root}/.dd") not in (0, FOLDER):
        raise NotADirectoryError(f"{root}/.dd is not a folder")
    user = 0  # On Windows each user has a temporary folder of their own.
    if sys.platform != "win32":
        user = os.geteuid()
    name = f"deltadictum-{user}-{sha256(encode(root))[:16]}"
    folder = absolute(name, getenv("TMPDIR") or getenv("TEMP") or "/tmp")
    _make(folder, 0o700)
    found = os.lstat(folder)
    is_private = WINDOWS or (found.st_uid == user and not found.st_mode & 0o077)
    if file_type(folder) != FOLDER or not is_private:  # Anyone can guess its name.
        raise PermissionError(f"{folder} is not a private folder")
    _make(f"{folder}/.dd", 0o700)
    return folder


def _make(folder: str, mode: int = 0o777) -> bool:
    """False if the folder is there already, as when a parallel hook was first."""
    try:
        os.mkdir(folder, mode)
    except FileExistsError:
        return False
    return True
