import click
from attrs import asdict

from deltadictum_core.cli.memories import print_problems
from deltadictum_core.cli.options import examples, json_option, project_root
from deltadictum_core.cli.output import done, print_json, progress
from deltadictum_core.index.compile import compile_store
from deltadictum_core.wording import count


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
