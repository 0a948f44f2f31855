"""Telling the commits that a turn made from those that a pull, checkout or rebase brought in.

Only the reflog knows: a commit fetched a second ago looks like one made a second ago.
"""

from deltadictum_core.api.git import git_names, git_text
from deltadictum_core.api.system import os, read_file
from deltadictum_hooks.turn.git_folder import git_folder

# How the reflog says that a commit was created here, after the command's name where it has one.
_CREATED = ("commit", "cherry-pick", "revert", "am")
_REPLAYED = ("(pick)", "(continue)", "(reword)", "(edit)", "(squash)", "(fixup)", "(merge)")
_MOST_BYTES = 64 * 1024 * 1024
_MOST_VISITS = 5  # Each costs a git process when there are findings.


def _reflog_path(root: str) -> str:
    return f"{git_folder(root)}/logs/HEAD"


def reflog_length(root: str) -> int:
    try:
        return os.stat(_reflog_path(root)).st_size
    except OSError:
        return 0


def _moves_since(root: str, head: str, length: int) -> list[tuple[str, str]]:
    """Each commit that HEAD moved to since the turn began, and git's words for the move."""
    log = read_file(_reflog_path(root), _MOST_BYTES) or b""
    lines = log[length:].decode("utf-8", "replace").splitlines()
    if lines and (not head or lines[0].startswith(head)):
        return [(line.split(" ")[1], line.partition("\t")[2]) for line in lines if " " in line]
    moves = []  # The file was pruned meanwhile, or this repository keeps its reflog elsewhere.
    for line in git_text(root, "reflog", "-500", "--format=%H %gs").splitlines():
        commit, _, words = line.partition(" ")
        if commit == head:
            break
        moves.append((commit, words))
    return moves[::-1]


def _created_here(words: str) -> bool:
    action, _, detail = words.partition(": ")
    if detail.startswith(("fast-forward", "Fast-forward")):
        return False
    merged = detail.startswith("Merge made by")
    return action.partition(" ")[0] in _CREATED or action.endswith(_REPLAYED) or merged


def _made(moves: list[tuple[str, str]]) -> set[str]:
    """A rebase also replays older commits, which hold nothing of the turn's until one does."""
    made, subjects, building = set(), set(), False
    for commit, words in moves:
        action, _, subject = words.partition(": ")
        older = action.endswith("(pick)") and subject not in subjects and not building
        building = _created_here(words) and not older
        if building:
            made.add(commit)
            subjects.add(subject)
    return made


def own_work(root: str, start: str, reflog: int, head: str) -> tuple[list[str], list[str]]:
    """The paths that the turn's own commits changed, and the commits whose content is not its own.

    Those are the ones that it builds on, and the last that it visited, which it may have amended.
    """
    if head == start:
        return [], [head] if head else []
    moves = _moves_since(root, start, reflog)
    made = _made(moves)
    visited = [commit for commit, _ in moves if commit not in made][-_MOST_VISITS:]
    if head not in made:
        return [], [head, *visited] if head else []
    listed = git_text(root, "rev-list", "--no-walk", "--parents", "--ignore-missing", *made, "--")
    parents = {commit: rest for commit, *rest in map(str.split, listed.splitlines())}
    own, bases, waiting = set(), [], [head]
    while waiting:
        commit = waiting.pop()
        if commit in parents and commit not in own:
            own.add(commit)
            waiting += reversed(parents[commit])
        elif commit not in parents and commit not in bases:
            bases.append(commit)
    # A merge's combined diff names only the files that differ from all of its parents.
    options = ("-z", "-c", "--name-only", "--no-renames", "--relative", "--no-show-signature")
    names = git_names(root, "log", "--no-walk", "--root", "--format=", *options, *own, "--")
    return [name.strip("\n") for name in names], bases + visited
