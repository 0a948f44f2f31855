"""Whether a package's memory, or one that a package overrides, applies to a call.

An event with a path happens at that path. Any other happens where the agent works: in the
folder that a command runs in, or at the files and folders that the call names.
"""

from deltadictum_core.index.reader import CompiledMemory, Index
from deltadictum_core.machine.paths import absolute, relative
from deltadictum_core.matching.globs import comparable, covers

_MOST_WORDS = 100


def applies_at(memory: CompiledMemory, index: Index, places: list[str]) -> bool:
    return any(
        (not memory.within or covers(memory.within, place))
        and not covers(memory.overridden_in, place)
        for place in [comparable(place, index.fold_case) for place in places]
    )


def working_places(index: Index, cwd: str, command: str, named: list[str]) -> list[str]:
    """Where a call works, from the root. `named` are the paths of its events."""
    if not command:
        return [*named, relative(cwd, index.root) or ""]
    from deltadictum_core.shell.reader import simple_commands

    places = []
    for step in simple_commands(command, cwd):
        if step.words[:1] not in (["cd"], ["pushd"], ["popd"]):
            words = [word.rpartition("=")[2] for layer in step.layers for word in layer[1:]]
            places += _places_of(index, step.cwd or cwd, words[:_MOST_WORDS])
    return places or [relative(cwd, index.root) or ""]


def _places_of(index: Index, cwd: str, words: list[str]) -> list[str]:
    """`pytest web/tests` and `make -C web` work in the package `web`, wherever they start."""
    here, packages = relative(cwd, index.root) or "", index.header.get("packages", ())
    paths = [relative(absolute(word, cwd), index.root) for word in words if word]
    in_packages = [
        path
        for path in paths
        if path and any(f"{path}/".startswith(f"{folder}/") for folder in packages)
    ]
    return in_packages or [here]
