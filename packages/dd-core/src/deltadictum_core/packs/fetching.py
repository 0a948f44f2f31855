"""Getting the memory files of another repository at one commit.

An address may have come with a clone. So nothing is checked out, no hook or program that the
address names is run, and git may not ask anything.
"""

import io
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from attrs import frozen

from deltadictum_core import limits
from deltadictum_core.errors import DDError
from deltadictum_core.machine.places import MEMORIES
from deltadictum_core.model.problems import shown
from deltadictum_core.state import local

_SECONDS = 300
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "gc.auto=0",
    "maintenance.auto=false",
    "protocol.allow=never",
    "protocol.ext.allow=never",
    *(f"protocol.{name}.allow=always" for name in ("https", "http", "ssh", "git", "file")),
)
_NO_QUESTIONS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_NO_LAZY_FETCH": "1",
    "LANGUAGE": "en",  # What git says decides what is tried next.
}
# Inside one of git's own hooks, these would lead it to the project's repository.
_OF_THE_CALLER = ("DIR", "WORK_TREE", "INDEX_FILE", "COMMON_DIR", "OBJECT_DIRECTORY", "NAMESPACE")
# Names that every system can store, and that cannot lead out of a folder.
_PORTABLE = re.compile(r'[^\x00-\x1f<>:"/\\|?*]+')
_COMMIT = re.compile(r"[0-9a-f]{4,64}")


@frozen
class Fetched:
    """`refused` says, by name, why a file was not taken."""

    commit: str
    files: dict[str, bytes]
    refused: dict[str, str]


def is_folder_address(url: str) -> bool:
    """As git tells: `host:path` and `scheme://` have a colon before any slash."""
    return ":" not in re.split(r"[/\\]", url)[0] or bool(re.match(r"[A-Za-z]:[/\\]", url))


def without_credentials(url: str) -> str:
    """The address as it may be committed and shown."""
    if not url.lower().startswith(("http://", "https://")):
        return url
    try:
        parts = urlsplit(url)
    except ValueError:
        raise DDError("That is no address: correct the name of its host.") from None
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def fetch_memories(root: Path, url: str, ref: str, scratch: Path) -> Fetched:
    """An empty `ref` is the default branch. A relative `url` starts at `root`."""
    if not url or url.startswith("-") or not url.isprintable():
        raise DDError(f"{shown(url)} is no address: give one that `git clone` takes.")
    if ref and (ref[0] in "-+^" or re.search(r"[\x00-\x20:*]", ref)):
        raise DDError(f"{shown(ref)} is no branch, tag or commit: correct it.")
    address = os.path.normpath(root / os.path.expanduser(url)) if is_folder_address(url) else url
    try:
        commit = _fetch(scratch, address, ref)
    except DDError as error:
        what = f"`{ref}` of " if ref else ""
        why = str(error).replace(url, without_credentials(url))
        advice = _advice(why, url, ref)
        raise DDError(f"Cannot fetch {what}{without_credentials(url)}: {why} {advice}") from None
    return _read_tree(scratch, commit)


def _advice(why: str, url: str, ref: str) -> str:
    if any(words in why for words in ("remote ref", "refspec", "no such commit")):
        if ref:
            return "Give `--ref` one of its branches, tags or commits."
        return "It has no default branch: commit there, or name a branch with `--ref`."
    if is_folder_address(url):
        return "Name the top folder of a git repository."
    return "Check that `git ls-remote` lists it without asking anything."


def _fetch(scratch: Path, address: str, ref: str, hashes: str = "sha1") -> str:
    _git(scratch, "init", "--quiet", "--bare", "--template=", f"--object-format={hashes}")
    fetch = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules")
    wanted = "FETCH_HEAD"
    try:
        _git(scratch, *fetch, "--depth=1", "--", address, ref or "HEAD")
    except DDError as error:
        if "mismatched algorithms" in str(error) and hashes == "sha1":
            local.remove(str(scratch))
            scratch.mkdir()
            return _fetch(scratch, address, ref, "sha256")
        # A commit may not be asked for by its name, and a plain file server cannot cut history.
        if _COMMIT.fullmatch(ref):
            _git(scratch, *fetch, "--", address, "+refs/heads/*:refs/a/*", "+refs/tags/*:refs/b/*")
            wanted = ref
        elif "shallow" in str(error):
            _git(scratch, *fetch, "--", address, ref or "HEAD")
        else:
            raise
    named = _git(scratch, "cat-file", "--batch-check=%(objectname)", input=f"{wanted}^{{commit}}")
    if not _COMMIT.fullmatch(commit := named.decode().strip()):
        raise DDError("it has no such commit.")
    return commit


def _read_tree(scratch: Path, commit: str) -> Fetched:
    listing = _git(scratch, "ls-tree", "-z", "--long", commit, "--", f"{MEMORIES}/")
    blobs, refused, taken = {}, {}, set()
    for row in filter(None, listing.decode("utf-8", "replace").split("\0")):
        details, _, path = row.partition("\t")
        (mode, _, blob, size), name = details.split(), path.removeprefix(f"{MEMORIES}/")
        if not name.lower().endswith((".toml", ".json")):
            continue
        if not mode.startswith("100"):
            refused[name] = "is not a regular file"
        elif not _PORTABLE.fullmatch(name) or name.casefold() in taken:
            refused[name] = "has a name that not every system can store"
        elif int(size) > limits.MEMORY_FILE_BYTES:
            refused[name] = f"is larger than {limits.MEMORY_FILE_BYTES // 1024} KB"
        else:
            blobs[name] = blob
            taken.add(name.casefold())
    if len(blobs) > limits.MEMORIES:
        raise DDError(f"It has {len(blobs):,} memories, and the limit is {limits.MEMORIES:,}.")
    output = _git(scratch, "cat-file", "--batch", input="\n".join(blobs.values()))
    return Fetched(commit, dict(zip(blobs, _contents(output), strict=True)), refused)


def _contents(batch: bytes) -> Iterator[bytes]:
    stream = io.BytesIO(batch)
    while header := stream.readline():
        yield stream.read(int(header.split()[-1]) + 1)[:-1]


def _git(scratch: Path, *args: str, input: str = "") -> bytes:
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    dropped = {f"GIT_{name}" for name in (*_OF_THE_CALLER, "ALLOW_PROTOCOL")}
    try:
        done = subprocess.run(
            ["git", *settings, f"--git-dir={scratch}", *args],
            cwd=scratch,
            env={name: os.environ[name] for name in os.environ.keys() - dropped} | _NO_QUESTIONS,
            input=f"{input}\n".encode() if input else b"",
            capture_output=True,
            timeout=_SECONDS,
            start_new_session=True,  # With no terminal, ssh cannot ask either.
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise DDError(f"git did not finish in {_SECONDS // 60} minutes.") from None
    if done.returncode:
        lines = [line for line in done.stderr.decode("utf-8", "replace").splitlines() if line]
        said = next((line for line in lines if not line.lower().startswith(("warn", "hint"))), "")
        why = said.removeprefix("fatal: ").rstrip(". ") or f"git exited {done.returncode}"
        raise DDError(f"{why}.")
    return done.stdout
