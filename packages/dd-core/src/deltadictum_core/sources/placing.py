"""What a memory from another source means in this project: its paths, from the project's root."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from attrs import evolve

from deltadictum_core.machine import paths
from deltadictum_core.matching.globs import covers, expand
from deltadictum_core.model.memory import Check, Memory, Trigger, glob_keys
from deltadictum_core.sources.source import Source, glob_within

_Part = TypeVar("_Part", Trigger, Check)
_Move = Callable[[str], list[str]]


def placed_in_project(memory: Memory, source: Source, root: Path) -> Memory:
    if source.kind == "project":
        return memory
    if source.kind == "package":
        memory = _with_globs(memory, lambda glob: [glob_within(source.name, glob)])
        return _with_files_in(memory, source.name)
    # What it cites lies in another repository, and so does the rule file that it came from.
    imported = memory.review.imported and evolve(memory.review.imported, moved=True)
    review = evolve(memory.review, imported=imported)
    memory = evolve(memory, evidence=(), revisit_when=(), review=review)
    below_top = source.kind == "personal" and _below_top_level(root)
    return _with_globs(memory, partial(_seen_from, below_top)) if below_top else memory


def _below_top_level(root: Path) -> str:
    place = root.as_posix()
    return paths.relative(place, paths.top_level(place) or place) or ""


def _with_files_in(memory: Memory, folder: str) -> Memory:
    def moved(path: str | None) -> str | None:
        return path and f"{folder}/{path}"

    record = memory.review.imported
    imported = record and evolve(record, source=moved(record.source) or "")
    return evolve(
        memory,
        evidence=tuple(evolve(item, path=moved(item.path)) for item in memory.evidence),
        revisit_when=tuple(evolve(item, path=moved(item.path)) for item in memory.revisit_when),
        review=evolve(memory.review, imported=imported),
    )


def _with_globs(memory: Memory, move: _Move) -> Memory:
    triggers = filter(None, [_part_with_globs(trigger, move) for trigger in memory.triggers])
    check = memory.check and _part_with_globs(memory.check, move)
    return evolve(memory, triggers=tuple(triggers), check=check)


def _part_with_globs(part: _Part, move: _Move) -> _Part | None:
    """None if all the files that one of its conditions names lie outside the project."""
    for key in glob_keys(type(part)):
        written = getattr(part, key.attribute)
        moved = tuple(dict.fromkeys(each for glob in written for each in move(glob)))
        if written and not moved and key.name != "not_paths":
            return None
        part = evolve(part, **{key.attribute: moved})  # type: ignore[arg-type]
    return part


def _seen_from(folder: str, glob: str) -> list[str]:
    """The globs that cover, from `folder`, what `glob` covers there from the folder's top."""
    rests = [pattern.split("/") for pattern in expand(glob)]
    for name in folder.split("/"):
        rests = [after for rest in rests for after in _past(name, rest)]
    return ["/".join(rest) for rest in rests if rest]


def _past(name: str, parts: list[str]) -> list[list[str]]:
    if parts[:1] == ["**"]:
        return [parts, *_past(name, parts[1:])]
    return [parts[1:]] if covers(parts[:1], name) else []
