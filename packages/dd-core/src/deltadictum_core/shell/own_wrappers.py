"""The wrappers that a team names in the setting `wrappers`.

A command is read before any index is open, and `settings` is too slow to load in a hook. So this
one setting is taken straight from its files; `lint` reports what is wrong with them.
"""

from deltadictum_core.limits import MEMORY_FILE_BYTES
from deltadictum_core.machine.paths import find_root, read_file
from deltadictum_core.machine.system import os, parse_json
from deltadictum_core.shell.steps import is_assignment, program_name

_SETTINGS = (".dd/local/settings.json", ".dd/config.json")
ANY_WORD = "*"


def named_wrappers(cwd: str) -> list[list[str]]:
    """The words of each wrapper of the project at `cwd`, or else of the one where DD runs."""
    try:
        root = (cwd and find_root(cwd)) or find_root(os.getcwd().replace("\\", "/"))
    except OSError:
        return []
    for file in _SETTINGS if root else ():
        if (entries := _entries(read_file(f"{root}/{file}", MEMORY_FILE_BYTES) or b"")) is not None:
            split = [entry.split() for entry in entries if isinstance(entry, str)]
            return [[program_name(words[0]), *words[1:]] for words in split if words]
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


def wrapped_command(words: list[str], wrappers: list[list[str]]) -> list[str]:
    """The command that one of the wrappers runs in `words`; none if they start with no wrapper."""
    for wrapper in sorted(wrappers, key=len, reverse=True):
        if all(wanted in (word, ANY_WORD) for wanted, word in zip(wrapper, words, strict=False)):
            rest = words[len(wrapper) :]
            if rest and rest[0][:1] == "-" and "--" in rest:
                return rest[rest.index("--") + 1 :]
            while rest and (rest[0][:1] == "-" or is_assignment(rest[0])):
                rest = rest[1:]
            return rest
    return []
