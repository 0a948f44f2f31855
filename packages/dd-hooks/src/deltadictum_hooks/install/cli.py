"""`deltadictum install` and `deltadictum uninstall`."""

import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click
from attrs import asdict

from deltadictum_core.api import output
from deltadictum_core.api.output import examples, find_project, json_option, working_folder
from deltadictum_core.api.system import DDError
from deltadictum_hooks.install.actions import InstallReport, install, uninstall
from deltadictum_hooks.install.exclude import exclude_file
from deltadictum_hooks.install.hosts import HOSTS, Host
from deltadictum_hooks.install.installation import (
    Installation,
    project_installations,
    repository_installations,
)
from deltadictum_hooks.install.launcher import has_capture

_VERBS = {"write": ("Wrote", "to"), "remove": ("Removed", "from")}
_PARTS = {
    "hooks": "DD's hooks",
    "permission": "the inbox's permission rule",
    "skill": "a skill",
    "exclusions": "DD's git exclusions",
}


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    user = click.option("--user", is_flag=True, help="For every project of yours that has .dd/.")
    dry_run = click.option("--dry-run", is_flag=True, help="Only say what would change.")
    return user(dry_run(json_option(command)))


@click.command(
    "install",
    epilog=examples("install", "install --host codex", "install --host claude-code --user"),
)
@click.option(
    "--host",
    "name",
    type=click.Choice(list(HOSTS)),
    help="The harness to connect.  [default: each one found]",
)
@click.option(
    "--allow-inbox/--no-allow-inbox",
    default=None,
    help="Let the agent write to .dd/inbox/ without asking you.  [default: ask]",
)
@_shared_options
# The last resort of an installed command whose interpreter is gone; see `launcher`.
@click.option("--run-hook", is_flag=True, hidden=True)
def install_command(
    name: str | None,
    allow_inbox: bool | None,
    user: bool,
    dry_run: bool,
    as_json: bool,
    run_hook: bool,
) -> None:
    """Connect DD to a coding agent's harness, keeping your other hooks and settings."""
    if run_hook:
        from deltadictum_hooks.entry import main

        sys.argv[1:] = [name or ""]
        main()
        return
    project = None if user else _project()
    hosts = [HOSTS[name]] if name else _present_hosts(project)
    by_host = [
        project_installations(host, project) if project else [Installation(host)] for host in hosts
    ]
    targets, firsts = [target for each in by_host for target in each], [each[0] for each in by_host]
    may_offer = allow_inbox is None and not (as_json or dry_run)
    lacking = next(filter(_lacks_inbox_rule, firsts), None) if may_offer else None
    if lacking and sys.stdin.isatty() and sys.stdout.isatty():
        rule = lacking.host.inbox_rule
        question = f"Let the agent propose memories without asking you each time ({rule})?"
        allow_inbox = click.confirm(question, default=True)
    report = install(targets, dry_run=dry_run, allow_inbox=allow_inbox)
    report.warnings += [warning for host in hosts for warning in _rival_copies(host, user)]
    report.trust_steps += [
        f"{target.host.title} skips hooks until you trust them: {target.trust_step}."
        for target in firsts
        if target.trust_step
    ]
    _show(report, as_json, f"DD is already installed for {', '.join(h.title for h in hosts)}.")
    if as_json or dry_run:
        return
    if lacking and allow_inbox is None:
        offer = f"To let the agent propose memories unprompted ({lacking.host.inbox_rule}), run"
        output.next_step(offer, f"{lacking.install_line} --allow-inbox")
    if find_project() is None:
        output.next_step("DD stays silent in a project until you run there", "deltadictum init")
    else:
        whose = "agent" if hosts[1:] else hosts[0].title
        output.next_step(f"Start a new {whose} session, or check with", "deltadictum doctor")


@click.command("uninstall", epilog=examples("uninstall", "uninstall --host claude-code --user"))
@click.option("--host", "name", type=click.Choice(list(HOSTS)), help="[default: every harness]")
@_shared_options
def uninstall_command(name: str | None, user: bool, dry_run: bool, as_json: bool) -> None:
    """Remove DD's hooks and skills from a harness. Your memories stay."""
    report = InstallReport(dry_run)
    for host in [HOSTS[name]] if name else HOSTS.values():
        targets = [Installation(host)] if user else repository_installations(host, _project())
        if usable := [target for target in targets if name or target.is_usable()]:
            report.changes += uninstall(usable, dry_run=dry_run).changes
        report.warnings += [
            f"DD stays installed in {target.settings_file}: "
            f"`deltadictum uninstall{'' if user else ' --user'}` removes that."
            for target in _other_installations(host, user)
        ]
    _show(report, as_json, f"DD is not installed {'for this user' if user else 'in this project'}.")


def _present_hosts(project: Path | None) -> list[Host]:
    if found := [host for host in HOSTS.values() if host.is_present(project)]:
        return found
    raise DDError(f"Found no harness here: name one with --host ({', '.join(HOSTS)}).")


def _lacks_inbox_rule(target: Installation) -> bool:
    return bool(target.host.inbox_rule) and has_capture() and not target.has_inbox_rule()


def _project() -> Path:
    root, folder = find_project(), Path(working_folder())
    if root is None and exclude_file(folder) is None:
        raise DDError("This folder is not in a project: `cd` to one, or add --user.")
    return root or folder


def _other_installations(host: Host, user: bool) -> list[Installation]:
    """The user's installation if the command is about the project's, and the other way round."""
    found = []
    for target in (
        project_installations(host, Path(working_folder())) if user else [Installation(host)]
    ):
        with suppress(DDError):  # A broken file there is `doctor`'s business.
            found += [target] if target.is_installed() else []
    return found


def _rival_copies(host: Host, user: bool) -> list[str]:
    others = _other_installations(host, user)
    if others and not host.runs_duplicates_once:
        removal = f"deltadictum uninstall --host {host.name}{'' if user else ' --user'}"
        return [f"{host.title} would also run {others[0].settings_file}: `{removal}` removes that."]
    return [
        f"{target.settings_file} runs another copy of DD, so {host.title} would run both: "
        f"`{target.install_line}` points it at this one."
        for target in others
        if target.installed_groups() != target.wanted_groups()
    ]


def _show(report: InstallReport, as_json: bool, unchanged: str) -> None:
    if as_json:
        output.print_json(asdict(report))
        return
    for change in report.changes:
        verb, preposition = _VERBS[change.action]
        what = f"{_PARTS[change.part]} {preposition} {_short(change.path)}"
        if report.dry_run:
            output.say(f"Would {change.action} {what}")
        else:
            output.done(f"{verb} {what}")
    if not report.changes:
        output.say(f"{unchanged} Nothing to change.")
    for warning in report.warnings + report.trust_steps:
        output.warn(warning)


def _short(path: Path) -> Path:
    here = Path(working_folder())
    return path.relative_to(here) if path.is_relative_to(here) else path
