"""The order of a delivery: the most specific first, so that what does not fit matters least."""

from deltadictum_core.matching.globs import covers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PRECISE_FIELDS = ("output", "tools", "commands", "symbols")
_PRECISE, _PHRASE, _ANY_EVENT = 2_000_000, 1_000_000, -1


def specificity(trigger: "dict[str, Any]", path: str) -> int:
    """How specific the match of a compiled trigger is, at an event with this path."""
    if any(field in trigger for field in _PRECISE_FIELDS):
        return _PRECISE
    scores = [_narrowness(glob, path) for glob in trigger.get("paths", ()) if covers([glob], path)]
    return max([_PHRASE if "keywords" in trigger else _ANY_EVENT, *scores])


def _narrowness(glob: str, path: str) -> int:
    """Judged without listing the project's files, so the order is the same in every checkout.

    From narrow to broad: `**/models.py`, `db/*.sql`, `src/api/**`, `src/**/*.py`, `src/**`.
    Of two globs that spell out as much, the one that names a folder nearer the file is narrower.
    """
    if not _is_wild(glob):
        return _PRECISE
    *folders, name = glob.split("/")
    spelt = 2 * len([folder for folder in folders if folder.strip("*")])
    if not _is_wild(name):
        spelt += 6
    elif (name.rpartition(".")[0] or name).strip("*"):
        spelt += 3  # More than an extension, as in `test_*.py`.
    if "**" not in (*folders, name):
        spelt += 3
    depths = [depth for depth, folder in enumerate(path.split("/")[:-1], 1) if folder in folders]
    return 1000 * spelt + 2 * max(depths, default=0) + (1 if name.strip("*") else 0)


def _is_wild(text: str) -> bool:
    return "*" in text or "?" in text
