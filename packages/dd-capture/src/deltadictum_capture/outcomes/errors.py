"""The error of a failed call, and a signature that its repeats share."""

from deltadictum_capture.outcomes import output_patterns
from deltadictum_capture.outcomes.blame import blamed, summary
from deltadictum_capture.outcomes.jobs import only_looks
from deltadictum_capture.outcomes.output import Output, has_phrase
from deltadictum_capture.outcomes.reading import JobResult
from deltadictum_capture.outcomes.setup_faults import build_fault, machine_fault, variables_in
from deltadictum_capture.outcomes.verdicts import STOPPED

# What an error is about: a line of the project's code, a test, how a tool is called, installed or
# configured, or the routine of any work, such as a merge conflict or a dropped connection.
CODE, TEST, SETUP, ROUTINE = "code", "test", "setup", "routine"

# The phrases of the line that best says what went wrong, the most telling group first.
_UNAVAILABLE = (
    "not found|no such|no module|no matches|not installed|not configured|not set|not allowed"
    "|not supported|not permitted|not logged|not running|does not exist|denied|refused|rejected"
    "|unauthorized|forbidden|expired|timed out|already|is required|requires |needed|ignored by"
    "|conflict|nothing to commit|no changes added"
)
_TELLING = (
    output_patterns.NOT_STARTED,
    _UNAVAILABLE,
    "cannot|can't|could not|couldn't|unable to|invalid|unknown|missing|must |expected|fatal",
    "error|failed|failure|exception",
)
# A failed run prints these too, and they are never its error.
_NO_ERRORS = "already up|written to|to silence|checking format|: 0 error|no errors|deprecated sub"
_ROUTINE = (
    # Git and its hosts.
    "merge conflict|conflict (|could not apply|automatic merge failed|unmerged|nothing to commit"
    "|no changes added|nothing added to commit|unknown revision|bad revision|bad object"
    "|did not match any|invalid object name|would be overwritten|unstaged changes|index.lock"
    "|non-fast-forward|fetch first|stale info|no stash entries|not fully merged"
    "|no pull requests found|no upstream|divergent branches"
    # A dropped connection.
    "|: eof|connection reset|handshake timeout|bad gateway|service unavailable|too many requests"
    # A slip in typing one command, and a fault in one person's copy of the harness.
    "|unexpected token|unexpected eof|unexpected end|syntax error|parse error|unmatched"
    "|jsondecodeerror|/.claude/plugins/|/.codex/"
)
_MISSING_PATH = "no such file|a directory|does not exist|directory not found|no matches found"
_PLACED = (
    "*.*:1:1: *|*.*:1: error*|*.*(1,1): error*|*.*:1:1 - error*|--> *:1:1|1:1 error *"
    "|e: *.kt*:1:1 *|[ERROR] *.*:[1,*] *|*.*:1:1 lint/*|*.md:1* MD*/*"
)
_FAILED_TEST = "--- FAIL: *|FAILED *::*|(fail) *|✗ *"
_TALLIES = (
    "*1 fail*|*1 error*|*1 issue*|*1 problem*|*1 test* fail*|*ures: 1*|*Failed: 1*|* fail 1|FAIL*"
    "|*BUILD FAIL*"
)
# A linter, a formatter or a script of tests found faults, whichever command ran it.
_FINDINGS = (
    "× Some errors*|[warn] Code style issues*|✖ 1 problem*|Found 1 error*|1 file* would be ref*"
    "|1 │ *|> 1 │ *|*1 issue* found*|Failed: 1"
)
# Only the project's own code raises these.
_FAULTY_CODE = (
    "assert|expect|panic|typeerror|referenceerror|syntaxerror|nameerror|attributeerror"
    "|valueerror|module '.|module '@/"
)
_GIT_SIGNS = {"/pre-commit:": "git commit", "/pre-push:": "git push", "are ignored by": "git add"}
# What shells and tools put before a message.
_LABELS = " error fatal err! warning bash zsh sh line eval * "
_QUOTES = {"'": "'", '"': '"', "`": "`'", "‘": "’", "“": "”"}
_FEWEST_WORDS, _MOST_WORDS, _LINE_LENGTH, _LINES_READ = 3, 12, 300, 150


