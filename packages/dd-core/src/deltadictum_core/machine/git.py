"""Questions put to git. None of them takes a lock or changes the repository.

Paths are relative to the project's root, which may lie below git's top level.
Where git fails the answer is empty, except inside `failures_raise`.
"""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from deltadictum_core.errors import DDError
from deltadictum_core.machine.paths import absolute, is_dd_file, relative
from deltadictum_core.machine.paths import top_level as top_level
from deltadictum_core.machine.system import WINDOWS, file_type

Folder = str | os.PathLike[str]

_SECONDS = 60
# A clone can hold a bare repository, whose configuration would name programs for git to run.
_SAFELY = ("--no-optional-locks", "-c", "safe.bareRepository=explicit")
_NEVER_SOURCE = {".git", ".dd", ".venv", "node_modules", "__pycache__"}
_MAIN_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
# These exit 1 to say that there is no such revision, setting or match.
_ANSWER_NO = ("rev-parse", "merge-base", "symbolic-ref", "config", "check-ignore", "grep")
_COMPLAINTS = ("error:", "fatal:")
_HEAD_IF_ANY = ("--ignore-missing", "HEAD", "--")
_raises = ContextVar("raises", default=False)

if WINDOWS:  # It would otherwise prefer a git.exe that came with the clone.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"


@contextmanager
def failures_raise() -> Iterator[None]:
    """For a gate, which may not take a failure for an empty answer. No git at all is no failure."""
    token = _raises.set(True)
    try:
        yield
    finally:
        _raises.reset(token)


def run_git(folder: Folder, *args: str, input: bytes = b"") -> bytes | None:
    """Git's output; None when it answers no, fails or is not installed."""
    try:
        done = subprocess.run(
            ["git", *_SAFELY, "-C", os.fspath(folder), *args],
            input=input,
            env=_environment(os.fspath(folder)),
            capture_output=True,
            timeout=_SECONDS,
            check=False,
        )
    except FileNotFoundError:
        return None
    except (OSError, subprocess.TimeoutExpired) as error:
        why = str(error)
    else:
        if not done.returncode:
            return done.stdout
        why = _decode(done.stderr).strip().rpartition("\n")[2]
        if done.returncode == 1 and args[0] in _ANSWER_NO and not why.startswith(_COMPLAINTS):
            return None
        why = why or f"exit status {done.returncode}"
    if _raises.get() and top_level(os.fspath(folder).replace(os.sep, "/")):
        name = next(word for word in args if not word.startswith("-"))
        raise DDError(
            f"Git cannot read this repository, so nothing was judged. `git {name}`: {why}"
        )
    return None


def _environment(folder: str) -> dict[str, str] | None:
    """A git hook in a worktree gets GIT_DIR, with which git would take `folder` for the top."""
    if "GIT_DIR" not in os.environ or not top_level(folder.replace(os.sep, "/")):
        return None
    return {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_WORK_TREE")}


def git_text(folder: Folder, *args: str) -> str:
    """Git's output without its last line break; empty when it fails."""
    return _decode(run_git(folder, *args)).removesuffix("\n")


def git_names(folder: Folder, *args: str) -> list[str]:
    """The entries of output that was asked for with `-z`."""
    return [name for name in _decode(run_git(folder, *args)).split("\0") if name]


def _decode(output: bytes | None) -> str:
    return (output or b"").decode("utf-8", "surrogateescape")


def project_files(root: Folder) -> list[str]:
    """The files that git tracks or would add, without `.dd/`; without git, those on disk."""
    listed = git_names(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    if not listed:
        return _files_on_disk(os.fspath(root))
    deleted = set(git_names(root, "ls-files", "-z", "--deleted"))
    return sorted(name for name in set(listed) - deleted if not is_dd_file(name))


def _files_on_disk(root: str) -> list[str]:
    found = []
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in _NEVER_SOURCE]
        found += [os.path.relpath(os.path.join(folder, name), root) for name in names]
    return sorted(name.replace(os.sep, "/") for name in found)


def differing_files(folder: str, revision: str, pathspecs: list[str]) -> list[str]:
    """The absolute paths of tracked files that differ from `revision`, or else from the index."""
    question = ("ls-files", "-z", "--modified", "--full-name")
    against = ("diff-index", "-z", "--name-only", "--end-of-options", revision)
    names = git_names(folder, *(against if revision else question), "--", *pathspecs)
    top = top_level(folder)
    return [f"{top}/{name}" for name in names]


def recent_commits(root: Folder, count: int = 200) -> list[list[str]]:
    """The files that each recent commit changed, newest first."""
    options = ("-z", "--no-merges", "--no-renames", "--name-only", "--relative", "--format=%x01")
    log = git_text(root, "log", f"-{count}", "--no-show-signature", *options, *_HEAD_IF_ANY)
    commits = [[name.lstrip("\n") for name in entry.split("\0")] for entry in log.split("\1")]
    changed = [[n for n in names if n and not is_dd_file(n)] for names in commits]
    return [names for names in changed if names]


def recent_additions(root: Folder, count: int = 200) -> list[tuple[list[str], list[str]]]:
    """For each recent commit, the files that it added and all that it changed."""
    options = ("-z", "--no-merges", "-M", "--name-status", "--relative", "--format=%x01")
    log = git_text(root, "log", f"-{count}", "--no-show-signature", *options, *_HEAD_IF_ANY)
    commits: list[tuple[list[str], list[str]]] = []
    for entry in log.split("\1")[1:]:
        commits.append(([], []))
        fields = iter(entry.lstrip("\0\n").split("\0"))
        for status in filter(None, fields):
            names = [next(fields, "") for _ in range(2 if status[0] == "R" else 1)]
            commits[-1][0].extend(names if status == "A" else ())
            commits[-1][1].extend(names)
    return commits


def work_tree_status(root: str) -> tuple[str, list[str]] | None:
    """HEAD (empty before the first commit) and each path that differs from it; None without git."""
    top = top_level(root)
    options = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "-uall")
    output = top and run_git(root, "status", *options, "--ignore-submodules=all", "--", ".")
    if not top or not isinstance(output, bytes):
        return None
    fields_before_path = {"1": 8, "u": 10, "?": 1}
    head, paths = "", {}
    for entry in _decode(output).split("\0"):
        if entry.startswith("# branch.oid ") and not entry.endswith("(initial)"):
            head = entry.split()[2]
        elif entry[:1] in fields_before_path:
            name = entry.split(" ", fields_before_path[entry[0]])[-1]
            paths[relative(absolute(name, top), root)] = True
    return head, [path for path in paths if path]


