import click
from attrs import asdict

from deltadictum_core.cli.choosing import memories_here, personal_option
from deltadictum_core.cli.memories import print_problems
from deltadictum_core.cli.options import examples, json_option, project_root
from deltadictum_core.cli.output import done, print_json, progress, say
from deltadictum_core.index.compile import compile_store
from deltadictum_core.layout import require_checked_out
from deltadictum_core.lint.all_sources import lint_sources
from deltadictum_core.lint.coverage import Coverage
from deltadictum_core.lint.linter import lint_tree
from deltadictum_core.lint.rules import RULES, Context, unreviewed
from deltadictum_core.machine import git
from deltadictum_core.wording import count


@click.command("lint", epilog=examples("lint", "lint --strict --require-reviewed"))
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--require-reviewed", is_flag=True, help="Fail on a live memory no person reviewed.")
@personal_option
@json_option
@git.failures_raise()
def lint_command(strict: bool, require_reviewed: bool, personal: bool, as_json: bool) -> int:
    """Find what keeps memories from arriving, or makes them noise.

    Bad files, checks that fail their examples, time out or lost their files to a move, and two
    live memories on a topic are errors, and exit 1. Triggers that cannot fire, broad triggers,
    single-word keywords, stale evidence and `dd-ignore` comments that name no memory are warnings.
    """
    memories = memories_here(personal=personal)
    require_checked_out(root := memories.root)
    with progress("Reading memories"):
        context = Context(root, memories.load(), Coverage.of(root))
        rules = (*RULES, unreviewed) if require_reviewed else RULES
        problems = lint_sources(memories, context.coverage, rules)
    with progress("Trying checks", len(context.coverage.files)) as step:
        problems += lint_tree(context, step)
    problems.sort(key=lambda problem: (problem.file, problem.line))
    errors = sum(problem.severity == "error" for problem in problems)
    if as_json:
        print_json([asdict(problem) for problem in problems])
    elif problems:
        print_problems(problems)
        say()
        say((f"{count(errors, 'error')}, {count(len(problems) - errors, 'warning')}.", "bold"))
    else:
        done(f"No problems in {count(len(context.snapshot.entries), 'memory')}.")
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
