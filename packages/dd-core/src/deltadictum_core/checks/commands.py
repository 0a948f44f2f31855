"""A command line as checks see it: its simple commands, and the branch on which each would run."""

from deltadictum_core.index.reader import CompiledCheck
from deltadictum_core.matching.commands import runs
from deltadictum_core.matching.matcher import on_branch
from deltadictum_core.shell.steps import UNKNOWN, Step, split_options, values


def is_any_of(step: Step, entries: list[list[str]]) -> bool:
    """Whether a simple command, or a wrapper in front of it, fits one of the entries."""
    return any(runs(layer, entry) for layer in step.layers if layer for entry in entries)


def forbidden_steps(check: CompiledCheck, steps: list[Step], branch: str | None) -> list[Step]:
    """The simple commands that a check on `commands` objects to, in a line begun on `branch`."""
    return [
        step
        for step in on_its_branches(check, steps, branch)
        if is_any_of(step, check.commands)
        # `uv run` also excuses what is in `uv run sh -c '...'`.
        if not any(is_any_of(each, check.unless_commands) for each in step.with_outer())
    ]


def on_its_branches(check: CompiledCheck, steps: list[Step], branch: str | None) -> list[Step]:
    """The steps that would run on a branch of the check. A line can switch branches as it goes."""
    if not check.branches:
        return steps
    kept = []
    for step in steps:
        if on_branch(check.branches, branch):
            kept.append(step)
        if branch is not None and step.words[:1] == ["git"]:
            branch = _branch_after(step, branch)
    return kept


def _branch_after(step: Step, branch: str) -> str:
    """Empty where the new branch cannot be told, so that no check objects on a guess."""
    from deltadictum_core.shell.messages import git_subcommand

    verb, *arguments = step.words[git_subcommand(step.words) :] or [""]
    if verb not in ("switch", "checkout") or "--" in arguments:
        return branch
    options, operands = split_options(arguments, "bBcC", "create force-create orphan")
    created = values(options, "b", "B", "c", "C", "create", "force-create", "orphan")
    restores = verb == "checkout" and (step.changes or len(operands) > 1 or operands == ["."])
    if not created and (restores or not operands):
        return branch
    name = (created or operands)[0]
    return "" if UNKNOWN in name or name == "-" or values(options, "d", "detach") else name