def commit_named(root: Folder, name: str) -> str:
    """The commit that a branch, tag or other revision names; empty if there is none."""
    return git_text(root, "rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}")


def commits_named(root: Folder, names: list[str]) -> dict[str, str]:
    """`commit_named` for many names at once, leaving out those that name no commit."""
    asked = "".join(f"{name}^{{commit}}\n" for name in names).encode("utf-8", "surrogateescape")
    lines = _decode(run_git(root, "cat-file", "--batch-check=%(objectname)", input=asked))
    answers = zip(names, lines.split("\n"), strict=False)
    return {name: commit for name, commit in answers if commit.isalnum()}


def outside_sparse_checkout(root: Folder, *paths: str) -> list[str]:
    """The files at or below `paths` that git tracks, but that a sparse checkout leaves off disk."""
    if git_text(root, "config", "--type=bool", "core.sparseCheckout") != "true":
        return []
    tagged = git_names(root, "--literal-pathspecs", "ls-files", "-z", "-t", "--", *paths)
    return [n[2:] for n in tagged if n[0] == "S" and not file_type(f"{os.fspath(root)}/{n[2:]}")]


def changed_between(root: Folder, *revisions: str) -> list[str]:
    """The paths that `git diff` names, a renamed file under both its names."""
    return git_names(root, "diff", "-z", "--name-only", "--no-renames", "--relative", *revisions)


def changed_on_branch(root: Folder) -> list[str]:
    """What this branch's commits changed since it left the main one, or its own upstream."""
    named = commits_named(root, ["HEAD", *_MAIN_BRANCHES])
    head = named.pop("HEAD", "")
    tips = set(named.values()) if head else set()
    bases = {git_text(root, "merge-base", head, tip) for tip in tips} - {""}
    # A local main that is the branch itself says nothing about where the branch began.
    bases = bases - {head} if _on_main_branch(root) else bases
    base = git_text(root, "rev-list", "-1", "--topo-order", *sorted(bases), "--") if bases else ""
    return changed_between(root, base, head, "--") if base else []


def _on_main_branch(root: Folder) -> bool:
    return git_text(root, "symbolic-ref", "-q", "--short", "HEAD") in _MAIN_BRANCHES


def read_blobs(root: Folder, revision: str, paths: list[str]) -> dict[str, bytes]:
    """The content of those `paths` that `revision` has. An empty revision means the index."""
    return read_trees(root, [revision], paths)[0]


def read_trees(root: Folder, revisions: list[str], paths: list[str]) -> list[dict[str, bytes]]:
    """`read_blobs` of each revision, in one process."""
    trees: list[dict[str, bytes]] = [{} for _ in revisions]
    batch = []
    for revision, blobs in zip(revisions, trees, strict=True):
        for path in paths:
            name = f"{revision}:./{path}"
            if "\n" not in path:  # A name with a line break cannot be asked for in a batch.
                batch.append((name, path, blobs))
            elif run_git(root, "rev-parse", "-q", "--verify", name):
                blobs[path] = run_git(root, "cat-file", "blob", name) or b""
    asked = "".join(f"{name}\n" for name, _, _ in batch).encode("utf-8", "surrogateescape")
    output, start = run_git(root, "cat-file", "--batch", input=asked) if batch else None, 0
    if output is None:
        return trees
    for _, path, blobs in batch:
        end = output.index(b"\n", start)
        header, start = output[start:end].split(b" "), end + 1
        if header[-1].isdigit():
            size = int(header[-1])
            if header[-2] == b"blob":
                blobs[path] = output[start : start + size]
            start += size + 1
    return trees


def read_checked_out(
    root: Folder, revisions: list[str], paths: list[str]
) -> list[dict[str, bytes]]:
    """`read_trees`, with the filters and encodings that a checkout applies."""
    asked = "".join(f"{path}\0" for path in paths).encode("utf-8", "surrogateescape")
    options = ("-z", "--stdin", "filter", "ident", "working-tree-encoding")
    listed = run_git(root, "check-attr", *options, input=asked) if paths and revisions else b""
    fields = _decode(listed).split("\0")
    attributes = zip(fields[::3], fields[2::3], strict=False)
    converted = {path for path, value in attributes if value not in ("unspecified", "unset")}
    trees = read_trees(root, revisions, paths)
    for revision, blobs in zip(revisions, trees, strict=True):
        for path in converted & blobs.keys():  # In a batch, git gives the size before filtering.
            blobs[path] = (
                run_git(root, "cat-file", "--filters", f"{revision}:./{path}") or blobs[path]
            )
    return trees
