"""The methods of `[IO.File]` and `[IO.Directory]`, as the POSIX commands that do the same."""

from deltadictum_core.shell.powershell.cmdlets import as_text
from deltadictum_core.shell.state import ShellState
from deltadictum_core.shell.steps import UNKNOWN, Step


def call_file_method(shell: ShellState, step: Step, method: str, given: list[list[str]]) -> None:
    texts = [values[0] if len(values) == 1 else UNKNOWN for values in given]
    paths, content = [text.replace("\\", "/") for text in texts], given[1:2]
    if method.startswith(("read", "openread", "opentext")):
        words = ["cat", paths[0]]
    elif method.startswith(("writeall", "appendall")) and content:
        words = ["tee", *(["-a"] if method[0] == "a" else []), paths[0]]
        known = {"text": " ".join(content[0]), "lines": as_text(content[0])}
        step.input = known.get(method.partition("all")[2], UNKNOWN)
    elif method == "delete":
        words = ["rm", *(["-r"] if texts[1:] == ["True"] else []), paths[0]]
    elif method in ("copy", "move", "createdirectory"):
        words = [{"copy": "cp", "move": "mv"}.get(method, "mkdir"), *paths[:2]]
    else:
        shell.runs = shell.runs or not method.startswith(("exists", "get", "enum"))
        return
    shell.steps.append(step)
    shell.call_inside(words, step)