class CallError:
    """Why a call failed. No field is redacted.

    `line` is the output's most telling line, and `signature` is that line without its paths, names
    and numbers. `phrase` is a piece of the line that suits an `output` trigger.
    `about` is one of the four constants above, and `blamed` lists the files and tests at fault.
    `job` is empty for a tool other than the shell, and for a command that only reads.
    """

    __slots__ = ("about", "blamed", "job", "line", "phrase", "signature")

    def __init__(self, command: str, job: str, line: str, about: str, blamed: list[str]) -> None:
        self.job, self.line, self.about, self.blamed = job, line[:_LINE_LENGTH], about, blamed
        words = _general_words(self.line, _operands(command, job))
        self.phrase = _phrase(self.line)
        message = [word.lower().strip(":,.;!?()[]") for word in words]
        message = [word for word in message if word and f" {word} " not in _LABELS][:_MOST_WORDS]
        # "1 failed" or "expected 1 to be 2" would stand for every failure there is.
        if about == TEST or len(message) < _FEWEST_WORDS or has_phrase(line, "no such file"):
            message += [job, *(variables_in(self.line) if about == SETUP else blamed[-1:])]
        self.signature = " ".join(message)


def find_error(
    command: str, status: int | None, output: str, results: list[JobResult]
) -> CallError | None:
    """The error of a call; None if it succeeded, was stopped, or failed without saying why.

    `results` come from `read_outcome`. For a tool other than the shell, they and `command` are
    empty.
    """
    failed = next((result for result in results if result.result == "fail"), None)
    if status in STOPPED or not (status or failed):
        return None
    found = Output(output)
    line, about, names = _in_project(found, failed) if results else ("", "", [])
    if not about:
        line = _telling_line(found)
        about = ROUTINE if _is_routine(line, output, command) else SETUP
    job = _git_job(results, line) or (failed.job if failed else _likely_job(results, line))
    return CallError(command, job, line, about, names) if line else None


def _in_project(output: Output, failed: JobResult | None) -> tuple[str, str, list[str]]:
    """The line, subject and blamed names of a failed test, build or lint, if that is what it is."""
    if output_patterns.refusal_to_start(output.lines):
        return "", "", []
    tests = output.find(_FAILED_TEST)
    if not tests and (placed := output.find(_PLACED)):
        line = summary(output, placed)
        is_of_the_sdk = "error NETSDK" in line  # Its place is in the SDK's own files.
        return (line, SETUP, []) if is_of_the_sdk else (line, CODE, blamed(output, placed))
    if failed and failed.kind == "test" and (line := machine_fault(output, failed.summary)):
        return line, SETUP, failed.failing
    if line := build_fault(output):
        return line, SETUP, []
    if failed and failed.kind != "other" and (tests or failed.failing or _is_own(output, failed)):
        is_test = failed.kind == "test" and "[build failed]" not in failed.summary
        return failed.summary, TEST if is_test else CODE, failed.failing
    if tests:
        return output.lines[tests[0]], TEST, blamed(output, tests)
    if findings := output.find(_FINDINGS):
        return output.lines[findings[0]], CODE, []
    line = _telling_line(output)
    is_tally = line and Output(line).find("*1 error*|*1 problem*")
    return (line, CODE, []) if is_tally else ("", "", [])


def _is_own(output: Output, failed: JobResult) -> bool:
    """Whether a failure that names no file or test is still the code's, as after `| tail -1`."""
    if has_phrase(failed.summary, _UNAVAILABLE):
        return False
    line = _telling_line(output)
    is_bare = not line or bool(Output(line).find(output_patterns.RUNNER_FAILED))
    is_own = is_bare or bool(output.find(_TALLIES)) or has_phrase(line, _FAULTY_CODE)
    return is_own and has_phrase(failed.summary, "fail|issue|problem|error")


