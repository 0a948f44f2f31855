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
    scores = [_narrowness(glob) for glob in trigger.get("paths", ()) if covers([glob], path)]
    return max([_PHRASE if "keywords" in trigger else _ANY_EVENT, *scores])


def _narrowness(glob: str) -> int:
    """Judged by the glob's text alone, so the order is the same in every checkout.

    From narrow to broad: `**/models.py`, `db/*.sql`, `src/api/**`, `src/**/*.py`, `src/**`.
    """
    if not _is_wild(glob):
        return _PRECISE
    *folders, name = glob.split("/")
    score = 2 * len([folder for folder in folders if folder.strip("*")])
    if not _is_wild(name):
        score += 6
    elif name.rpartition(".")[0].strip("*") or ("." not in name and name.strip("*")):
        score += 3  # More than an extension, as in `test_*.py`.
    elif name.strip("*."):
        score += 1
    return score if "**" in glob.split("/") else score + 2


def _is_wild(text: str) -> bool:
    return "*" in text or "?" in text
