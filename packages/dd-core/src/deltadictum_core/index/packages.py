"""The packages that a hook has come across, which tell the compiler to look for packages again.

Each line of `.dd/local/packages` has the stamp of a package's memories, and its folder. The
file's own stamp is part of the index's, so a new line makes the index stale.
"""

from deltadictum_core.index.freshness import MET_PACKAGES, index_root
from deltadictum_core.machine.paths import read_file
from deltadictum_core.machine.places import MEMORIES
from deltadictum_core.machine.system import encode, stamp
from deltadictum_core.state.local import ensure_folder, ensure_private_root, replace_file

_MOST_BYTES = 256 * 1024


def met_packages(root: str) -> dict[str, str]:
    """The stamp that each folder's memories had."""
    data = read_file(f"{index_root(root)}/.dd/local/{MET_PACKAGES}", _MOST_BYTES) or b""
    lines = [line.partition(" ") for line in data.decode("utf-8", "replace").split("\n") if line]
    return {folder: stamped for stamped, _, folder in lines}


def meet_packages(root: str, folders: list[str]) -> None:
    known = met_packages(root)
    now = known | {folder: stamp(f"{root}/{folder}/{MEMORIES}") for folder in folders}
    if now == known:
        return
    text = "".join([f"{stamped} {folder}\n" for folder, stamped in now.items()])
    try:
        if index_root(root) != root:
            ensure_private_root(root)
        replace_file(f"{ensure_folder(index_root(root))}/{MET_PACKAGES}", encode(text))
    except OSError:
        pass  # A project that cannot be written to gains no package either.
