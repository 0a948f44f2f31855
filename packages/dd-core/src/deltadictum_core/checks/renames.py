"""Which vanished file each new one used to be. Git cannot say: it has not seen untracked files."""

from deltadictum_core.checks.versions import Version, similarity

_LEAST_SIMILARITY = 0.5
# Bounds the work for each new file, so that renaming a folder of thousands stays linear.
_MOST_CANDIDATES = 50


def pair_renames(new: dict[str, Version], gone: dict[str, list[Version]]) -> dict[str, str]:
    """New path -> old path. The likest pairs go first, so a near copy takes no file's past."""
    holders: dict[int | str, list[str]] = {}
    for path, versions in gone.items():
        for trait in {trait for version in versions for trait in _traits(path, version)}:
            holders.setdefault(trait, []).append(path)
    likest = sorted(
        (-_likeness(now, gone[old]), _name(old) != _name(path), path, old)
        for path, now in new.items()
        for old in _candidates([holders.get(trait, []) for trait in _traits(path, now)])
    )
    pairs: dict[str, str] = {}
    taken = set()
    for likeness, _, path, old in likest:
        if -likeness >= _LEAST_SIMILARITY and path not in pairs and old not in taken:
            pairs[path] = old
            taken.add(old)
    return pairs | _twins(
        {path: now for path, now in new.items() if path not in pairs},
        {path: versions for path, versions in gone.items() if path not in taken},
    )


def _twins(new: dict[str, Version], gone: dict[str, list[Version]]) -> dict[str, str]:
    """Equal files pair off in any order, however many more there are than candidates."""
    by_digest: dict[str, list[str]] = {}
    for path, versions in gone.items():
        by_digest.setdefault(versions[0].digest(), []).append(path)
    return {path: same.pop() for path, now in new.items() if (same := by_digest.get(now.digest()))}


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _traits(path: str, version: Version) -> list[int | str]:
    return [version.digest(), _name(path), *version.sketch()]


def _candidates(sharers: list[list[str]]) -> set[str]:
    """The files that share the rarest traits."""
    found: set[str] = set()
    for paths in sorted(sharers, key=len):
        if found and len(found) + len(paths) > _MOST_CANDIDATES:
            break
        found.update(paths[:_MOST_CANDIDATES])
    return found


def _likeness(now: Version, versions: list[Version]) -> float:
    """Above 1 for the very same content, which a sample of lines cannot tell from a near copy."""
    return max(2 if old.digest() == now.digest() else similarity(now, old) for old in versions)
