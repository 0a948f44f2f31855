"""What `check` could not judge, told on standard error in every format."""

from collections.abc import Callable, Sequence

from deltadictum_core.checks.compiling import BadCheck, compile_check
from deltadictum_core.checks.runner import CheckRunner
from deltadictum_core.cli.output import warn
from deltadictum_core.index.reader import COMMAND_CHECKS, FILE_CHECKS, CompiledMemory, Index
from deltadictum_core.store.store import Entry
from deltadictum_core.wording import count

_MOST_NAMED = 5


def warn_of_left_out(checked: Sequence[Entry], index: Index) -> None:
    compiled = {memory.id for key in (FILE_CHECKS, COMMAND_CHECKS) for memory in index.checks(key)}
    for entry in checked:
        try:
            if entry.memory.check and entry.memory.id not in compiled:
                compile_check(entry.memory.check)
        except BadCheck as error:
            warn(f"The check of {entry.memory.topic} is left out ({entry.path}): {error}")


def warn_of_unjudged(runner: CheckRunner, wanted: Callable[[str], bool]) -> None:
    slow: dict[CompiledMemory, list[str]] = {}
    for memory, path in dict.fromkeys(runner.timed_out):
        if wanted(path) or runner.gave_up(memory):
            slow.setdefault(memory, []).append(path)
    for memory, paths in slow.items():
        rest = ", and was not run on the remaining files" if runner.gave_up(memory) else ""
        warn(
            f"The check of {memory.topic} timed out on {_some(paths)}{rest}: simplify its pattern."
        )
    skipped: dict[str, list[str]] = {}
    for path in filter(wanted, runner.skipped):
        skipped.setdefault(runner.skipped[path], []).append(path)
    for why, paths in skipped.items():
        warn(f"Skipped {count(len(paths), 'file')} ({why}): {_some(paths)}.")


def _some(paths: list[str]) -> str:
    more = len(paths) - _MOST_NAMED
    return ", ".join(paths[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
