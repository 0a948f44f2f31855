"""Whether a package's memory, or one that a package overrides, applies to a call.

An event with a path happens at that path. Any other happens where the agent works: in the
folder that a command runs in, or at the files and folders that the call names.
"""

from deltadictum_core.index.reader import CompiledMemory, Index
from deltadictum_core.machine.paths import absolute, relative
from deltadictum_core.matching.globs import comparable, covers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from deltadictum_core.shell.steps import Step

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
            places += _places_of(index, step, cwd)
    return places or [relative(cwd, index.root) or ""]


def works_in_or_above(memory: CompiledMemory, index: Index, step: "Step", cwd: str) -> bool:
    """Whether a command can bear on a package's files, as one in a folder beside it cannot."""
    packages = [it for it in index.header.get("packages", ()) if applies_at(memory, index, [it])]
    return any(
        not place
        or applies_at(memory, index, [place])
        or any(folder.startswith(f"{place}/") for folder in packages)
        for place in _places_of(index, step, cwd)
    )


def _places_of(index: Index, step: "Step", line_cwd: str) -> list[str]:
    """`pytest web/tests` and `make -C web` work in the package `web`, wherever they start."""
    cwd = step.cwd or line_cwd
    words = [word.rpartition("=")[2] for layer in step.layers for word in layer[1:]][:_MOST_WORDS]
    here, packages = relative(cwd, index.root) or "", index.header.get("packages", ())
    paths = [relative(absolute(word, cwd), index.root) for word in words if word]
    in_packages = [
        path
        for path in paths
        if path and any(f"{path}/".startswith(f"{folder}/") for folder in packages)
    ]
    return in_packages or [here]
