"""The folders in which memories are kept, in a project and outside it."""

from deltadictum_core.machine.paths import LONGEST_PATH, absolute, ancestors, has_drive
from deltadictum_core.machine.system import FOLDER, WINDOWS, checksum, encode, file_type, getenv

MEMORIES, PACKS = ".dd/memories", ".dd/packs"


def _user_folder(variable: str, on_windows: str, in_home: str) -> str:
    """DD's folder in one of the user's own; empty if the environment names none."""
    home = getenv("HOME") or getenv("USERPROFILE")
    choices = (
        getenv(variable),
        getenv(on_windows) if WINDOWS else "",
        home and f"{home}/{in_home}",
    )
    for folder in choices:
        if folder[:1] == "/" or has_drive(folder):  # A relative one would lie in the project.
            return absolute("deltadictum", folder)
    return ""


def personal_root() -> str:
    """The folder whose `memories/` holds the person's own. Its `.dd/` holds the store's lock."""
    return _user_folder("XDG_CONFIG_HOME", "APPDATA", ".config")


def has_personal_memories() -> bool:
    root = personal_root()
    return bool(root) and file_type(f"{root}/memories", follow=True) == FOLDER


def private_root(root: str) -> str:
    """Where DD keeps, for the repository at `root`, what may not be written inside it."""
    cache = _user_folder("XDG_CACHE_HOME", "LOCALAPPDATA", ".cache") or f"{personal_root()}/.cache"
    return f"{cache}/{root.rpartition('/')[2][:40]}-{checksum(encode(root))}"


def memories_in(root: str) -> str:
    """The path from a store's root to its memory files."""
    root = root.replace("\\", "/") if WINDOWS else root
    is_pack = root.rpartition("/")[0].endswith(f"/{PACKS}")
    return "memories" if is_pack or root == personal_root() else MEMORIES


def packages_above(path: str, root: str) -> list[str]:
    """The folders with memories between an absolute `path` and `root`, from it, nearest first."""
    is_below = path.startswith(f"{root}/") and len(path) <= LONGEST_PATH
    return [
        folder[len(root) + 1 :]
        for folder in (ancestors(path) if is_below else ())
        if len(folder) > len(root) and file_type(f"{folder}/{MEMORIES}") == FOLDER
    ]


def lint_command(files: list[str]) -> str:
    """The command that says what is wrong with these files. A personal one has an absolute path."""
    is_personal = any(file[:1] == "/" or has_drive(file) for file in files)
    return f"deltadictum lint{' --personal' if is_personal else ''}"
