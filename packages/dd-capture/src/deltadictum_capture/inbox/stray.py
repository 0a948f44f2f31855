"""Proposals that an agent wrote to `.dd/inbox/` from a subfolder. They belong to the project."""

from deltadictum_capture.inbox.watch import INBOX, inbox_names
from deltadictum_core.api.events import Event
from deltadictum_core.api.system import FILE, FOLDER, ancestors, file_type, find_root, inside, os


def collect_stray_files(root: str, cwd: str, events: list[Event]) -> list[str]:
    """Move what lies in an inbox above `cwd`, or in one that `events` name, to the project's.

    A package keeps its own. Returns the folders of those packages, from the root.
    """
    packages = []
    named = [f"{root}/{it.path.partition(f'/{INBOX}')[0]}" for it in events if INBOX in it.path]
    for folder in {*named, *ancestors(cwd)}:
        inbox = f"{folder}/{INBOX}"
        is_below = folder.startswith(f"{root}/") and file_type(inbox) == FOLDER
        if is_below and find_root(folder) == root and inside(root, inbox) == inbox:
            if file_type(f"{folder}/.dd/memories") == FOLDER:
                packages.append(folder.removeprefix(f"{root}/"))
            else:
                _move_files(folder, root)
    return sorted(packages)


def _move_files(folder: str, root: str) -> None:
    if not file_type(f"{root}/{INBOX}"):
        os.mkdir(f"{root}/{INBOX}")
    names = [it for it in inbox_names(folder) if file_type(f"{folder}/{INBOX}/{it}") == FILE]
    # An empty inbox stays, since the agent is about to write there.
    if not names or file_type(f"{root}/{INBOX}") != FOLDER:
        return
    for name in names:
        free = name
        while file_type(f"{root}/{INBOX}/{free}"):
            free = f"{folder.rpartition('/')[2].lstrip('.')}-{free}"
        os.replace(f"{folder}/{INBOX}/{name}", f"{root}/{INBOX}/{free}")
    for emptied in (f"{folder}/{INBOX}", f"{folder}/.dd"):
        if not os.listdir(emptied):
            os.rmdir(emptied)
