"""How much of a step's status and output reaches the end of its command line."""

from deltadictum_core.api.events import PowerShellLine
from deltadictum_core.api.shell import UNKNOWN, Step

WHOLE, END, PART = "whole", "end", "part"
_PIPES = ("|", "|&")
_CUT_BY_HARNESS = ("truncated]", "truncated…", "output truncated", "<persisted-output>")
_TRIMMED_LINES = 4


def status_shows(command: str, steps: list[Step], at: int) -> bool:
    """Whether a status of 0 for the whole line means that the step at `at` ran and gave 0."""
    negated = f"! {''.join(steps[at].layers[0][:1])}" in command
    if negated or command.rstrip(" \n;)").endswith(("&", " fi", ";fi", "\nfi", "esac")):
        return False
    if isinstance(command, PowerShellLine) and command.rstrip(" \r\n;").endswith("}"):
        return False  # The block may not have run, or may have caught the failure.
    options = [word for step in steps[:at] for word in _shell_options(step)]
    if steps[at].masked and "pipefail" not in options:
        return False
    if at and steps[at - 1].then == "||":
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


def view_of(command: str, steps: list[Step], at: int, output: str) -> str:
    """Whether the output holds all that the step printed, its end, or just some part."""
    if steps[at].then == "&" or "2>/dev/null" in command.replace("> ", ">"):
        return PART
    if any(mark in output for mark in _CUT_BY_HARNESS):
        return PART
    # What was sent to a file is seen only through the commands that follow.
    redirected = ">" in command.replace("2>&1", "")
    later = [step for step in steps[at + 1 :] if step.words[0] != "echo"]
    filters = later if redirected else [step for step in later if step.fed and steps[at].piped]
    if redirected and not filters:
        return PART
    cutters = [step.words for step in filters if step.words[0] not in ("cat", "tee")]
    if len(cutters) == 1 and _cuts_nothing(cutters[0], output):
        cutters = []
    if any(words[0] != "tail" for words in cutters):
        return PART
    return END if cutters or redirected else WHOLE


def _cuts_nothing(words: list[str], output: str) -> bool:
    """Whether `head` or `tail` had room to spare, even if blank lines were trimmed since."""
    arguments = "".join(words[1:]).removeprefix("--lines").removeprefix("-n") or "10"
    limit = arguments[1:] if len(words) == 2 and arguments[0] in "-=" else arguments
    if words[0] not in ("head", "tail") or not (limit.isdecimal() and len(limit) < 9):
        return False
    return output.count("\n") + _TRIMMED_LINES < int(limit)
