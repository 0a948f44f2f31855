"""Putting an export on disk, where DD changes only the files that it wrote."""

from pathlib import Path

from attrs import frozen

from deltadictum_core.errors import DDError
from deltadictum_core.export.names import is_exported
from deltadictum_core.limits import MEMORIES, MEMORY_FILE_BYTES
from deltadictum_core.machine.paths import read_file
from deltadictum_core.model.documents import decode_text
from deltadictum_core.store.disk import replace_file


@frozen
class ExportPlan:
    """The files that an export would write and remove. `foreign` files are not DD's own."""

    write: list[str]
    remove: list[str]
    foreign: list[str]


def plan_export(root: Path, files: dict[str, str], format: str, folder: str | None) -> ExportPlan:
    """Compare `files` with the disk. Other exports of this format in `folder` are removed."""
    present = {path: _text(root / path) for path in files}
    write = [path for path, text in files.items() if present[path] != text]
    foreign = [
        p for p in write if (text := present[p]) is not None and not is_exported(text, format)
    ]
    listed = sorted((root / folder).glob("*.md*")) if folder else []
    others = [path for file in listed if (path := f"{folder}/{file.name}") not in files]
    remove = [path for path in others if is_exported(_text(root / path) or "", format)]
    return ExportPlan(write, remove, foreign)


def _text(file: Path) -> str | None:
    """The file's text: None if there is no file, and empty if it is a link or is not text."""
    if not (file.is_symlink() or file.exists()):
        return None
    try:
        return decode_text(read_file(str(file), MEMORIES * MEMORY_FILE_BYTES) or b"")
    except DDError:
        return ""


def apply_plan(root: Path, files: dict[str, str], plan: ExportPlan) -> None:
    if plan.foreign:
        more = f" (and {len(plan.foreign) - 1} more)" if len(plan.foreign) > 1 else ""
        raise DDError(
            f"{plan.foreign[0]}{more} was not written by this export, so nothing was changed: "
            "move it away, or choose another place with --out."
        )
    for path in plan.write:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        replace_file(root / path, files[path].encode())
    for path in plan.remove:
        (root / path).unlink()
