"""The wrappers that a team names in the setting `wrappers`.

A command is read before any index is open, and `settings` is too slow to load in a hook. So this
one setting is taken straight from its files; `lint` reports what is wrong with them.
"""

from deltadictum_core.limits import MEMORY_FILE_BYTES
from deltadictum_core.machine.paths import find_root, read_file
from deltadictum_core.machine.system import os, parse_json

_SETTINGS = (".dd/local/settings.json", ".dd/config.json")


def named_wrappers(cwd: str) -> list[list[str]]:
    """The words of each wrapper of the project at `cwd`, or else of the one where DD runs."""
    try:
        root = (cwd and find_root(cwd)) or find_root(os.getcwd().replace("\\", "/"))
    except OSError:
        return []
    for file in _SETTINGS if root else ():
        if (entries := _entries(read_file(f"{root}/{file}", MEMORY_FILE_BYTES) or b"")) is not None:
            return [entry.split() for entry in entries if isinstance(entry, str) and entry.strip()]
    return []


def _entries(data: bytes) -> list[object] | None:
    if b"wrappers" not in data.replace(b"\0", b""):
        return None
    wide = data[:2] in (b"\xff\xfe", b"\xfe\xff")
    try:
        settings = parse_json(data.decode("utf-16" if wide else "utf-8-sig").encode())
    except ValueError:
        return None
    entries = settings.get("wrappers") if isinstance(settings, dict) else None
    return [entries] if isinstance(entries, str) else entries if isinstance(entries, list) else None
