"""The changes that people ask about: the work tree's, the index's and a branch's."""

from deltadictum_core.checks.changes import ChangeSet, read_judged
from deltadictum_core.checks.versions import Version
from deltadictum_core.errors import DDError
from deltadictum_core.machine import git

_DEEPEN = "run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`"


class WorkTreeChanges(ChangeSet):
    """Files on disk against `commits`: where the change began, then what it is merging in.

    An editor can subclass this and answer `current` from its buffers.
    """

    def __init__(
        self, root: str, paths: list[str], commits: list[str], *, whole_branch: bool = False
    ) -> None:
        super().__init__(paths)
        self.root, self.commits, self._whole_branch = root, commits, whole_branch

    def current(self, path: str) -> bytes | None:
        return read_judged(self.root, path)

    def earlier(self, paths: list[str]) -> dict[str, list[Version]]:
        trees = [git.read_blobs(self.root, commit, paths) for commit in self.commits]
        return {path: [Version(blobs.get(path)) for blobs in trees] for path in paths}

    def changed_before(self) -> list[str]:
        return [] if self._whole_branch else git.changed_on_branch(self.root)


class IndexChanges(WorkTreeChanges):
    """What a commit would hold, whatever is on disk."""

    def prepare(self, paths: list[str]) -> None:
        self._staged = git.read_blobs(self.root, "", paths)

    def current(self, path: str) -> bytes | None:
        return self._staged.pop(path, None)


def work_tree_changes(root: str, base: str | None = None) -> WorkTreeChanges:
    """The work tree, untracked files included, against HEAD or its merge base with `base`."""
    if (status := git.work_tree_status(root)) is None:
        raise _unreadable(root)
    head, paths = status
    commits = _baselines(root, head, base)
    if base is not None:
        paths = sorted({*paths, *git.changed_between(root, commits[0], head, "--")})
    return WorkTreeChanges(root, paths, commits, whole_branch=base is not None)


def staged_changes(root: str, base: str | None = None) -> IndexChanges:
    """The index against HEAD or its merge base with `base`. GIT_INDEX_FILE names the index."""
    if git.run_git(root, "ls-files", "--", ".dd/config.json") is None:
        raise _unreadable(root)
    commits = _baselines(root, git.commit_named(root, "HEAD"), base)
    paths = git.changed_between(root, "--cached", *commits[: base is not None], "--")
    return IndexChanges(root, paths, commits, whole_branch=base is not None)


def _unreadable(root: str) -> DDError:
    if git.top_level(root) is None:
        return DDError("There is no git repository here to compare with: use `--all`.")
    return DDError("Git is missing or cannot read this repository: `git status` says why.")


def _baselines(root: str, head: str, base: str | None) -> list[str]:
    if base is not None:
        return [_merge_base(root, head, base)]
    return [commit for commit in (head, git.commit_named(root, "MERGE_HEAD")) if commit]


def _merge_base(root: str, head: str, base: str) -> str:
    if not head:
        raise DDError("This branch has no commit yet: leave out `--base`.")
    commit = git.commit_named(root, base)
    if found := commit and git.git_text(root, "merge-base", head, commit):
        return found
    if git.git_text(root, "rev-parse", "--is-shallow-repository") == "true":
        lacks = "the commit at which this branch left" if commit else "the revision"
        raise DDError(f"This shallow clone lacks {lacks} `{base}`: {_DEEPEN}.")
    if commit:
        raise DDError(f"`{base}` shares no history with HEAD: name the branch that this one left.")
    remote = git.commit_named(root, f"origin/{base}")
    fix = f"did you mean `origin/{base}`?" if remote else "correct the name, or fetch it."
    raise DDError(f"Git knows no revision `{base}`: {fix}")
