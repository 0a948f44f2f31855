"""Path arithmetic on plain strings, and staying inside a project.

Every path in DD uses forward slashes, on Windows too.
"""

from deltadictum_core.machine.system import (
    FOLDER,
    LINK,
    WINDOWS,
    file_type,
    open_file,
    os,
    read_all,
)

# Linux opens no longer one, and listing the folders above a path takes the square of its length.
LONGEST_PATH = 4096


def has_drive(path: str) -> bool:
    return path[1:3] in (":/", ":\\") and path[0].isalpha()


def absolute(path: str, cwd: str) -> str:
    """Resolve `path` against `cwd` by its text alone, without `.`, `..` or doubled slashes."""
    windows = WINDOWS or has_drive(path) or has_drive(cwd) or "\\\\" in (path[:2], cwd[:2])
    if windows:
        path, cwd = _plain_windows_path(path), _plain_windows_path(cwd)
    if not path.startswith("/") and not has_drive(path):
        path = f"{cwd}/{path}"
    anchor = "//" if windows and path.startswith("//") else "/"
    if has_drive(path):
        anchor, path = f"{path[0].upper()}:/", path[3:]
    parts: list[str] = []
    for part in path.split("/"):
        if part == "..":
            del parts[-1:]
        elif part not in ("", "."):
            parts.append(part)
    return anchor + "/".join(parts)


def _plain_windows_path(path: str) -> str:
    """Without the prefix that Rust and Node give long paths, or Git Bash's `/c/` for `C:/`."""
    path = path.replace("\\", "/")
    if path.startswith("//?/"):
        return f"/{path[7:]}" if path.startswith("//?/UNC/") else path[4:]
    if path[:1] == "/" and path[1:2].isalpha() and path[2:3] in ("", "/"):
        return f"{path[1]}:/{path[3:]}"
    return path


def relative(path: str, root: str) -> str | None:
    """An absolute `path` as seen from `root`: empty for the root itself, None outside it."""
    if path == root:
        return ""
    prefix = root.rstrip("/") + "/"
    return path[len(prefix) :] if path.startswith(prefix) else None


def ancestors(path: str) -> list[str]:
    """`path` and each folder above it, nearest first, without the file system's root."""
    found = []
    while "/" in path.rstrip("/"):
        found.append(path)
        path = path.rpartition("/")[0]
    return found


def find_root(path: str) -> str | None:
    """The project of an absolute `path`: the outermost `.dd/` above it in one repository.

    The folders with `.dd/` below that are its packages. Without git there are none.
    """
    nearest = outermost = nearest_root(path)
    for folder in ancestors(nearest or ""):
        if folder != nearest and _has_opted_in(folder):
            outermost = folder
        if file_type(f"{folder}/.git"):
            return outermost
    return nearest


def _has_opted_in(folder: str) -> bool:
    return file_type(f"{folder}/.dd") == FOLDER and not _holds_only_an_inbox(f"{folder}/.dd")


def nearest_root(path: str) -> str | None:
    """The nearest folder at or above an absolute `path` that opted in by having `.dd/`.

    An agent that proposes a memory from a subfolder makes a `.dd/inbox/` there. That alone opts in
    only where there is no project above it in the same repository.
    """
    stray = None
    for folder in ancestors(path) if len(path) <= LONGEST_PATH else ():
        if file_type(f"{folder}/.dd") == FOLDER:
            if not _holds_only_an_inbox(f"{folder}/.dd"):
                return folder
            stray = folder
        if stray and file_type(f"{folder}/.git"):
            break
    return stray


def _holds_only_an_inbox(folder: str) -> bool:
    if file_type(f"{folder}/memories") or file_type(f"{folder}/config.json"):
        return False
    return bool(file_type(f"{folder}/inbox"))


def is_dd_file(path: str) -> bool:
    """Whether a path from the root lies in the `.dd/` of the project or of a package."""
    return "/.dd/" in f"/{path}"


def top_level(root: str) -> str | None:
    """The top of the work tree that holds `root`, found without starting git."""
    return next((folder for folder in ancestors(root) if file_type(f"{folder}/.git")), None)


def real_name(root: str, path: str) -> str:
    """The project's `path` with its links followed; unchanged if they lead out of the project."""
    folder = path
    while folder and file_type(f"{root}/{folder}") != LINK:
        folder = folder.rpartition("/")[0]
    if not folder or not (real := inside(root, path)):
        return path
    from os.path import realpath

    return relative(real, absolute(realpath(root), root)) or path


def inside(root: str, path: str) -> str | None:
    """Where the project's `path` really is; None if `..` or a link leads out of the project."""
    full = absolute(path, root)
    if relative(full, root) is None:
        return None
    if all(file_type(step) != LINK for step in ancestors(full) if len(step) > len(root)):
        return full
    from os.path import realpath

    real = absolute(realpath(full), root)
    name = relative(real, absolute(realpath(root), root))
    # Git's folder is no part of the project: it holds credentials, and programs that git runs.
    return None if name is None or ".git" in name.lower().split("/") else real


def read_file(path: str, limit: int) -> bytes | None:
    """At most `limit` + 1 bytes of a regular file; None when there is no such file to read."""
    try:
        descriptor = open_file(path)
    except (OSError, ValueError):
        return None
    try:
        return read_all(descriptor, limit)
    finally:
        os.close(descriptor)


def read_inside(root: str, path: str, limit: int) -> bytes | None:
    """`read_file` for a path that the repository chose, and that so may not be trusted."""
    full = inside(root, path)
    return None if full is None else read_file(full, limit)
