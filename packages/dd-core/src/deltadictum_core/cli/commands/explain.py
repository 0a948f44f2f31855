import json
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

import click

from deltadictum_core import delivery
from deltadictum_core.branch_summary import summarise_branch
from deltadictum_core.cli.choosing import memories_here, personal_option
from deltadictum_core.cli.memories import label_part, print_problems, topics, warn_of_skipped
from deltadictum_core.cli.options import examples, find_project, json_option, working_folder
from deltadictum_core.cli.output import print_json, print_paragraph, print_table, say, symbol, warn
from deltadictum_core.cli.reports.branch import as_markdown, print_summary
from deltadictum_core.events import Call, Change, Event, Outcome, PowerShellLine
from deltadictum_core.explanation import (
    Explanation,
    MemoryExplanation,
    action_of,
    explain,
    from_root,
)
from deltadictum_core.failures import failure_events
from deltadictum_core.limits import JUDGED_FILE_BYTES
from deltadictum_core.machine import git, paths
from deltadictum_core.machine.system import file_type
from deltadictum_core.prompts import prompt_events
from deltadictum_core.settings import load_settings
from deltadictum_core.shell.reader import read_command
from deltadictum_core.sources.combined import CombinedStore
from deltadictum_core.tool_calls import tool_call
from deltadictum_core.wording import count

_PATH = click.Path(readable=False)
_HOLDS = "  (holds the call)"
_action = partial(click.option, multiple=True)


