import click
from attrs import asdict

from deltadictum_core.cli.memories import print_problems
from deltadictum_core.cli.options import examples, json_option, project_root
from deltadictum_core.cli.output import done, print_json, progress, say
from deltadictum_core.index.compile import compile_store
from deltadictum_core.layout import require_checked_out
from deltadictum_core.lint.linter import context_of, lint_store, lint_tree, moved_checks
from deltadictum_core.lint.rules import RULES, unreviewed
from deltadictum_core.machine import git
from deltadictum_core.wording import count


@click.command("lint", epilog=examples("lint", "lint --strict --require-reviewed"))
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--require-reviewed", is_flag=True, help="Fail on a live memory no person reviewed.")
@json_option
@git.failures_raise()
def lint_command(strict: bool, require_reviewed: bool, as_json: bool) -> int:
    """Find what keeps memories from arriving, or makes them noise.

    Bad files, checks that fail their examples, time out or lost their files to a move, and two
    live memories on a topic are errors, and exit 1. Triggers that cannot fire, broad triggers,
    single-word keywords, stale evidence and `dd-ignore` comments that name no memory are warnings.
    """
    require_checked_out(root := project_root())
    with progress("Reading memories"):
        context = context_of(root)
        problems = lint_store(context, (*RULES, unreviewed) if require_reviewed else RULES)
    with progress("Trying checks", len(context.coverage.files)) as step:
        problems += lint_tree(context, step)
    moved = {(problem.file, problem.field): problem for problem in moved_checks(context)}
    problems = [*(p for p in problems if (p.file, p.field) not in moved), *moved.values()]
    problems.sort(key=lambda problem: (problem.file, problem.line))
    errors = sum(problem.severity == "error" for problem in problems)
    memories = count(len(context.snapshot.entries), "memory")
    if as_json:
        print_json([asdict(problem) for problem in problems])
    elif problems:
        print_problems(problems)
        say()
        say((f"{count(errors, 'error')}, {count(len(problems) - errors, 'warning')}.", "bold"))
    else:
        done(f"No problems in {memories}.")
    return int(bool(errors or (strict and problems)))


@click.command("compile", epilog=examples("compile"))
@json_option
def compile_command(as_json: bool) -> None:
    """Bring the hooks' index up to date, reading only the files that changed.

    Hooks do this themselves when needed. Bad files are named and skipped; `lint` fails on them.
    """
    with progress("Compiling"):
        report = compile_store(project_root())
    live = count(report.live, "live memory")
    if as_json:
        print_json(asdict(report))
        return
    print_problems(report.problems, stderr=True)
    if report.written:
        done(f"Compiled {live}", (f" ({count(report.read, 'file')} read)", "dim"))
    else:
        done(f"The index is up to date, with {live}")