def _telling_line(output: Output) -> str:
    lines = [line for line in output.lines if not line.startswith(output_patterns.PASSING_TESTS)]
    lines = lines[:_LINES_READ] + lines[_LINES_READ:][-_LINES_READ:]
    lines = [line for line in lines if not has_phrase(line, _NO_ERRORS)]
    if any(line.startswith("Traceback (most") for line in lines):  # It ends in the exception.
        raised = [line for line in lines if line.partition(":")[0].endswith(("Error", "Exception"))]
        lines = raised[-1:] or lines[-1:]
    for phrases in _TELLING:
        for line in lines:
            if has_phrase(line[:_LINE_LENGTH], phrases):
                return line
    return lines[0] if 0 < len(lines) <= 3 and " " in lines[0] else ""


def _git_job(results: list[JobResult], line: str) -> str:
    """Which of `git add && git commit && git push` failed, if the error shows that."""
    jobs = {result.job for result in results}
    return next((job for sign, job in _GIT_SIGNS.items() if sign in line and job in jobs), "")


def _likely_job(results: list[JobResult], line: str) -> str:
    """Of the jobs that may have failed, the one that the error names, or else the last."""
    doubtful = [result for result in results if result.result != "pass"]
    named = [each for each in doubtful if each.job.partition(" ")[0] in line]
    aimed = [each for each in doubtful if any(target in line for target in each.targets)]
    acting = [each for each in named or aimed or doubtful if not only_looks(each.job)]
    return (acting or named or aimed or doubtful)[-1].job if doubtful else ""


def _is_routine(line: str, output: str, command: str) -> bool:
    if has_phrase(line, _ROUTINE) or has_phrase(output[-2000:], "conflict (|could not apply"):
        return True
    if has_phrase(line, "already exists"):
        return not {"git", "gh", "mkdir"}.isdisjoint(command.split())
    # zsh took an address, an option or a route such as `[id]` for a glob, and will again.
    glob = line.partition(output_patterns.UNQUOTED_GLOB)[2]
    if not has_phrase(line, _MISSING_PATH) or has_phrase(glob, "?|[|="):
        return False
    paths = [
        word.strip("'\"`:,()").rstrip("/.") for word in line.split() if "/" in word or "." in word
    ]
    steps = command[:2000].replace("&&", ";").replace("\n", ";").split(";")
    if any(step.split()[0] in paths for step in steps if step.strip()):
        return False  # The program itself is missing.
    return "cd:" in line or any(path and path.rpartition("/")[2] in command for path in paths)


def _operands(command: str, job: str) -> set[str]:
    """The words that this one call chose, such as a branch, and that its error may repeat."""
    words = command[:2000].replace("'", " ").replace('"', " ").split()
    return {word for word in words[1:] if "-" in word[1:] and word[0] != "-"} - set(job.split())


def _general_words(line: str, operands: set[str]) -> list[str]:
    """The words of `line`, with `*` for each path, name and number. Options stay."""
    words, closers = [], ""
    for word in line.split():
        bare = word.strip("'\"`‘’“”:,.;!?()[]")
        opener = "" if closers else word.lstrip("([")[:1]
        closers = closers or _QUOTES.get(opener, "")
        is_option = bare.startswith("--") and "=" not in bare
        is_name = not is_option and (closers or bare in operands or _looks_like_a_name(bare))
        words.append("*" if is_name else word)
        rest = word.lstrip("([")[len(opener) :]
        closers = "" if any(closer in rest for closer in closers) else closers
    return words


def _looks_like_a_name(word: str) -> bool:
    letters = word.replace("-", "").replace("'", "").replace("(", "")
    if not letters.isalpha():
        return True
    is_camel_case = letters[1:] != letters[1:].lower() and not letters.isupper()
    return is_camel_case and not letters.endswith(("Error", "Exception"))


def _phrase(line: str) -> str:
    """The most telling piece of `line` that has no path or number, which vary from run to run."""
    words = ["*" if "/" in word or any(map(str.isdigit, word)) else word for word in line.split()]
    pieces = [piece.partition(" (")[0].strip(" :,.;!?") for piece in " ".join(words).split("*")]
    telling = [piece for phrases in _TELLING[:2] for piece in pieces if has_phrase(piece, phrases)]
    chosen = (telling[0] if telling else max(pieces, key=len)).split()[:10]
    chosen = chosen[1:] if chosen and chosen[0].lower() in ("error:", "fatal:") else chosen
    return " ".join(chosen) if len(chosen) > 1 else ""