@click.command(
    "explain",
    epilog=examples(
        "explain --edit src/app.py",
        "explain --run 'cd tests && grep -n open_store test_store.py'",
        "explain --shell powershell --run 'Remove-Item -Recurse db'",
        'explain --tool linear/create_issue --input \'{"title": "Outage"}\'',
        "explain --run 'mise install' --output 'are not trusted'",
        "explain --prompt 'add a migration' db/no-downgrades",
        "explain --base origin/main --format markdown",
    ),
)
@_action("--read", type=_PATH, help="Reading a file.")
@_action("--edit", type=_PATH, help="Editing a file.")
@_action("--write", type=_PATH, help="Creating a file, or replacing it whole.")
@_action("--search", metavar="TEXT", help="Searching for TEXT.")
@_action("--run", metavar="CMD", help="Running a shell command. It is only read, never run.")
@click.option(
    "--shell",
    type=click.Choice(["posix", "powershell"], case_sensitive=False),
    default="posix",
    help="The shell that --run is written for.",
)
@_action("--prompt", metavar="TEXT", help="A message from the user.")
@_action("--tool", metavar="NAME", help="Calling a tool: server/tool for MCP, or WebFetch.")
@_action("--input", metavar="JSON", help="The input of --tool; one for each, in order.")
@click.option("--output", metavar="TEXT", help="What the command or tool printed as it failed.")
@click.option(
    "--status", type=int, help="Its exit status, 1 unless given. A pipe may have made it 0."
)
@click.option("--branch", metavar="NAME", help="Act as if this branch were checked out.")
@click.option("--text", default="", help="What --edit or --write writes, for `symbols` and checks.")
@click.option("--in", "within", type=_PATH, default=".", help="Where --search looks.")
@click.option("--base", metavar="REF", help="Explain what changed since this branch left REF.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "json"]),
    default="text",
    help="How to print; markdown, with --base, suits a comment or a reviewing agent.",
)
@personal_option
@click.argument("memory", required=False, shell_complete=topics())
@json_option
def explain_command(
    memory: str | None,
    base: str | None,
    form: str,
    personal: bool,
    branch: str | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Show the events that actions make, which memories fire, and through which fields.

    It also shows what checks make of them, whether they would be held, and how many tokens
    would arrive. With MEMORY, say why that one fires or does not. Each action may be repeated.

    With --base, list instead the memories that bear on a branch's changes, by file, and the
    evidence that the branch made stale. That leaves out personal memories, unless --personal.
    """
    if as_json and form == "markdown":
        raise click.UsageError("Give --json or --format markdown, not both.")
    calls, as_json = _calls(given), as_json or form == "json"
    if base is not None:
        if calls or memory or branch:
            raise click.UsageError("--base explains a branch's changes: leave out the rest.")
        _explain_branch(base, "json" if as_json else form, personal)
        return
    if not calls:
        raise click.UsageError(
            "Name an action: --read, --edit, --write, --search, --run, --tool, --prompt or --base."
        )
    if form == "markdown":
        raise click.UsageError("--format markdown is for --base.")
    touched = [event.path for call in calls for event in call.events if event.path]
    memories = _memories_for(calls, touched)
    root, snapshot = memories.root, memories.load()
    folder = from_root(touched[0] if touched else working_folder(), root)
    named = snapshot.find(memory, folder=folder or "") if memory else None
    result = explain(root, snapshot, calls, named, branch, working_folder())
    if as_json:
        print_json(result.to_data())
    else:
        _print_events(root, result)
        _print_firings(result)
        _print_checks(result)
        if result.verdict:
            _print_verdict(result.verdict)
    warn_of_skipped(snapshot)
    print_problems(load_settings(root).problems, stderr=True)  # They name wrappers, for one.


def _memories_for(calls: list[Call], touched: list[str]) -> CombinedStore:
    """As in a hook, a file in another project further down gets that project's memories.

    One project is explained at a time, so the events of any other are taken out of `calls`.
    """
    here = find_project()
    above = here.as_posix() if here else working_folder()
    roots = {path: paths.find_root(path) or "" for path in touched}
    inner = {path: root for path, root in roots.items() if paths.relative(root, above)}
    owners = {inner.get(event.path) for call in calls for event in call.events}
    if len(owners) == 1 and (root := owners.pop()):
        return CombinedStore(Path(root), near=touched)
    for call in calls:
        call.events = [event for event in call.events if event.path not in inner]
    for root in dict.fromkeys(inner.values()):
        warn(f"{root} is a project of its own, so its files are left out: explain them alone.")
    return memories_here(near=touched)


@git.failures_raise()
def _explain_branch(base: str, form: str, personal: bool) -> None:
    memories = memories_here(personal=personal)
    summary = summarise_branch(memories.root, memories.load(), base)
    if form == "json":
        print_json(summary.to_data())
    elif form == "markdown":
        print("\n".join(as_markdown(summary)))
    else:
        print_summary(summary)
    warn_of_skipped(memories.load())


def _calls(given: dict[str, Any]) -> list[Call]:
    """One call for all the actions on files and prompts, and one for each command and tool."""
    if len(given["input"]) > len(given["tool"]):
        raise click.UsageError("Each --input belongs to a --tool.")
    kind, tool = (PowerShellLine, "PowerShell") if given["shell"] == "powershell" else (str, "Bash")
    lines = map(kind, given["run"])
    calls = [Call(read_command(line, working_folder()), line, tool) for line in lines]
    calls += [_tool_call(*it) for it in zip_longest(given["tool"], given["input"], fillvalue="{}")]
    output, status = given["output"], given["status"]
    if output is not None or status is not None:
        calls = calls or [Call([])]
        for call in calls:
            outcome = Outcome(call, 1 if status is None else status, output or "")
            call.events = [*call.events, *failure_events(outcome)]
    kinds = [kind for kind in ("read", "edit", "write", "search", "prompt") if given[kind]]
    events = [
        event
        for kind in kinds
        for value in given[kind]
        for event in _events(kind, value, given["text"], given["within"])
    ]
    return [Call(events), *calls] if kinds else calls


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
        print_paragraph(
            (memory.topic, "cyan"),
            label_part(memory.source_label),
            (f"  {count(tokens, 'token')}", "dim"),
        )
    for hit in result.muted:
        print_paragraph((f"{hit.memory.topic} fires too, but you muted it.", "dim"))


def _print_checks(result: Explanation) -> None:
    if result.checks:
        say()
        say(("Checks", "bold"))
    for preview in result.checks:
        print_paragraph(
            (preview.memory.topic, "cyan"),
            label_part(preview.memory.source_label),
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
