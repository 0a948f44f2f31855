"""Telling whether a compiled index still matches the store."""

from deltadictum_core import __version__
from deltadictum_core.index.reader import DamagedIndex, Index
from deltadictum_core.machine.places import has_personal_memories, personal_root, private_root
from deltadictum_core.machine.system import FOLDER, encode, file_type, open_file, os, sha256, stamp

# How much is verified before an index is used, and so how long a hook may take over it.
AT_CALL, AT_PROMPT, AT_START = 0, 1, 2
COMPILE_LOCK, MET_PACKAGES = "compile.lock", "packages"


def index_root(root: str) -> str:
    """The root that keeps the project's index. One with personal memories is kept outside it."""
    return private_root(root) if has_personal_memories() else root


def owner(root: str) -> str:
    """What ties an index to this checkout, so that one which came with a clone is never used."""
    found = os.lstat(f"{root}/.dd/local")
    return f"{found.st_dev}:{found.st_ino}"


def folder_stamp(root: str) -> str:
    """Changes when a memory or a source is added or removed, or a setting or DD itself changes."""
    kept_in, names = index_root(root), ("memories", "packs", "config.json", "local/settings.json")
    stamps = [stamp(f"{root}/.dd/{name}") for name in names]
    stamps.append(stamp(f"{kept_in}/.dd/local/{MET_PACKAGES}"))
    return " ".join([__version__, "" if kept_in == root else personal_root(), *stamps])


def others_stamp(paths: list[str]) -> str:
    """`folder_stamp` for the folders and settings of the project's other sources."""
    return " ".join([stamp(path) for path in paths])


def others_digest(paths: list[str]) -> str:
    """`digest` for the project's other sources."""
    return " ".join([digest(stamps_in(path)) for path in paths if not path.endswith(".json")])


def file_stamps(root: str) -> dict[str, str]:
    return stamps_in(f"{root}/.dd/memories")


def stamps_in(folder: str) -> dict[str, str]:
    names = sorted(os.listdir(folder)) if file_type(folder) == FOLDER else []
    return {name: stamp(f"{folder}/{name}") for name in names}


def digest(stamps: dict[str, str]) -> str:
    """Changes when any memory is edited in place."""
    return sha256(encode("/".join([*stamps, *stamps.values()])))


def open_compiled(root: str) -> Index | None:
    """The index as it stands, fresh or not; None when it is missing, damaged or not ours."""
    return open_kept_in(index_root(root), root)


def open_kept_in(state_root: str, root: str) -> Index | None:
    if file_type(f"{state_root}/.dd/local") != FOLDER:
        return None
    try:
        descriptor = open_file(f"{state_root}/.dd/local/index")
    except OSError:
        return None
    try:
        index = Index(descriptor, root)
        if index.header["owner"] == owner(state_root):
            return index
    except (DamagedIndex, KeyError):
        pass
    os.close(descriptor)
    return None


def open_current(state_root: str, root: str, wanted: dict[str, str]) -> Index | None:
    """The index, if it was compiled from these sources and is undamaged."""
    index = open_kept_in(state_root, root)
    if index and not (is_fresh(index, wanted) and is_intact(index)):
        index.close()
        return None
    return index


def is_intact(index: Index) -> bool:
    from zlib import crc32

    end = index.header["table"] + index.header["slots"] * 4
    return bool(crc32(index.read(4, end - 4)) == index.header["crc"])


def is_fresh(index: Index, wanted: dict[str, str]) -> bool:
    """Whether the project's own stamps are `wanted`, and its other sources are as unchanged."""
    header = index.header
    if any(header.get(name) != value for name, value in wanted.items()):
        return False
    if not (others := header.get("others")):
        return True
    return header["others_stamp"] == others_stamp(others) and (
        "files" not in wanted or header["others_digest"] == others_digest(others)
    )
