"""The failures that DD expects, as opposed to its bugs."""

import errno

_FIXES = {
    errno.EACCES: "Change its permissions, or those of its folder.",
    errno.EPERM: "Change its permissions, or those of its folder.",
    errno.EROFS: "Work in a copy that can be written.",
    errno.ENOSPC: "Free some space on the disk.",
    errno.ENOENT: "Correct the path.",
    errno.EISDIR: "A file is needed there: name one.",
    errno.ENOTDIR: "A file stands where a folder is needed: move it, or name another place.",
    errno.EEXIST: "Move it away, or name another place.",
    errno.ENAMETOOLONG: "Use a shorter name.",
}


class DDError(Exception):
    """Something a person can put right. The message is one line: the cause, then the fix."""


def cause_and_fix(error: OSError) -> tuple[str, str]:
    """What the system refused, as two sentences."""
    where = f"`{error.filename}`: " if error.filename else ""
    fix = _FIXES.get(error.errno or 0, "Put that right and run the command again.")
    return f"{where}{error.strerror or error}.", fix
