"""The current branch, read from git's own files because a hook can afford no process."""

from deltadictum_core.machine.paths import absolute, read_file, top_level

_MOST_BYTES = 8192
_BRANCHES = "refs/heads/"


def git_folder(root: str) -> str:
    """`.git`, or where it points in a worktree or a submodule."""
    top = top_level(root) or root
    return absolute(_text(f"{top}/.git").removeprefix("gitdir:").strip() or ".git", top)


def current_branch(root: str) -> str:
    """The branch's name; empty for a detached HEAD, and outside git."""
    ref = _text(f"{git_folder(root)}/HEAD").removeprefix("ref:").strip()
    if ref == f"{_BRANCHES}.invalid":  # The repository keeps its refs in a reftable.
        from deltadictum_core.machine.git import git_text

        ref = git_text(root, "symbolic-ref", "--quiet", "HEAD")
    return ref.removeprefix(_BRANCHES) if ref.startswith(_BRANCHES) else ""


def _text(path: str) -> str:
    return (read_file(path, _MOST_BYTES) or b"").decode("utf-8", "surrogateescape")
