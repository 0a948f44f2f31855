"""Which files must change together with one that a companion check watches."""

from deltadictum_core.index.reader import CompiledCheck
from deltadictum_core.matching.globs import PLACEHOLDER, covers


def wanted_companions(check: CompiledCheck, path: str) -> list[list[str]]:
    """Groups of globs, each of which must cover a changed file. `path` is `comparable`."""
    name = next(filter(None, [_name_in(glob, path) for glob in check.named_paths]), PLACEHOLDER)
    if check.named_paths and name == PLACEHOLDER and not covers(check.named_paths, path):
        return []  # A glob has `<name>` twice, and the path has two different texts there.
    return [[glob.replace(PLACEHOLDER, name) for glob in group] for group in check.companions]


def _name_in(glob: str, path: str) -> str:
    """The longest text for which `<name>` can stand. Like `*`, it stays within one name."""
    part = next((part for part in glob.split("/") if PLACEHOLDER in part), "")
    head, _, tail = part.partition(PLACEHOLDER)
    tail = tail.replace(PLACEHOLDER, "*")
    for name in reversed(path.split("/")) if part else ():
        # The added dash lets `covers` compare empty texts too.
        starts = [at for at in range(len(name)) if covers([f"-{head}"], f"-{name[:at]}")]
        ends = [at for at in range(len(name), 0, -1) if covers([f"-{tail}"], f"-{name[at:]}")]
        for text in [name[start:end] for start in starts for end in ends if start < end]:
            if covers([glob.replace(PLACEHOLDER, text)], path):
                return text
    return ""


class ChangedFiles:
    """The `comparable` paths of a change. Thousands of files may each ask for their companions."""

    def __init__(self, paths: list[str]) -> None:
        self._paths = set(paths)
        self._answers: dict[str, bool] = {}

    def lacking(self, wanted: list[list[str]]) -> list[list[str]]:
        """The groups of which no glob covers a changed file."""
        return [group for group in wanted if not any(map(self._has, group))]

    def _has(self, glob: str) -> bool:
        if glob not in self._answers:
            literal = max(glob.replace("?", "*").split("*"), key=len).strip("/")
            near = (path for path in self._paths if literal in path)
            self._answers[glob] = glob in self._paths or any(covers([glob], it) for it in near)
        return self._answers[glob]
