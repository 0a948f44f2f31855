"""Programs that list folders or query files."""

from deltadictum_core.shell.steps import UNKNOWN, Step, is_assignment, split_options, values
from deltadictum_core.shell.tools import search

_FIND_PATTERNS = ("-name", "-iname", "-path", "-ipath", "-regex", "-iregex", "-wholename")
_FIND_COMMANDS = ("-exec", "-execdir", "-ok", "-okdir")
_FD_COMMANDS = ("-x", "-X", "--exec", "--exec-batch")
_JQ_PAIRS = ("--arg", "--argjson", "--slurpfile", "--rawfile")


def interpret_query(step: Step, name: str, arguments: list[str]) -> list[list[str]]:
    """Note what the program looks at, and give the commands that it starts."""
    if name == "find":
        return _find(step, arguments)
    if name in ("fd", "fdfind"):
        return _fd(step, arguments)
    if name in ("tree", "du"):
        short = "LPIo" if name == "tree" else "dBt"
        search(step, split_options(arguments, short, "filelimit max-depth exclude")[1], [])
    elif name in ("jq", "yq"):
        _jq(step, name, arguments)
    elif name.endswith("awk"):
        _awk(step, arguments)
    else:
        _filter(step, name, arguments)
    return []


def _find(step: Step, arguments: list[str]) -> list[list[str]]:
    places, patterns, commands = [], [], []
    rest = iter(arguments)
    in_expression = False
    for word in rest:
        if word in _FIND_PATTERNS:
            patterns.append(next(rest, ""))
        elif word in _FIND_COMMANDS:
            command = []
            while (part := next(rest, ";")) not in (";", "+"):
                command.append(part.replace("{}", UNKNOWN + "{}"))
            commands.append(command)
        elif word in ("-delete", "-fprint", "-fprintf", "-fls"):
            step.runs = True
        if word.startswith(("-", "(", "!")):
            in_expression = in_expression or word not in ("-H", "-L", "-P", "-E")
        elif not in_expression:
            places.append(word)
    search(step, places, patterns)
    return [command for command in commands[:8] if command]


def _fd(step: Step, arguments: list[str]) -> list[list[str]]:
    end = next((at for at, word in enumerate(arguments) if word in _FD_COMMANDS), len(arguments))
    long = "extension type exclude max-depth min-depth size color changed-within search-path"
    options, operands = split_options(arguments[:end], "etEdScj", long)
    search(step, operands[1:] + values(options, "search-path"), operands[:1])
    command = [word.replace("{", UNKNOWN + "{") for word in arguments[end + 1 :] if word != ";"]
    return [[*command, UNKNOWN]] if command else []


def _jq(step: Step, name: str, arguments: list[str]) -> None:
    kept: list[str] = []
    rest = iter(arguments)
    for word in rest:
        if word in _JQ_PAIRS:
            _, value = next(rest, ""), next(rest, "")
            step.add_events("read", [value] if word.endswith("file") else [])
        elif word in ("--args", "--jsonargs"):
            break
        elif kept or word not in ("e", "eval"):
            kept.append(word)
    options, operands = split_options(kept, "fL" if name == "jq" else "opI", "indent from-file")
    programs = values(options, "f", "from-file")
    only_file = name == "yq" and len(operands) == 1 and step.is_file(operands[0])
    files = operands if programs or only_file else operands[1:]
    if values(options, "i", "inplace", "in-place"):
        step.add_events("edit", files, "".join(operands[:1]))
    else:
        step.add_events("read", programs + files)


def _awk(step: Step, arguments: list[str]) -> None:
    options, files = split_options(arguments, "Fvfie", "field-separator assign file include")
    program = "\n".join(values(options, "e"))
    if not values(options, "f", "file", "e"):
        program, files = "".join(files[:1]), files[1:]
    files = [file for file in files if not is_assignment(file)]
    step.add_events("read", values(options, "f", "file"))
    if "inplace" in values(options, "i", "include"):
        step.add_events("edit", files, program)
    else:
        step.add_events("read", files)
    packed = program.replace(" ", "")
    step.runs = step.runs or "system(" in packed or ("print" in packed and '>"' in packed)


def _filter(step: Step, name: str, arguments: list[str]) -> None:
    """sort names its output with `-o`; uniq and xxd take it as a second operand."""
    short = {"sort": "koStT", "uniq": "fsw", "xxd": "cglos"}[name]
    options, files = split_options(arguments, short, "key output field-separator buffer-size")
    outputs = values(options, "o", "output") if name == "sort" else files[1:2]
    step.add_events("read", files if name == "sort" else files[:1])
    for output in outputs:
        step.write(output)
