"""Which checks judge each of thousands of files, without trying every glob on every one."""

from deltadictum_core.index.reader import FILE_CHECKS, Index, Note
from deltadictum_core.matching.globs import comparable, covers

# Below this many files, reading every check from the index costs more than it saves.
_MANY = 100


def checks_by_path(index: Index, paths: list[str]) -> dict[str, list[Note]]:
    """`Index.checks_on` for each path that has a check.

    Only a glob's last name that is not `**` can tell two files of one folder apart. So files
    that fit the same of those names share one answer.
    """
    if len(paths) < _MANY:
        return {path: notes for path in paths if (notes := index.checks_on(path))}
    endings = _endings(index)
    wild = [ending for ending in endings if "*" in ending or "?" in ending]
    answers: dict[tuple[str, ...], list[Note]] = {}
    judged = {}
    for path in paths:
        folder, _, name = path.rpartition("/")
        name = comparable(name, index.fold_case)
        key = (folder, name * (name in endings), *[end for end in wild if covers([end], name)])
        if key not in answers:
            answers[key] = index.checks_on(path)
        if answers[key]:
            judged[path] = answers[key]
    return judged


def _endings(index: Index) -> set[str]:
    rules = [note.check for note in index.checks(FILE_CHECKS) if note.check]
    globs = [glob.split("/") for rule in rules for glob in (*rule.paths, *rule.not_paths)]
    return {next((name for name in reversed(names) if name != "**"), "") for names in globs}
