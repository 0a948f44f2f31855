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
    compiled = {note.id for key in (FILE_CHECKS, COMMAND_CHECKS) for note in index.checks(key)}
    for entry in checked:
        try:
            if entry.memory.check and entry.memory.id not in compiled:
                compile_check(entry.memory.check)
        except BadCheck as error:
            warn(f"The check of {entry.memory.topic} is left out ({entry.path}): {error}")


def warn_of_unjudged(runner: CheckRunner, wanted: Callable[[str], bool]) -> None:
    slow: dict[CompiledMemory, list[str]] = {}
    for note, path in dict.fromkeys(runner.timed_out):
        if wanted(path) or runner.gave_up(note):
            slow.setdefault(note, []).append(path)
    for note, paths in slow.items():
        rest = ", and was not run on the remaining files" * runner.gave_up(note)
        warn(f"The check of {note.topic} timed out on {_some(paths)}{rest}: simplify its pattern.")
    skipped: dict[str, list[str]] = {}
    for path in filter(wanted, runner.skipped):
        skipped.setdefault(runner.skipped[path], []).append(path)
    for why, paths in skipped.items():
        warn(f"Skipped {count(len(paths), 'file')} ({why}): {_some(paths)}.")


def _some(paths: list[str]) -> str:
    more = len(paths) - _MOST_NAMED
    return ", ".join(paths[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
