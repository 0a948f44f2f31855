"""Files that inline Python opens by a literal name.

The code is parsed, never run. `_ast` is built in, where `ast` would import `enum` and more.
"""

import _ast

from deltadictum_core.shell.steps import UNKNOWN, Step

_MODES = {"read_text": "r", "read_bytes": "r", "write_text": "w", "write_bytes": "w", "unlink": "+"}


def interpret_python(step: Step, code: str) -> None:
    if UNKNOWN in code or "chdir(" in code:
        return
    names: dict[str, str] = {}
    for node in _nodes(code):
        if isinstance(node, _ast.Name) and isinstance(node.ctx, _ast.Store):
            names.pop(node.id, None)
        elif isinstance(node, _ast.Assign) and isinstance(node.targets[0], _ast.Name):
            names[node.targets[0].id] = _literal(node.value, names)
        elif isinstance(node, _ast.arg):
            names.pop(node.arg, None)
        elif isinstance(node, _ast.Call):
            path, mode = _opened(node, names)
            if path and set(mode) & set("wxa"):
                step.write(path, UNKNOWN + code, append="a" in mode)
            elif path and "+" in mode:
                step.add_events("edit", [path], code)
            else:
                step.add_events("read", [path])


def _nodes(code: str) -> list[_ast.AST]:
    """Every node in the order of the source, with children before their parent."""
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):  # They would reach the hook's stderr.
            waiting = [compile(code, "", "exec", _ast.PyCF_ONLY_AST)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    nodes = []
    while waiting:
        nodes.append(node := waiting.pop())
        for field in node._fields:
            value = getattr(node, field, None)
            children = value if isinstance(value, list) else [value]
            waiting += [child for child in children if isinstance(child, _ast.AST)]
    return nodes[::-1]


def _called(call: _ast.Call) -> str:
    return str(getattr(call.func, "id", None) or getattr(call.func, "attr", ""))


def _literal(node: _ast.AST, names: dict[str, str]) -> str:
    if isinstance(node, _ast.Constant) and isinstance(node.value, str):
        return node.value
    if isinstance(node, _ast.Call) and _called(node) == "Path" and len(node.args) == 1:
        return _literal(node.args[0], names)
    return names.get(node.id, "") if isinstance(node, _ast.Name) else ""


def _opened(call: _ast.Call, names: dict[str, str]) -> tuple[str, str]:
    """The path and the mode that a call opens; an empty path for any other call."""
    name, arguments = _called(call), call.args
    if isinstance(call.func, _ast.Attribute):
        arguments = [call.func.value, *arguments]
    if not arguments or (name != "open" and name not in _MODES):
        return "", ""
    modes = arguments[1:2] + [keyword.value for keyword in call.keywords if keyword.arg == "mode"]
    mode = _MODES.get(name) or (_literal(modes[0], names) if modes else "r")
    return _literal(arguments[0], names), mode
