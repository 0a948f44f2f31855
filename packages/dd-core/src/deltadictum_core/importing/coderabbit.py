"""The `path_instructions` of CodeRabbit's settings: a glob and a text each."""

import yaml
from attrs import frozen

from deltadictum_core.errors import DDError


@frozen
class PathInstruction:
    """`lines` are those of the whole entry, counted from 1."""

    glob: str
    text: str
    lines: tuple[int, int]


def path_instructions(settings: str) -> list[PathInstruction]:
    try:
        # Nodes, unlike loaded data, know their lines.
        top = yaml.compose(settings, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise DDError(f"is not valid YAML{where}; correct it") from None
    entries = _child(_child(top, "reviews"), "path_instructions")
    found = []
    for entry in entries.value if isinstance(entries, yaml.SequenceNode) else ():
        glob, text = _child(entry, "path"), _child(entry, "instructions")
        if isinstance(glob, yaml.ScalarNode) and isinstance(text, yaml.ScalarNode):
            end = max(glob.end_mark.index, text.end_mark.index, entry.start_mark.index + 1)
            lines = entry.start_mark.line + 1, settings[:end].rstrip().count("\n") + 1
            found.append(PathInstruction(glob.value, text.value.strip(), lines))
    return found


def _child(node: yaml.Node | None, key: str) -> yaml.Node | None:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return next((value for name, value in pairs if name.value == key), None)
