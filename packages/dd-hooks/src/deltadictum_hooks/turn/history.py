"""Telling the commits made during a turn from those that a pull, checkout or rebase brought in.

Only the reflog knows: a commit fetched a second ago looks like one made a second ago.
"""

from deltadictum_core.api.git import commits_named, git_names, git_text

# How the reflog says that a commit was created here, after the command's name where it has one.
_CREATED = ("commit", "cherry-pick", "revert", "am")
_REPLAYED = ("(pick)", "(continue)", "(reword)", "(edit)", "(squash)", "(fixup)", "(merge)")
_TOP_ENTRIES, _MOST_ENTRIES = 4, 500
_MOST_VISITS, _MOST_STASHES = 5, 3


def _reflog(root: str, count: int) -> list[str]:
    """HEAD's latest moves, newest first, each as `COMMIT HEAD@{SECONDS} WORDS`."""
    options = ("--date=unix", "--no-show-signature", "--format=%H %gd %gs")
    return git_text(root, "log", "--walk-reflogs", f"-{count}", *options, "HEAD", "--").splitlines()


def reflog_top(root: str) -> list[str]:
    """The newest entries without their words, by which the turn's end finds where it began."""
    return [" ".join(line.split(" ")[:2]) for line in _reflog(root, _TOP_ENTRIES)]


def stashes(root: str) -> list[str]:
    """The newest stashes, with the third parents that hold their untracked files."""
    options = (f"-{_MOST_STASHES}", "--no-show-signature", "--format=%H %P", "--ignore-missing")
    listed = git_text(root, "log", "--walk-reflogs", *options, "refs/stash", "--").splitlines()
    return [each for stash, *parents in map(str.split, listed) for each in (stash, *parents[2:])]


class HeadHistory:
    """Where HEAD has been since the entries `top`, or without them since the second `since`.

    `made` has the second of each commit that was created here, by anyone.
    """

    def __init__(self, root: str, top: list[str] | None, since: int) -> None:
        self._root = root
        entries = [[*line.split(" ", 2), ""][:3] for line in _reflog(root, _MOST_ENTRIES)]
        self._commits = [commit for commit, _, _ in entries]
        self._keys = [f"{commit} {when}" for commit, when, _ in entries]
        seconds = [int(when.partition("{")[2].rstrip("}") or 0) for _, when, _ in entries]
        if (count := self._moves_since(top)) is None:
            count = sum(second >= since for second in seconds)
        self.began_at = entries[min(count, len(entries) - 1)][0] if entries else ""
        self.made: dict[str, int] = {}
        moves = [(entries[n][0], entries[n][2], seconds[n]) for n in reversed(range(count))]
        self._find_made(moves)
        self._visited = [commit for commit, _, _ in moves if commit not in self.made]

    def _moves_since(self, top: list[str] | None) -> int | None:
        keys = self._keys
        starts = [n for n in range(len(keys)) if top and keys[n : n + len(top)] == top]
        return starts[-1] if starts else None

    def made_between(self, before: list[str] | None, after: list[str] | None) -> set[str]:
        """The commits created between two readings of `reflog_top`."""
        oldest, newest = self._moves_since(before), self._moves_since(after)
        if oldest is None or newest is None:
            return set()
        return (self.made.keys() & self._commits[newest:oldest]) - set(self._commits[oldest:])

    def _find_made(self, moves: list[tuple[str, str, int]]) -> None:
        """A rebase also replays older commits, which hold nothing of the turn's until one does."""
        subjects, building = set(), False
        for commit, words, second in moves:
            action, _, subject = words.partition(": ")
            older = action.endswith("(pick)") and subject not in subjects and not building
            building = _created_here(words) and not older
            if building:
                self.made[commit] = second
                subjects.add(subject)

    def work_up_to(self, tip: str) -> tuple[list[str], list[str]]:
        """The paths that the turn's commits up to `tip` changed, and the commits that are older.

        Those are the ones that it builds on, and the last visited, which it may have amended.
        """
        visited = self._visited[-_MOST_VISITS:]
        if tip not in self.made:
            return [], [tip, *visited] if tip else []
        own, bases = self._chain(tip)
        # A merge's combined diff names only the files that differ from all of its parents.
        options = ("-z", "-c", "--name-only", "--no-renames", "--relative", "--no-show-signature")
        names = git_names(
            self._root, "log", "--no-walk", "--root", "--format=", *options, *own, "--"
        )
        return [name.strip("\n") for name in names], bases + visited

    def _chain(self, tip: str) -> tuple[set[str], list[str]]:
        """The turn's commits that lead to `tip`, and their other parents."""
        options = ("--no-walk", "--parents", "--ignore-missing")
        listed = git_text(self._root, "rev-list", *options, *self.made, "--")
        parents = {commit: rest for commit, *rest in map(str.split, listed.splitlines())}
        own, bases, waiting = set(), [], [tip]
        while waiting:
            commit = waiting.pop()
            if commit in parents and commit not in own:
                own.add(commit)
                waiting += reversed(parents[commit])
            elif commit not in parents and commit not in bases:
                bases.append(commit)
        return own, bases

    def branches_left(self, head: str) -> dict[str, str]:
        """The branches that got a commit during the turn and are not part of `head`, with tips."""
        if not self.made.keys() - {head}:
            return {}
        options = ("--format=%(objectname) %(refname:short)", f"--no-merged={head}")
        listed = git_text(self._root, "for-each-ref", *options, "refs/heads").splitlines()
        return {name: tip for tip, name in map(str.split, listed) if tip in self.made}


def _created_here(words: str) -> bool:
    action, _, detail = words.partition(": ")
    if detail.startswith(("fast-forward", "Fast-forward")):
        return False
    merged = detail.startswith("Merge made by")
    return action.partition(" ")[0] in _CREATED or action.endswith(_REPLAYED) or merged


def commits_in(root: str, commands: list[list[str]]) -> list[str]:
    """The commits that git commands name, and so may copy from without moving HEAD there."""
    names = []
    for verb, *words in filter(None, commands):
        for word in words[: words.index("--")] if "--" in words else words:
            name = "@{-1}" if word == "-" else word.rpartition("=")[2].partition(":")[0]
            name = name.rpartition("..")[2]
            if name and name[0] != "-" and name.isprintable() and verb not in ("commit", "add"):
                names += [name, f"{name}^"] if verb == "revert" else [name]
                names += [f"{name}^3"] if verb == "stash" else []
    commits, verbs = [*commits_named(root, names).values()], [words[:1] for words in commands]
    commits += stashes(root) if ["stash"] in verbs else []
    commits += ["FETCH_HEAD"] if ["pull"] in verbs else []
    return list(dict.fromkeys(commits))
