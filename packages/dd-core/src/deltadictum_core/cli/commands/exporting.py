from pathlib import Path

import click
from attrs import asdict

from deltadictum_core.cli.memories import print_problems
from deltadictum_core.cli.options import examples, json_option, project_root, working_folder
from deltadictum_core.cli.output import done, print_json, print_table, say, warn
from deltadictum_core.errors import DDError
from deltadictum_core.export import guide, rule_files
from deltadictum_core.export.guide import Export
from deltadictum_core.export.writing import ExportPlan, apply_plan, plan_export
from deltadictum_core.machine import paths
from deltadictum_core.store.store import Store
from deltadictum_core.wording import count

_FORMATS = {
    "guide": (guide.guide, guide.GUIDE),
    "claude-rules": (rule_files.claude_rules, rule_files.CLAUDE_RULES),
    "cursor": (rule_files.cursor, rule_files.CURSOR),
    "copilot": (rule_files.copilot, rule_files.COPILOT),
}


@click.command(
    "export",
    epilog=examples("export --format cursor", "export --out -", "export --format guide --check"),
)
@click.option("--format", type=click.Choice(list(_FORMATS)), default="guide", show_default=True)
@click.option(
    "--out", type=click.Path(), help="The guide's file (- prints it), or the rules' folder."
)
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if the export is out of date.")
@json_option
def export_command(format: str, out: str | None, check: bool, as_json: bool) -> int:
    """Write the live memories as a guide or as rule files, for tools without hooks.

    The guide goes to docs/project-knowledge.md, and rules to a dd/ folder among the tool's own.
    Only files that an export wrote are ever replaced or removed.
    """
    if out == "-" and (format != "guide" or check or as_json):
        raise click.UsageError("`--out -` prints the guide, and goes with no other option.")
    root = project_root()
    snapshot = Store(root).load()
    print_problems([each for each in snapshot.problems if each.severity == "error"], stderr=True)
    place = out if out == "-" else _place(root, format, out)
    export = _FORMATS[format][0]([entry.memory for entry in snapshot.entries], place)
    if out == "-":
        print(export.files[place], end="")
        for item in export.unexpressed:
            warn(f"{item.topic}: {item.what}: {item.effect}")
        return 0
    plan = plan_export(root, export.files, format, None if format == "guide" else place)
    if not check:
        apply_plan(root, export.files, plan)
    if as_json:
        lost = [asdict(item) for item in export.unexpressed]
        print_json({"files": list(export.files), **asdict(plan), "unexpressed": lost})
    elif check:
        _print_check(plan, place)
    else:
        _print_export(export, plan, place, len(snapshot.live))
    return int(check and bool(plan.write or plan.remove))


def _place(root: Path, format: str, out: str | None) -> str:
    """Where the export goes: from the root if that is inside the project, or else absolute."""
    default = _FORMATS[format][1]
    if out is None:
        if paths.inside(root.as_posix(), default) is None:
            raise DDError(f"{default} leads out of the project through a link: give --out.")
        return default
    full = paths.absolute(out, working_folder())
    if format == "guide" and (Path(full).is_dir() or out.endswith(("/", "\\"))):
        full = f"{full}/{Path(default).name}"
    elif format != "guide" and Path(full).is_file():
        raise DDError(f"{out} is a file, and {format} writes a folder: give another --out.")
    return paths.relative(full, root.as_posix()) or full


def _print_check(plan: ExportPlan, place: str) -> None:
    for path in plan.write:
        state = "was not written by this export" if path in plan.foreign else "is out of date"
        say(f"{path} {state}")
    for path in plan.remove:
        say(f"{path} has no live memory")
    if plan.write or plan.remove:
        say("Run the same command without --check.")
    else:
        done(f"{place} is up to date")


def _print_export(export: Export, plan: ExportPlan, place: str, live: int) -> None:
    changes = f" ({count(len(plan.write), 'file')} written, {len(plan.remove):,} removed)"
    done(f"Exported {count(live, 'memory')} to {place}", (changes, "dim"))
    if export.unexpressed:
        say()
        rows = [[item.topic, f"{item.what}: {item.effect}"] for item in export.unexpressed]
        print_table(rows, ["memory", "not expressed, and what happens instead"])
