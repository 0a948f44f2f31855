"""One agent's session in one project, and the files it leaves.

`.dd/local/sessions/<session>/activity.jsonl` has a row for each thing that DD told an agent.
Every row has `at` (seconds since 1970), `type`, `id`, `topic`, `agent` and `tokens`. A `delivery`
or `hold` adds `event` (its kind), `clause` (from 0) and `fields`. A `finding` adds `repeated`:
whether the agent had already heard from that check about that file. No row holds a path, a
command or a prompt, so none needs redacting.
"""

import time

from deltadictum_core.limits import FOOTPRINT_BYTES
from deltadictum_core.machine.system import FOLDER, encode, file_type, os, sha256
from deltadictum_core.state import local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SESSIONS, ACTIVITY = "sessions", "activity.jsonl"
# The session in whose name `doctor` calls the hook. It is neither recorded nor counted.
PROBE_SESSION = "dd-doctor"


def file_name(text: str) -> str:
    """An id from a payload, made safe to name a file."""
    plain = text.isascii() and text.replace("-", "").replace("_", "").isalnum()
    return text if plain and len(text) <= 100 else sha256(encode(text))[:32]


class Session:
    """A session. `agent` is empty for the main agent, and names a subagent otherwise.

    `state_root` is the root that holds its files, which differs while `.dd/` is read-only.
    """

    __slots__ = ("_folder", "agent", "harness", "id", "root", "state_root")

    def __init__(
        self, root: str, id: str, agent: str = "", harness: str = "", state_root: str = ""
    ) -> None:
        self.root = root
        self.state_root = state_root or root
        self.id = file_name(id)
        self.agent = agent and file_name(agent)
        self.harness = harness
        self._folder = ""

    def in_package(self, folder: str) -> "Session":
        """The same session, as the store of one of its project's packages sees it."""
        root = f"{self.root}/{folder}" if folder else self.root
        return Session(root, self.id, self.agent, self.harness, self.state_root)

    def folder(self) -> str:
        self._folder = self._folder or local.ensure_folder(self.state_root, f"{SESSIONS}/{self.id}")
        return self._folder

    def existing_folder(self) -> str | None:
        return self._folder or local.existing_folder(self.state_root, f"{SESSIONS}/{self.id}")

    def record(self, rows: "list[dict[str, Any]]") -> None:
        common = {"at": int(time.time()), "agent": self.agent}
        stamped = [common | row for row in rows]
        local.append_rows(f"{self.folder()}/{ACTIVITY}", stamped, FOOTPRINT_BYTES)


def sessions_in(root: str) -> list[Session]:
    """The sessions that have a folder here, without links and without `doctor`'s own."""
    return [
        Session(root, name)
        for name, path in _entries(root).items()
        if file_name(name) == name != PROBE_SESSION and file_type(path) == FOLDER
    ]


def committed_sessions(root: str) -> set[str]:
    """The sessions that git tracks. They happened elsewhere, and deleting one dirties the tree."""
    from deltadictum_core.machine.git import git_names

    names = git_names(root, "ls-files", "-z", "--", f":(icase).dd/local/{SESSIONS}")
    return {parts[3] for name in names if len(parts := name.split("/")) > 3}


def prune_sessions(root: str, days: int) -> int:
    """Delete the sessions that have been quiet for `days`, and whatever is not a session."""
    oldest = time.time() - days * 24 * 3600
    spent = {name: path for name, path in _entries(root).items() if _is_spent(path, oldest)}
    pruned = 0
    for name in spent.keys() - committed_sessions(root) if spent else ():
        try:
            local.remove(spent[name])
            pruned += 1
        except OSError:
            continue  # Another process is pruning too, or Windows keeps a file that is open.
    return pruned


def _entries(root: str) -> dict[str, str]:
    folder = local.existing_folder(root, SESSIONS)
    return {name: f"{folder}/{name}" for name in os.listdir(folder)} if folder else {}


def _is_spent(path: str, oldest: float) -> bool:
    if file_type(path) != FOLDER:
        return True
    try:
        files = [f"{path}/{name}" for name in os.listdir(path)] or [path]
        return all(os.lstat(file).st_mtime < oldest for file in files)
    except OSError:
        return False
