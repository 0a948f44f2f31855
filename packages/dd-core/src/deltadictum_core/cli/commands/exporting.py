from pathlib import Path

import click
from attrs import asdict

from deltadictum_core.cli.memories import print_problems
from deltadictum_core.cli.options import examples, json_option, nearest_root, working_folder
from deltadictum_core.cli.output import done, print_json, print_table, say, warn
from deltadictum_core.errors import DDError
from deltadictum_core.export import guide, rule_files
from deltadictum_core.export.names import is_exported
from deltadictum_core.limits import MEMORIES, MEMORY_FILE_BYTES
from deltadictum_core.machine import paths
from deltadictum_core.model.documents import decode_text
from deltadictum_core.store.disk import replace_file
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
    root = nearest_root()
    snapshot = Store(root).load()
    print_problems([each for each in snapshot.problems if each.severity == "error"], stderr=True)
    place = out if out == "-" else _place(root, format, out)
    export = _FORMATS[format][0]([entry.memory for entry in snapshot.entries], place)
    if out == "-":
        print(export.files[place], end="")
        for item in export.unexpressed:
            warn(f"{item.topic}: {item.what}: {item.effect}")
        return 0
    plan = _plan(root, export.files, format, place)
    if not check:
        _apply(root, export.files, **plan)
    if as_json:
        lost = [asdict(item) for item in export.unexpressed]
        print_json({"files": list(export.files), **plan, "unexpressed": lost})
    elif check:
        _print_check(place, **plan)
    else:
        changes = f" ({count(len(plan['write']), 'file')} written, {len(plan['remove']):,} removed)"
        done(f"Exported {count(len(snapshot.live), 'memory')} to {place}", (changes, "dim"))
        if rows := [[each.topic, f"{each.what}: {each.effect}"] for each in export.unexpressed]:
            say()
            print_table(rows, ["memory", "not expressed, and what happens instead"])
    return int(check and any(plan.values()))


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


def _plan(root: Path, files: dict[str, str], format: str, place: str) -> dict[str, list[str]]:
    """The paths to write, the outdated exports to remove, and foreign files that are in the way."""
    present = {path: _text(root / path) for path in files}
    write = [path for path, text in files.items() if present[path] != text]
    taken = {path: text for path in write if (text := present[path]) is not None}
    foreign = [path for path, text in taken.items() if not is_exported(text, format)]
    listed = [] if format == "guide" else sorted((root / place).glob("*.md*"))
    others = [path for file in listed if (path := f"{place}/{file.name}") not in files]
    remove = [path for path in others if is_exported(_text(root / path) or "", format)]
    return {"write": write, "remove": remove, "foreign": foreign}


def _text(file: Path) -> str | None:
    """The file's text: None if there is no file, and empty if it is a link or is not text."""
    if not (file.is_symlink() or file.exists()):
        return None
    try:
        return decode_text(paths.read_file(str(file), MEMORIES * MEMORY_FILE_BYTES) or b"")
    except DDError:
        return ""


def _apply(
    root: Path, files: dict[str, str], write: list[str], remove: list[str], foreign: list[str]
) -> None:
    if foreign:
        more = f" (and {len(foreign) - 1} more)" if len(foreign) > 1 else ""
        raise DDError(
            f"{foreign[0]}{more} was not written by this export, so nothing was changed: "
            "move it away, or choose another place with --out."
        )
    for path in write:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        replace_file(root / path, files[path].encode())
    for path in remove:
        (root / path).unlink()


def _print_check(place: str, write: list[str], remove: list[str], foreign: list[str]) -> None:
    for path in write:
        state = "was not written by this export" if path in foreign else "is out of date"
        say(f"{path} {state}")
    for path in remove:
        say(f"{path} has no live memory")
    if write or remove:
        say("Run the same command without --check.")
    else:
        done(f"{place} is up to date")
