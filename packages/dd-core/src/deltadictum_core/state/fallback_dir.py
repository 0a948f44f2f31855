"""Where hooks keep their files while `.dd/` is read-only or its disk is full. On the fast path.

The fallback is a private temporary folder with a `.dd/local/` of its own. Without a record of
what was delivered, a memory would arrive at every call and a held call would never pass.
"""

import sys

from deltadictum_core.machine.paths import absolute
from deltadictum_core.machine.system import FOLDER, encode, file_type, getenv, os, sha256


def writable_root(root: str) -> str:
    """`root` if DD can write there, and otherwise its fallback folder."""
    return root if can_write(root) else fallback_root(root)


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
    if file_type(f"{root}/.dd") != FOLDER:
        raise NotADirectoryError(f"{root}/.dd is not a folder")
    name = f"deltadictum-{_user()}-{sha256(encode(root))[:16]}"
    folder = absolute(name, getenv("TMPDIR") or getenv("TEMP") or "/tmp")
    _make(folder)
    if file_type(folder) != FOLDER or not _is_private(folder):  # Anyone can guess its name.
        raise PermissionError(f"{folder} is not a private folder")
    _make(f"{folder}/.dd")
    return folder


def _user() -> int:
    if sys.platform == "win32":
        return 0
    return os.geteuid()


def _is_private(folder: str) -> bool:
    """On Windows each user has a temporary folder of their own."""
    found = os.lstat(folder)
    return sys.platform == "win32" or (found.st_uid == _user() and not found.st_mode & 0o077)


def _make(folder: str) -> None:
    try:
        os.mkdir(folder, 0o700)
    except FileExistsError:
        pass
