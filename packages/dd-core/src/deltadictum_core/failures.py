"""The `failure` event of a call that has run."""

from deltadictum_core.events import Event, Outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from deltadictum_core.shell.steps import Step

# These print a project's own text, which may quote any error.
_GIT_READERS = ("log", "show", "diff", "grep", "blame", "cat-file", "status", "ls-files")


def failure_events(outcome: Outcome) -> list[Event]:
    """One event if the call failed or its failure could have gone unseen, and otherwise none."""
    call, steps = outcome.call, []
    if call.command and (outcome.status or outcome.output):
        from deltadictum_core.shell.reader import simple_commands

        steps = simple_commands(call.command, "")
    if not (outcome.status or _hides_a_status(steps, outcome)):
        return []
    event = Event("failure", "", outcome.output, [line for step in steps for line in step.layers])
    event.tools, event.unconfirmed = call.names(), not outcome.status
    return [event]


def _hides_a_status(steps: "list[Step]", outcome: Outcome) -> bool:
    """Whether a command could have failed although the whole line did not.

    A line's status tells only of its last `&&` chain, and there only of the end of each pipeline.
    """
    pipes_hide, told = "pipefail" not in outcome.call.command, outcome.status is not None
    for number, step in enumerate(reversed(steps)):
        if step.then in ("&", "||") or (number and step.then not in ("&&", "|", "|&")):
            told = False
        if _can_fail(step, outcome.output) and (not told or (step.masked and pipes_hide)):
            return True
    return False


def _can_fail(step: "Step", output: str) -> bool:
    """False for a command that only reads or searches."""
    if step.words[:1] != ["git"]:
        return step.runs
    from deltadictum_core.shell.steps import split_options

    operands = split_options(step.words[1:], "Cc", "git-dir work-tree", in_front=True)[1]
    reads = bool(operands) and operands[0] in _GIT_READERS
    return not reads or "\nfatal: " in f"\n{output}"
