"""Matching the entries of `commands` against a simple command's words."""

from deltadictum_core.index.reader import Index


class CommandLine:
    """A simple command's words. Each file that it names shares them, so its answers are kept."""

    def __init__(self, line: list[str]) -> None:
        self._line = line
        self._answers: dict[tuple[str, ...], bool] = {}
        self._offsets: set[int] | None = None

    def runs(self, entry: list[str]) -> bool:
        if (key := tuple(entry)) not in self._answers:
            self._answers[key] = _runs(self._line, entry)
        return self._answers[key]

    def offsets(self, index: Index) -> set[int]:
        if self._offsets is None:
            keys = [f"c{name}" for name in _program_names(self._line[0])]
            keys += [f"c{word.removeprefix('./').partition('=')[0]}" for word in self._line[1:]]
            self._offsets = index.offsets(keys)
        return self._offsets


def _program_names(program: str) -> tuple[str, str, str]:
    """`python3.12` also answers to `python3` and `python`."""
    bare = program.rstrip("0123456789.")
    if bare not in ("python", "pip", "pypy"):
        return program, program, program
    return program, program.partition(".")[0], bare


def _runs(line: list[str], entry: list[str]) -> bool:
    if not entry[0].startswith("-"):
        if entry[0] not in _program_names(line[0]):
            return False
        entry = entry[1:]
    rest = iter(line[1:])
    return all(any(_is_word(word, wanted) for word in rest) for wanted in entry)


def _is_word(word: str, wanted: str) -> bool:
    return word.removeprefix("./") == wanted or (
        wanted[:2] == "--" and word.startswith(f"{wanted}=")
    )
