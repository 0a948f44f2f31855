"""Telling that a test or a build failed for its machine or its configuration, not for the code."""

from deltadictum_capture.outcomes.output import Output, has_phrase

_MACHINE = (
    "connection refused|econnrefused|could not connect|cannot connect|permission denied"
    "|already in use|is not set|not installed|not running|no module named|cannot find module"
    "|cannot find package|executable doesn't exist|docker daemon|docker environment|out of memory"
)
_OWN_IMPORT = "module '.|module \".|module '@/"
_ABSENT = "missing|required|must be set|not set|keyerror"
_REASONS = "error: *|Error: *|E *Error: *"
# How Gradle and Maven say that the code or its tests are at fault.
_OWN_WORK = (
    "failing tests|test failures|compilation fail|compilation error|violation|lint found"
    "|analysis failed"
)


def machine_fault(output: Output, summary: str) -> str:
    """The failure's `summary`, or the first error in its output, if that blames the machine."""
    for line in [summary, *[output.lines[at] for at in output.find(_REASONS)[:1]]]:
        if has_phrase(line, f"assert|expect|{_OWN_IMPORT}"):
            return ""
        if has_phrase(line, _MACHINE) or (has_phrase(line, _ABSENT) and variables_in(line)):
            return line
    return ""


def variables_in(line: str) -> list[str]:
    """The words of an error that look like names of environment variables."""
    words = [word.strip("'\"`:,.()$") for word in line.split()]
    return [word for word in words if word.isupper() and "_" in word and "ERR" not in word]


def build_fault(output: Output) -> str:
    """The cause that Gradle or Maven gives for stopping, unless that is the code or a test."""
    causes = _gradle_causes(output) or _maven_causes(output)
    return "" if not causes or has_phrase(" ".join(causes), _OWN_WORK) else causes[-1]


def _gradle_causes(output: Output) -> list[str]:
    """Below the heading, each line that starts with `>` is the cause of the one before."""
    heading = "* What went wrong:"
    causes: list[str] = []
    for line in output.lines[output.lines.index(heading) + 1 :] if heading in output.lines else ():
        if line.startswith("* "):
            break
        if not causes or line.startswith("> "):
            causes.append(line.removeprefix("> "))
    return causes


def _maven_causes(output: Output) -> list[str]:
    """Its closing error names the goal and the project, which may vary, before the cause."""
    closing = output.find("[ERROR] Failed to execute goal *|[ERROR] * -> [Help 1]")
    lines = [output.lines[at].removeprefix("[ERROR] ").partition(" -> [")[0] for at in closing[:1]]
    return [line.partition(" on project ")[2].partition(": ")[2] or line for line in lines]
