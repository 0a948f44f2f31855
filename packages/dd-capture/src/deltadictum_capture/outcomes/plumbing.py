"""How much of a step's status and output reaches the end of its command line. On the fast path."""

from deltadictum_core.shell.steps import UNKNOWN, Step

WHOLE, END, PART = "whole", "end", "part"
_PIPES = ("|", "|&")


def status_shows(command: str, steps: list[Step], at: int) -> bool:
    """Whether a status of 0 for the whole line means that the step at `at` ran and gave 0."""
    words = command.replace(";", " ; ").replace("(", " ").split()
    if "!" in words or "if" in words or words[-1].endswith("&"):
        return False
    options = [word for step in steps[:at] for word in _shell_options(step)]
    if steps[at].piped and "pipefail" not in options:
        return False
    if at and steps[at - 1].then == "||" and steps[at - 1].words[0] != "cd":
        return False
    # `set -e` ignores a failure on the left of `&&`.
    stops = any(word[0] == "-" and "e" in word for word in options) and "+e" not in options
    stops = stops and all(step.then not in ("&&", "||", "&") for step in steps[at:])
    return stops or all(step.then in ("&&", *_PIPES) for step in steps[at:-1])


def _shell_options(step: Step) -> list[str]:
    if step.words[0] not in ("set", "bash", "sh", "zsh"):
        return []
    options = [word for word in step.words[1:] if word[:1] in ("-", "+") or word == "pipefail"]
    return ["+e"] if "+o" in options else [word for word in options if word[:2] != "--"]


def echoed_status(steps: list[Step], at: int, output: str) -> int | None:
    """The status that a following `echo "exit: $?"` printed."""
    last = at
    while last < len(steps) - 1 and steps[last].then in _PIPES:
        last += 1
    if last != len(steps) - 2 or steps[last].then not in (";", ""):
        return None
    variable = UNKNOWN + ("$?" if last == at else "${PIPESTATUS[0]}")
    before, found, after = " ".join(steps[-1].words[1:]).partition(variable)
    line = output[-400:].rstrip().rpartition("\n")[2]
    if steps[-1].words[0] != "echo" or not found or not line.startswith(before):
        return None
    number = line[len(before) :].removesuffix(after)
    return int(number) if number.isascii() and number.isdigit() else None


def view_of(command: str, steps: list[Step], at: int, lines: int) -> str:
    """Whether the output holds all that the step printed, its end, or just some part."""
    if steps[at].then == "&" or "2>/dev/null" in command.replace("> ", ">"):
        return PART
    filters = [step for step in steps[at + 1 :] if step.fed] if steps[at].piped else []
    view = WHOLE
    if ">" in command.replace("2>&1", ""):
        filters = [step for step in steps[at + 1 :] if step.words[0] != "echo"]
        view = END if filters else PART
    for step in filters:
        program, limit = step.words[0], _line_limit(step.words[1:])
        if program in ("cat", "tee") or (
            program in ("head", "tail") and lines < limit and len(filters) == 1
        ):
            continue
        if program != "tail":
            return PART
        view = END
    return view


def _line_limit(arguments: list[str]) -> int:
    if "-c" in "".join(arguments) or arguments[:1] == ["-n"] and arguments[-1][:1] in "+-":
        return 0
    numbers = [word.lstrip("-nlies=") for word in arguments] or ["10"]
    return next((int(n) for n in numbers if n.isascii() and n.isdigit() and len(n) < 9), 0)
