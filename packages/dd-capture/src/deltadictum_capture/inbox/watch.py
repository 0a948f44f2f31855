"""Noticing inbox files that have not been answered.

`.dd/local/inbox.json` gives the stamp and the hash of each file that was answered and stays.
"""

from deltadictum_core.api.system import (
    FOLDER,
    FOOTPRINT_BYTES,
    encode,
    file_type,
    os,
    parse_json,
    read_file,
    sha256,
    stamp,
)

INBOX, ANSWERED = ".dd/inbox", "inbox.json"
# In a headless run, the agent's last message is all that the user gets.
KEEP_ANSWER = (
    "Keep your answer: your last message replaces it, so end with your full answer to the user."
)
_LITTER = ("~", ".tmp", ".swp", ".bak", ".part", "#", "Thumbs.db", "desktop.ini")


def has_unanswered(root: str) -> bool:
    names = inbox_names(root)
    return bool(names and unanswered(root, names, read_answered(root)))


def inbox_names(root: str) -> list[str]:
    folder = f"{root}/{INBOX}"
    names = sorted(os.listdir(folder)) if file_type(folder) == FOLDER else []
    return [n for n in names if n[0] != "." and not n.endswith(_LITTER) and ".tmp." not in n]


def unanswered(root: str, names: list[str], answered: dict[str, list[str]]) -> list[str]:
    stamps = {name: stamp(f"{root}/{INBOX}/{name}") for name in names}
    return [name for name, now in stamps.items() if now and now not in answered.get(key(name), ())]


def key(name: str) -> str:
    """A hash that stands for a file's name, since the name may hold a secret."""
    return sha256(encode(name))[:16]


def read_answered(root: str) -> dict[str, list[str]]:
    if file_type(f"{root}/.dd/local") != FOLDER:
        return {}
    try:
        data = parse_json(read_file(f"{root}/.dd/local/{ANSWERED}", FOOTPRINT_BYTES) or b"{}")
    except ValueError:
        return {}
    entries = data.items() if isinstance(data, dict) else ()
    return {name: marks for name, marks in entries if isinstance(marks, list)}


def inbox_path(root: str, room: int) -> str:
    """The inbox's whole path, for an agent that may be in a subfolder, in `room` UTF-16 units."""
    path = f"{root}/{INBOX}"
    fits = path.isprintable() and len(path.encode("utf-16-le")) <= 2 * room
    return path if fits else f"PROJECT_ROOT/{INBOX}"
