"""Opening a project's index, and recompiling it if it is stale."""

from deltadictum_core.index import freshness
from deltadictum_core.index.freshness import AT_CALL, AT_START
from deltadictum_core.index.reader import Index
from deltadictum_core.machine.places import packages_above


def open_index(
    root: str, verify_level: int = AT_CALL, near: list[str] | None = None
) -> Index | None:
    """The project's index, recompiled first if it must be and that is quick enough.

    It must be if it lacks a package above one of the absolute paths in `near`.
    """
    index = freshness.open_compiled(root)
    known = index.header.get("packages", ()) if index else ()
    if new := [it for path in near or () for it in packages_above(path, root) if it not in known]:
        from deltadictum_core.index.packages import meet_packages

        meet_packages(root, new)
    if index and verify_level == AT_START and not freshness.is_intact(index):
        discard(index)
        index = None
    wanted = {"folder": freshness.folder_stamp(root)}
    if verify_level != AT_CALL:
        wanted["files"] = freshness.digest(freshness.file_stamps(root))
    if index and freshness.is_fresh(index, wanted):
        return index
    if index:
        index.close()  # Windows cannot replace a file that is open.
    from deltadictum_core.index.refresh import refresh

    return refresh(root, wanted, verify_level)


def discard(index: Index) -> None:
    from deltadictum_core.state.local import remove

    index.close()
    remove(f"{freshness.index_root(index.root)}/.dd/local/index")
