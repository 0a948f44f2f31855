"""Telling whether a compiled index still matches the store."""

from deltadictum_core import __version__
from deltadictum_core.index.reader import DamagedIndex, Index
from deltadictum_core.machine.system import FOLDER, encode, file_type, open_file, os, sha256, stamp

# How much is verified before an index is used, and so how long a hook may take over it.
AT_CALL, AT_PROMPT, AT_START = 0, 1, 2
COMPILE_LOCK = "compile.lock"


def owner(root: str) -> str:
    """What ties an index to this checkout, so that one which came with a clone is never used."""
    found = os.lstat(f"{root}/.dd/local")
    return f"{found.st_dev}:{found.st_ino}"


def folder_stamp(root: str) -> str:
    """Changes when a memory is added or removed, or a setting or DD itself changes."""
    sources = ("memories", "config.json", "local/settings.json")
    return " ".join([__version__, *[stamp(f"{root}/.dd/{name}") for name in sources]])


def file_stamps(root: str) -> dict[str, str]:
    folder = f"{root}/.dd/memories"
    names = sorted(os.listdir(folder)) if file_type(folder) == FOLDER else []
    return {name: stamp(f"{folder}/{name}") for name in names}


def digest(stamps: dict[str, str]) -> str:
    """Changes when any memory is edited in place."""
    return sha256(encode("/".join([*stamps, *stamps.values()])))


def open_compiled(root: str) -> Index | None:
    """The index as it stands, fresh or not; None when it is missing, damaged or not ours."""
    if file_type(f"{root}/.dd/local") != FOLDER:
        return None
    try:
        descriptor = open_file(f"{root}/.dd/local/index")
    except OSError:
        return None
    try:
        index = Index(descriptor, root)
        if index.header["owner"] == owner(root):
            return index
    except (DamagedIndex, KeyError):
        pass
    os.close(descriptor)
    return None


def open_current(root: str, wanted: dict[str, str]) -> Index | None:
    """The index, if it was compiled from these sources and is undamaged."""
    index = open_compiled(root)
    if index and not (is_fresh(index, wanted) and is_intact(index)):
        index.close()
        return None
    return index


def is_intact(index: Index) -> bool:
    from zlib import crc32

    end = index.header["table"] + index.header["slots"] * 4
    return bool(crc32(index.read(4, end - 4)) == index.header["crc"])


def is_fresh(index: Index, wanted: dict[str, str]) -> bool:
    return all(index.header[name] == value for name, value in wanted.items())
