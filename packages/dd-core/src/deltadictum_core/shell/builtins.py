"""Commands that change the shell itself. On the fast path, loaded only for them."""

from deltadictum_core.shell.reader import Shell
from deltadictum_core.shell.steps import UNKNOWN, Step, is_assignment


def call_builtin(shell: Shell, step: Step) -> None:
    name, *arguments = step.words
    if name in shell.functions:
        _call_function(shell, step)
    elif name == "eval":
        del step.layers[-1][1:]
        step.output = shell.read(" ".join(arguments), step)
    elif name == "pushd":
        shell.folders = (*shell.folders[-100:], shell.cwd)
        shell.change_folder(step)
        step.output = UNKNOWN
    elif name == "popd":
        shell.cwd = shell.folders[-1] if shell.folders else shell.cwd
        shell.folders = shell.folders[:-1]
    elif name in ("read", "unset"):
        for variable in arguments:
            shell.variables.pop(variable, None)
    else:
        shell.assign([word for word in arguments if is_assignment(word)])


def set_arguments(shell: Shell, arguments: list[str]) -> None:
    """Give `$1`, `$2` ... and `$@` their values."""
    for number in range(9):
        shell.variables[str(number + 1)] = "".join(arguments[number : number + 1])
    shell.variables["@"] = arguments[0] if len(arguments) == 1 else UNKNOWN + "$@"


def _call_function(shell: Shell, step: Step) -> None:
    """While a function runs it is undefined, so one that calls itself is followed once."""
    name, *arguments = step.words
    body = shell.functions.pop(name)
    outer = {key: shell.variables.get(key, UNKNOWN) for key in "123456789@"}
    set_arguments(shell, arguments)
    step.output = shell.follow(body, step)
    shell.variables.update(outer)
    shell.functions[name] = body
