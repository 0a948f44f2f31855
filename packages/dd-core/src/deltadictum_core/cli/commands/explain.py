import json
from pathlib import Path

import click

from deltadictum_core import delivery
from deltadictum_core.cli.memories import topics, warn_of_skipped
from deltadictum_core.cli.options import examples, json_option, project_root, working_folder
from deltadictum_core.cli.output import print_json, print_paragraph, print_table, say, symbol
from deltadictum_core.events import Call, Change, Event, Outcome
from deltadictum_core.explanation import Explanation, MemoryExplanation, action_of, explain
from deltadictum_core.failures import failure_events
from deltadictum_core.limits import JUDGED_FILE_BYTES
from deltadictum_core.machine import paths
from deltadictum_core.machine.system import file_type
from deltadictum_core.prompts import prompt_events
from deltadictum_core.shell.reader import read_command
from deltadictum_core.store.store import Store
from deltadictum_core.tool_calls import tool_call
from deltadictum_core.wording import count

_PATH = click.Path(readable=False)
_HOLDS = "  (holds the call)"


@click.command(
    "explain",
    epilog=examples(
        "explain --edit src/app.py",
        "explain --run 'cd tests && grep -n open_store test_store.py'",
        'explain --tool linear/create_issue --input \'{"title": "Outage"}\'',
        "explain --run 'mise install' --output 'Config files are not trusted'",
        "explain --prompt 'add a migration' db/no-downgrades",
    ),
)
@click.option("--read", type=_PATH, help="Reading a file.")
@click.option("--edit", type=_PATH, help="Editing a file.")
@click.option("--write", type=_PATH, help="Creating a file, or replacing it whole.")
@click.option("--search", metavar="TEXT", help="Searching for TEXT.")
@click.option("--run", metavar="CMD", help="Running a shell command. It is only read, never run.")
@click.option("--prompt", metavar="TEXT", help="A message from the user.")
@click.option("--tool", metavar="NAME", help="Calling a tool: server/tool for MCP, or WebFetch.")
@click.option("--input", "tool_input", metavar="JSON", default="{}", help="The input of --tool.")
@click.option("--output", metavar="TEXT", help="What the command or tool printed as it failed.")
@click.option(
    "--status", type=int, help="Its exit status, 1 unless given. A pipe may have made it 0."
)
@click.option("--branch", metavar="NAME", help="Act as if this branch were checked out.")
@click.option("--text", default="", help="What --edit or --write writes, for `symbols` and checks.")
@click.option("--in", "within", type=_PATH, default=".", help="Where --search looks.")
@click.argument("memory", required=False, shell_complete=topics())
@json_option
def explain_command(
    memory: str | None,
    text: str,
    within: str,
    tool: str | None,
    tool_input: str,
    output: str | None,
    status: int | None,
    branch: str | None,
    as_json: bool,
    **actions: str | None,
) -> None:
    """Show the events that an action makes, which memories fire, and through which fields.

    It also shows what checks make of the action, whether it would be held, and how many tokens
    would arrive. With MEMORY, say why that one fires or does not.
    """
    given = {kind: value for kind, value in actions.items() if value is not None}
    has_run = output is not None or status is not None
    if not (given or tool or has_run):
        raise click.UsageError(
            "Name an action: --read, --edit, --write, --search, --run, --tool, --prompt."
        )
    root = project_root()
    call = _tool_call(tool, tool_input) if tool else Call([], given.get("run", ""))
    if "run" in given and not tool:
        call.tool = "Bash"
    failures = (
        failure_events(Outcome(call, 1 if status is None else status, output or ""))
        if has_run
        else []
    )
    events = [e for kind, value in given.items() for e in _events(kind, value, text, within)]
    events += call.events + failures
    snapshot = Store(root).load()
    named = snapshot.find(memory) if memory else None
    result = explain(root, snapshot, events, named, given.get("run", call.command), branch)
    if as_json:
        print_json(result.to_data())
    else:
        _print_events(root, result)
        _print_firings(result)
        _print_checks(result)
        if result.verdict:
            _print_verdict(result.verdict)
    warn_of_skipped(snapshot)


