import click

from deltadictum_core.cli.options import examples, find_project, json_option
from deltadictum_core.cli.output import print_json, print_paragraph, progress, say, symbol
from deltadictum_core.doctor import diagnose
from deltadictum_core.unseen import one_line
from deltadictum_core.wording import count

_MARKS = {"ok": ("✓", "+", "green"), "warning": ("!", "!", "yellow"), "problem": ("✗", "x", "red")}


@click.command("doctor", epilog=examples("doctor", "doctor --json"))
@json_option
def doctor_command(as_json: bool) -> int:
    """Find out whether DD is working here, with a fix for whatever is not.

    It sends a payload through each installed hook and shows the failures that hooks have logged.
    Problems exit 1; warnings do not.
    """
    with progress("Checking"):
        found = list(diagnose(find_project()))
    levels = [diagnosis.level for diagnosis in found]
    if as_json:
        print_json([diagnosis._asdict() for diagnosis in found])
        return int("problem" in levels)
    for level, message, fix in found:
        fancy, plain, style = _MARKS[level]
        say((f"{symbol(fancy, plain)} ", style), one_line(message))
        if fix:
            print_paragraph(("Fix: ", "dim"), (one_line(fix), "cyan"))
    say()
    tally = [
        count(levels.count(level), level) for level in ("problem", "warning") if level in levels
    ]
    say((f"{', '.join(tally) or 'All is well'}.", "bold"))
    return int("problem" in levels)
