"""What git's own files say, read directly because a turn's hooks can afford few processes."""

from deltadictum_core.api.git import top_level
from deltadictum_core.api.system import absolute, read_file

_MOST_BYTES = 1024 * 1024


def git_folder(root: str) -> str:
    """`.git`, or where it points in a worktree or a submodule."""
    top = top_level(root) or root
    return absolute(_text(f"{top}/.git").removeprefix("gitdir:").strip() or ".git", top)


def being_merged(root: str) -> list[str]:
    """The other side of a merge or pull that has not been committed."""
    return _text(f"{git_folder(root)}/MERGE_HEAD").split()


def stashes(root: str) -> list[str]:
    """Oldest first. Worktrees share them."""
    own = git_folder(root)
    shared = absolute(_text(f"{own}/commondir").strip() or ".", own)
    lines = _text(f"{shared}/logs/refs/stash").split("\n")
    return [line.split(" ")[1] for line in lines if " " in line]


def _text(path: str) -> str:
    return (read_file(path, _MOST_BYTES) or b"").decode("utf-8", "surrogateescape")
