"""Rules that stand in a YAML file: CodeRabbit's `path_instructions` and Continue's `rules`."""

import yaml
from attrs import frozen

from deltadictum_core.errors import DDError


@frozen
class YamlRule:
    """`lines` are those of the whole entry, counted from 1. It is always on without `globs`."""

    name: str
    globs: list[str]
    text: str
    lines: tuple[int, int]


def path_instructions(settings: str) -> list[YamlRule]:
    entries = _items(_child(_child(_compose(settings), "reviews"), "path_instructions"))
    rules = [_rule(settings, entry, "path", "path", "instructions") for entry in entries]
    return [rule for rule in rules if rule.globs and rule.text]


def continue_rules(block: str) -> list[YamlRule]:
    entries = _items(_child(_compose(block), "rules"))
    return [_rule(block, entry, "name", "globs", "rule") for entry in entries]


def _compose(text: str) -> yaml.Node | None:
    try:
        # Nodes, unlike loaded data, know their lines.
        top: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise DDError(f"is not valid YAML{where}; correct it") from None
    return top


def _rule(content: str, entry: yaml.Node, name_key: str, glob_key: str, text_key: str) -> YamlRule:
    name, globs, text, always = (
        _scalars(_child(entry, key)) for key in (name_key, glob_key, text_key, "alwaysApply")
    )
    start = entry.start_mark
    end = max([start.index + 1, *(node.end_mark.index for node in (*globs, *text))])
    lines = start.line + 1, content[:end].rstrip().count("\n") + 1
    is_scoped = bool(text) and not any(node.value.lower() == "true" for node in always)
    return YamlRule(
        name[0].value if name else f"line {lines[0]}",
        [node.value for node in globs if is_scoped],
        "\n".join(node.value for node in text).strip(),
        lines,
    )


def _scalars(node: yaml.Node | None) -> list[yaml.ScalarNode]:
    return [each for each in (node, *_items(node)) if isinstance(each, yaml.ScalarNode)]


def _items(node: yaml.Node | None) -> list[yaml.Node]:
    return node.value if isinstance(node, yaml.SequenceNode) else []


def _child(node: yaml.Node | None, key: str) -> yaml.Node | None:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return next((value for name, value in pairs if name.value == key), None)
