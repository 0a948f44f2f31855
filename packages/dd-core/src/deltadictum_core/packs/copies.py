"""Keeping `.dd/packs/NAME/`: its `memories/`, and `pack.json` with where they came from."""

import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from attrs import asdict, evolve, frozen

from deltadictum_core import limits
from deltadictum_core.errors import DDError
from deltadictum_core.machine import system
from deltadictum_core.machine.paths import read_file
from deltadictum_core.machine.places import MEMORIES, PACKS
from deltadictum_core.model.documents import decode_text, parse_document
from deltadictum_core.model.problems import did_you_mean, shown
from deltadictum_core.packs.differences import Difference, differences
from deltadictum_core.packs.fetching import Fetched, fetch_memories, without_credentials
from deltadictum_core.sources.finding import pack_names
from deltadictum_core.state import local
from deltadictum_core.store.disk import local_folder, locked, write_new
from deltadictum_core.store.files import read_content
from deltadictum_core.store.store import Snapshot, Store

_ORIGIN = "pack.json"
_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,63}(?<!\.)", re.ASCII)


@frozen
class Origin:
    """An empty `ref` follows the default branch."""

    url: str
    ref: str = ""
    commit: str = ""


@frozen
class Update:
    """`skipped` says, by file, why it was not copied. `earlier` is None for a new pack."""

    name: str
    origin: Origin
    earlier: Origin | None
    differences: list[Difference]
    skipped: dict[str, str]


def name_for(url: str) -> str:
    last = re.split(r"[/\\:]", url.rstrip("/\\").removesuffix(".git").rstrip("/\\"))[-1]
    return re.sub(r"[^\w.-]+", "-", last, flags=re.ASCII).strip("._-")[:64]


def installed_packs(root: Path) -> list[str]:
    """The packs' names, after putting back a copy that a killed update had set aside."""
    if system.file_type(str(root / PACKS)) == system.FOLDER and any((root / PACKS).glob(".*.old")):
        with locked(root):
            for aside in (root / PACKS).glob(".*.old"):
                if not system.file_type(str(place := aside.with_name(aside.stem[1:]))):
                    aside.rename(place)
                local.remove(str(aside))
    return pack_names(root)


def require_pack(root: Path, name: str) -> None:
    if name not in (names := installed_packs(root)):
        hint = did_you_mean(name, names) or "; see `deltadictum pack list`"
        raise DDError(f"No pack is named {shown(name)}{hint}")


def read_origin(root: Path, name: str) -> Origin:
    file = f"{PACKS}/{name}/{_ORIGIN}"
    content = read_file(str(root / file), limits.MEMORY_FILE_BYTES) or b"{}"
    data = parse_document(decode_text(content, file), file)
    given = [data.get(key, "") for key in asdict(Origin(""))] if isinstance(data, dict) else [""]
    if not given[0] or not all(isinstance(value, str) for value in given):
        raise DDError(f"{file} does not give a `url`: restore it, or remove the pack and add it.")
    return Origin(*given)


def add_pack(root: Path, name: str, origin: Origin) -> Update:
    if not _NAME.fullmatch(name):
        raise DDError(
            f"{shown(name)} cannot name a pack: give `--name` letters, digits, `-`, `_` or `.`."
        )
    if name.lower() in map(str.lower, installed_packs(root)):
        raise DDError(
            f"There is a pack {name} already: run `deltadictum pack update {name}`, "
            "or give this one another `--name`."
        )
    return _copy(root, name, origin, None, dry_run=False)


def update_pack(root: Path, name: str, ref: str | None, *, dry_run: bool) -> Update:
    """A `ref` takes the place of the recorded one."""
    earlier = read_origin(root, name)
    wanted = earlier if ref is None else evolve(earlier, ref=ref)
    return _copy(root, name, wanted, earlier, dry_run=dry_run)


def remove_pack(root: Path, name: str) -> None:
    with locked(root):
        # Renamed first, so that a failure leaves no half of a pack in force.
        gone = root / PACKS / f".{name}.new"
        local.remove(str(gone))
        (root / PACKS / name).rename(gone)
        local.remove(str(gone))
        if not any((root / PACKS).iterdir()):
            (root / PACKS).rmdir()


def _copy(
    root: Path, name: str, origin: Origin, earlier: Origin | None, *, dry_run: bool
) -> Update:
    if system.file_type(str(root / PACKS)) not in (0, system.FOLDER):
        raise DDError(f"{PACKS} is a symbolic link or a file: make it a real folder.")
    place, url = root / PACKS / name, without_credentials(origin.url)
    old = Store(place).load() if earlier else Snapshot(())
    with _scratch(root) as scratch:
        (scratch / "git").mkdir()
        fetched = fetch_memories(root, origin.url, origin.ref, scratch / "git")
        new, skipped = _read(fetched, scratch)
        files = {entry.name: fetched.files[entry.name] for entry in new.live}
    # A file that cannot be read here, as one of a newer format, does not end the rule in it.
    kept = [entry for entry in old.live if entry.name in skipped]
    files |= {entry.name: read_content(place, entry.name) for entry in kept}
    skipped |= {entry.name: f"{skipped[entry.name]} (the old copy stays)" for entry in kept}
    if not files:
        unread = "".join(f" {file} {why}." for file, why in list(skipped.items())[:1])
        raise DDError(
            f"{url} has no live memory in {MEMORIES}/ at {fetched.commit[:10]}, "
            f"so nothing was changed.{unread}"
        )
    origin = Origin(url, origin.ref, fetched.commit)
    if not dry_run:
        _replace(root, place, origin, files)
    return Update(name, origin, earlier, differences(old.live, [*new.live, *kept]), skipped)


@contextmanager
def _scratch(root: Path) -> Iterator[Path]:
    folder = local_folder(root, "fetching")
    with tempfile.TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as scratch:
        yield Path(scratch)


def _read(fetched: Fetched, scratch: Path) -> tuple[Snapshot, dict[str, str]]:
    """The fetched files as a store reads them, and why some were skipped."""
    (scratch / MEMORIES).mkdir(parents=True)
    for name, content in fetched.files.items():
        (scratch / MEMORIES / name).write_bytes(content)
    snapshot = Store(scratch).load()
    read = {entry.path for entry in snapshot.entries}
    bad = [it for it in snapshot.problems if it.severity == "error" and it.file not in read]
    reasons = {it.file.rpartition("/")[2]: f"{it.field} {it.message}".strip() for it in bad[::-1]}
    return snapshot, fetched.refused | reasons


def _replace(root: Path, place: Path, origin: Origin, files: dict[str, bytes]) -> None:
    """The new copy is written whole beside the old one, and two renames then swap them."""
    new, aside = (place.with_name(f".{place.name}.{ending}") for ending in ("new", "old"))
    record = {key: value for key, value in asdict(origin).items() if value}
    with locked(root):
        try:
            local.remove(str(new))
            (new / "memories").mkdir(parents=True)
            for name, content in files.items():
                write_new(new / "memories" / name, content)
            write_new(new / _ORIGIN, f"{json.dumps(record, indent=2)}\n".encode())
            if system.file_type(str(place)):
                place.rename(aside)
            new.rename(place)
        finally:
            if aside.exists() and not place.exists():
                aside.rename(place)
            local.remove(str(new))
        local.remove(str(aside))