def _tool_call(name: str, tool_input: str) -> Call:
    try:
        given = json.loads(tool_input)
    except ValueError:
        given = None
    if not isinstance(given, dict):
        raise click.BadParameter(
            'give a JSON object, such as {"title": "x"}.', param_hint="--input"
        )
    return tool_call(name, given, working_folder())


def _events(kind: str, value: str, text: str, within: str) -> list[Event]:
    cwd = working_folder()
    if kind == "run":
        return read_command(value, cwd)
    if kind == "prompt":
        return prompt_events(value, cwd)
    if kind == "search":
        return [Event(kind, paths.absolute(within, cwd), value)]
    path = paths.absolute(value, cwd)
    kinds = [kind, "edit"] if kind == "write" and file_type(path) else [kind]
    if kind == "read" or not text:
        return [Event(each, path) for each in kinds]
    # Where an edit would put its text is not known: checks see it as the file's last lines.
    append = kind == "edit"
    ends_open = append and (paths.read_file(path, JUDGED_FILE_BYTES) or b"\n")[-1:] != b"\n"
    change = Change(f"\n{text}" if ends_open else text, append=append)
    return [Event(each, path, text, change=change) for each in kinds]


def _subject(event: Event) -> str:
    if event.kind == "search" and event.text:
        return f"{event.text!r} in {event.path or '.'}"
    if event.kind == "tool":
        return event.tools[0]
    if event.kind == "failure":
        hidden = " (status hidden: only `output` can fire)" if event.unconfirmed else ""
        return delivery.shortened(" ".join(event.text.split()) or "no output", 60) + hidden
    return event.path or event.text or "."


def _print_events(root: Path, result: Explanation) -> None:
    say(("Events", "bold"))
    rows = [(event.kind, _subject(event)) for event in result.events]
    rows += [(event.kind, f"{event.path} (outside {root}, ignored)") for event in result.outside]
    print_table([[(kind, "magenta"), subject] for kind, subject in rows], indent=2)
    if not rows:
        say("  None: this touches no file and runs nothing.")


def _print_firings(result: Explanation) -> None:
    say()
    waiting = result.message.waiting
    arriving = [hit for hit in result.hits if hit.memory not in waiting]
    if result.hits:
        size = f", in a message of about {count(result.tokens, 'token')}"
        say((f"{count(len(arriving), 'memory')} would arrive", "bold"), size)
    else:
        say(("No memory fires.", "bold"))
    for hit in arriving:
        route = f"triggers[{hit.trigger}] {' and '.join(hit.fields) or 'on'}"
        print_paragraph(
            (hit.memory.topic, "cyan"),
            (f"  through {route}, at {action_of(hit.event)}", "dim"),
            (_HOLDS if hit.memory.topic in result.held_by else "", "yellow"),
        )
        print_paragraph(delivery.render(hit.memory), indent=4)
    if waiting:
        say()
        say(
            (f"{count(len(waiting), 'memory')} would not fit", "bold"),
            ", and would wait for a later call",
        )
    for memory in waiting:
        tokens = delivery.estimate_tokens(delivery.render(memory))
        print_paragraph((memory.topic, "cyan"), (f"  {count(tokens, 'token')}", "dim"))
    for hit in result.muted:
        print_paragraph((f"{hit.memory.topic} fires too, but you muted it.", "dim"))


def _print_checks(result: Explanation) -> None:
    if result.checks:
        say()
        say(("Checks", "bold"))
    for preview in result.checks:
        print_paragraph(
            (preview.memory.topic, "cyan"),
            (f"  {preview.outcome}", "red" if preview.findings else "dim"),
            (_HOLDS if preview.holds else "", "yellow"),
        )
        if preview.findings != []:
            print_paragraph(
                preview.findings[0].message if preview.findings else preview.check.say, indent=4
            )
    if result.held_by:
        say()
        say(("The call would be held once", "bold"), ", and its repeat would pass.")


def _print_verdict(verdict: MemoryExplanation) -> None:
    mark = (symbol("✓", "+"), "green") if verdict.fires else (symbol("✗", "x"), "red")
    say()
    say(mark, (f" {verdict.topic} {'fires' if verdict.fires else 'does not fire'}", "bold"))
    for reason in verdict.reasons:
        print_paragraph(reason)
