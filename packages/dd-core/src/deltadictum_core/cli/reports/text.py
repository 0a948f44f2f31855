"""Findings as a compiler shows them: the place, the line with a caret, and the reason.

What `check` could not judge goes to standard error, in every format.
"""

from collections.abc import Callable, Sequence

from rich.cells import cell_len

from deltadictum_core.checks.compiling import BadCheck, compile_check
from deltadictum_core.checks.memory_changes import MemoryChange
from deltadictum_core.checks.moved_files import LostGlob
from deltadictum_core.checks.runner import CheckRunner, Finding
from deltadictum_core.cli.memories import label_part
from deltadictum_core.cli.output import print_paragraph, print_table, say, warn
from deltadictum_core.index.reader import FILE_CHECKS, CompiledMemory, Index
from deltadictum_core.store.store import Entry
from deltadictum_core.unseen import one_line, spell_out
from deltadictum_core.wording import count, some

# Of a minified line, only this many characters before the finding and from it on are shown.
_BEFORE, _FROM = 60, 100
_MOST_NAMED = 5


def print_findings(findings: Sequence[Finding]) -> None:
    """A memory's reason comes with its first finding only."""
    explained = set()
    for finding in findings:
        memory, severity = finding.memory, finding.check.severity
        colour = "red" if severity == "error" else "yellow"
        say(
            (f"{one_line(finding.path)}:{finding.line}:{finding.column}: ", "bold"),
            (f"{severity}: ", colour),
            one_line(finding.message),
            (f" [{memory.topic}]", "cyan"),
            label_part(memory.source_label),
        )
        if not finding.check.companions:
            _print_source(finding, colour)
        if memory not in explained:
            explained.add(memory)
            print_paragraph(("Why: ", "bold"), one_line(f"{memory.title} - {memory.body}"))
        say()
    errors = sum(finding.check.severity == "error" for finding in findings)
    totals = f"{count(errors, 'error')}, {count(len(findings) - errors, 'warning')}."
    say((totals, "bold"), (" A `dd-ignore: <topic>` comment keeps a line as it is.", "dim"))


def _print_source(finding: Finding, colour: str) -> None:
    line, start = finding.source, finding.column - 1
    end = finding.end_column - 1 if finding.end_line == finding.line else len(line)
    first, last = max(0, start - _BEFORE), start + _FROM
    before = ("..." if first else "") + _shown(line[first:start])
    after = _shown(line[start:last]) + ("..." if len(line) > last else "")
    carets = "^" * max(1, cell_len(_shown(line[start : min(end, last)])))
    number = f"  {finding.line}"
    say((f"{number} | ", "dim"), before, after)
    say((f"{' ' * len(number)} | ", "dim"), " " * cell_len(before), (carets, f"bold {colour}"))


def _shown(text: str) -> str:
    return spell_out(text.replace("\t", "    "))


def print_lost_globs(lost: Sequence[LostGlob]) -> None:
    for glob in lost:
        severity = ("error: ", "red") if glob.moved_to else ("warning: ", "yellow")
        say((f"{one_line(glob.entry.path)}: ", "bold"), severity, one_line(str(glob)))


def print_memory_changes(changes: Sequence[MemoryChange]) -> None:
    if not changes:
        return
    say()
    say(("Memories that this branch changed or removed", "bold"))
    print_table([[(change.topic, "cyan"), change.what] for change in changes], indent=2)


def warn_of_left_out(checked: Sequence[Entry], index: Index) -> int:
    """Name the checks that cannot run, and give their number."""
    left_out = 0
    compiled = {memory.id for memory in index.checks(FILE_CHECKS)}
    for entry in checked:
        try:
            if entry.memory.check and entry.memory.id not in compiled:
                compile_check(entry.memory.check)
        except BadCheck as error:
            warn(f"The check of {entry.memory.topic} is left out ({entry.path}): {error}")
            left_out += 1
    return left_out


def warn_of_unjudged(runner: CheckRunner, wanted: Callable[[str], bool]) -> int:
    """Name the time-outs and the skipped files, and give the number of checks that timed out."""
    slow: dict[CompiledMemory, list[str]] = {}
    for memory, path in dict.fromkeys(runner.timed_out):
        if wanted(path) or runner.gave_up(memory):
            slow.setdefault(memory, []).append(path)
    for memory, paths in slow.items():
        rest = ", and was not run on the remaining files" if runner.gave_up(memory) else ""
        files = some(paths, _MOST_NAMED)
        warn(f"The check of {memory.topic} timed out on {files}{rest}: simplify its pattern.")
    skipped: dict[str, list[str]] = {}
    for path in filter(wanted, runner.skipped):
        skipped.setdefault(runner.skipped[path], []).append(path)
    for why, paths in skipped.items():
        warn(f"Skipped {count(len(paths), 'file')} ({why}): {some(paths, _MOST_NAMED)}.")
    return len(slow)
