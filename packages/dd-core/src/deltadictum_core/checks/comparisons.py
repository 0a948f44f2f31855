"""The changes that people ask about: the work tree's, the index's and a branch's."""

from functools import cached_property

from deltadictum_core.checks.changes import ChangeSet, read_judged
from deltadictum_core.checks.versions import Version
from deltadictum_core.errors import DDError
from deltadictum_core.machine import git
from deltadictum_core.machine.system import file_type

_DEEPEN = "run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`"


class WorkTreeChanges(ChangeSet):
    """Files on disk against `commits`: where the change began, then what it is merging in.

    An editor can subclass this and answer `current` from its buffers.
    """

    def __init__(
        self, root: str, paths: list[str], commits: list[str], *, whole_branch: bool = False
    ) -> None:
        super().__init__(paths)
        self.root, self.commits, self.whole_branch = root, commits, whole_branch
        self._fetched: dict[str, bytes] = {}

    def prepare(self, paths: list[str]) -> None:
        """A sparse checkout keeps some changed files only in the index."""
        absent = {path for path in paths if not file_type(f"{self.root}/{path}")}
        sparse = absent.intersection(git.outside_sparse_checkout(self.root)) if absent else ()
        self._fetched = _read_all(self.root, "", list(sparse))

    def current(self, path: str) -> bytes | None:
        return self._fetched.pop(path) if path in self._fetched else read_judged(self.root, path)

    def earlier(self, paths: list[str]) -> dict[str, list[Version]]:
        trees = self._earlier_trees(paths)
        return {path: [Version(blobs.get(path)) for blobs in trees] for path in paths}

    def _earlier_trees(self, paths: list[str]) -> list[dict[str, bytes]]:
        return git.read_checked_out(self.root, self.commits, paths)

    def changed_before(self) -> list[str]:
        return [] if self.whole_branch else git.changed_on_branch(self.root)

    def all_files(self) -> list[str]:
        """Every file of the project, as the change leaves it."""
        return git.project_files(self.root)

    def deleted(self) -> list[str]:
        return [path for path in self.paths if not file_type(f"{self.root}/{path}")]


class StoredChanges(WorkTreeChanges):
    """What `revision` holds, whatever is on disk. An empty revision means the index."""

    revision = ""

    def prepare(self, paths: list[str]) -> None:
        self._fetched = _read_all(self.root, self.revision, [p for p in paths if p in self._files])

    def current(self, path: str) -> bytes | None:
        return self._fetched.pop(path, None)

    def _earlier_trees(self, paths: list[str]) -> list[dict[str, bytes]]:
        return git.read_trees(self.root, self.commits, paths)

    def all_files(self) -> list[str]:
        return list(self._files)

    def deleted(self) -> list[str]:
        return [path for path in self.paths if path not in self._files]

    @cached_property
    def _files(self) -> set[str]:
        """Without submodules, and without files in conflict, which have no one content."""
        listing = ("ls-tree", "-r", "-z", self.revision) if self.revision else ("ls-files", "-sz")
        entries = [entry.partition("\t") for entry in git.git_names(self.root, *listing)]
        return {
            path
            for details, _, path in entries
            if not details.startswith("160000") and (self.revision or details.endswith(" 0"))
        }


def _read_all(root: str, revision: str, paths: list[str]) -> dict[str, bytes]:
    """Git calls a blob that it cannot read missing, which would pass for a deleted file."""
    blobs = git.read_blobs(root, revision, paths)
    if lacking := [path for path in paths if path not in blobs]:
        raise DDError(f"Git cannot read the content of {lacking[0]}: `git fsck` says why.")
    return blobs


def work_tree_changes(root: str, base: str | None = None) -> WorkTreeChanges:
    """The work tree, untracked files included, against HEAD or its merge base with `base`."""
    if (status := git.work_tree_status(root)) is None:
        raise _unreadable(root)
    head, paths = status
    commits = _baselines(root, head, base)
    if base is not None:
        paths = sorted({*paths, *git.changed_between(root, commits[0], head, "--")})
    return WorkTreeChanges(root, paths, commits, whole_branch=base is not None)


def staged_changes(root: str, base: str | None = None) -> StoredChanges:
    """The index against HEAD or its merge base with `base`. GIT_INDEX_FILE names the index."""
    if git.run_git(root, "ls-files", "--", ".dd/config.json") is None:
        raise _unreadable(root)
    commits = _baselines(root, git.commit_named(root, "HEAD"), base)
    paths = git.changed_between(root, "--cached", *commits[: base is not None], "--")
    return StoredChanges(root, paths, commits, whole_branch=base is not None)


def committed_changes(root: str, base: str, tip: str) -> StoredChanges:
    """The commit `tip` against its merge base with `base`."""
    if not (commit := git.commit_named(root, tip)):
        raise DDError(f"Git knows no revision `{tip}`: correct the name, or fetch it.")
    start = _merge_base(root, commit, base)
    paths = git.changed_between(root, start, commit, "--")
    changes = StoredChanges(root, paths, [start], whole_branch=True)
    changes.revision = commit
    return changes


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
