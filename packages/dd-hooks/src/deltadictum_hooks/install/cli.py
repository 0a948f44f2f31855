"""`deltadictum install` and `deltadictum uninstall`."""

import os
import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click
from attrs import asdict

from deltadictum_core.api import output
from deltadictum_core.api.output import examples, find_project, json_option, working_folder
from deltadictum_core.api.system import DDError
from deltadictum_hooks.install.actions import InstallReport, install, prepare_team_hook, uninstall
from deltadictum_hooks.install.exclude import exclude_file
from deltadictum_hooks.install.hosts import HOSTS, Host
from deltadictum_hooks.install.installation import (
    Installation,
    project_installations,
    repository_installations,
)
from deltadictum_hooks.install.launcher import has_capture
from deltadictum_hooks.install.shared_file import TEAM_VARIABLE
from deltadictum_hooks.install.skills import written_skills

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
    team = click.option("--team", is_flag=True, help="In the files that your team commits.")
    return user(team(dry_run(json_option(command))))


@click.command(
    "install",
    epilog=examples(
        "install", "install --host codex", "install --host claude-code --user", "install --team"
    ),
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
# How a hook command runs the DD on PATH; see `launcher` and `shared_file`.
@click.option("--run-hook", is_flag=True, hidden=True)
def install_command(
    name: str | None,
    allow_inbox: bool | None,
    user: bool,
    team: bool,
    dry_run: bool,
    as_json: bool,
    run_hook: bool,
) -> None:
    """Connect DD to a coding agent's harness, keeping your other hooks and settings."""
    if run_hook:
        _run_hook(name or "")
        return
    project, hosts = _project_and_hosts(name, user, team, only_present=True)
    by_host = [_targets(host, project, team, project_installations) for host in hosts]
    targets, firsts = [target for each in by_host for target in each], [each[0] for each in by_host]
    may_offer = allow_inbox is None and not (as_json or dry_run or team)
    lacking = next(filter(_lacks_inbox_rule, firsts), None) if may_offer else None
    if lacking and sys.stdin.isatty() and sys.stdout.isatty():
        rule = lacking.host.inbox_rule
        question = f"Let the agent propose memories without asking you each time ({rule})?"
        allow_inbox = click.confirm(question, default=True)
    report = install(targets, dry_run=dry_run, allow_inbox=allow_inbox)
    report.warnings += [warning for target in firsts for warning in _rival_copies(target)]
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
    if team:
        _say_what_to_commit(firsts)
    if find_project() is None:
        output.next_step("DD stays silent in a project until you run there", "deltadictum init")
    else:
        whose = "agent" if hosts[1:] else hosts[0].title
        output.next_step(f"Start a new {whose} session, or check with", "deltadictum doctor")


@click.command("uninstall", epilog=examples("uninstall", "uninstall --host claude-code --user"))
@click.option("--host", "name", type=click.Choice(list(HOSTS)), help="[default: every harness]")
@_shared_options
def uninstall_command(
    name: str | None, user: bool, team: bool, dry_run: bool, as_json: bool
) -> None:
    """Remove DD's hooks and skills from a harness. Your memories stay."""
    project, hosts = _project_and_hosts(name, user, team, only_present=False)
    by_host = [_targets(host, project, team, repository_installations) for host in hosts]
    usable = [
        target
        for targets in by_host
        for target in targets
        if name or (target.is_usable() and not target.is_broken_without_dd())
    ]
    report = uninstall(usable, dry_run=dry_run)
    report.warnings += [
        f"DD stays installed in {other.settings_file}: "
        f"`{f'deltadictum uninstall {other.option}'.rstrip()}` removes that."
        for targets in by_host
        for other in _other_installations(targets[0])
    ]
    whose = "for this user" if user else "for the team" if team else "in this project"
    _show(report, as_json, f"DD is not installed {whose}.")


def _run_hook(name: str) -> None:
    from deltadictum_hooks.entry import main

    if os.environ.get(TEAM_VARIABLE) and not prepare_team_hook(HOSTS[name], Path.cwd()):
        sys.stdin.buffer.read()
        return
    sys.argv[1:] = [name]
    main()


def _project_and_hosts(
    name: str | None, user: bool, team: bool, *, only_present: bool
) -> tuple[Path | None, list[Host]]:
    if user and team:
        raise click.UsageError("Give --user or --team, not both.")
    project = None if user else _project()
    usable = {host.name: host for host in HOSTS.values() if host.team_file or not team}
    if name and name not in usable:
        raise DDError(f"{HOSTS[name].title} has no shared settings for hooks: leave out --team.")
    if name:
        return project, [usable[name]]
    if found := [host for host in usable.values() if not only_present or host.is_present(project)]:
        return project, found
    raise DDError(f"Found no harness here: name one with --host ({', '.join(usable)}).")


def _targets(
    host: Host, project: Path | None, team: bool, find: Callable[[Host, Path], list[Installation]]
) -> list[Installation]:
    if project is None:
        return [Installation(host)]
    found = find(host, project)
    return [Installation(host, found[0].root, team=True)] if team else found


def _say_what_to_commit(teams: list[Installation]) -> None:
    files = [file for each in teams for file in (each.settings_file, *written_skills(each))]
    names = dict.fromkeys(str(_short(file)) for file in files)
    output.next_step("Share it", shlex.join(["git", "add", *names]))


def _lacks_inbox_rule(target: Installation) -> bool:
    return bool(target.host.inbox_rule) and has_capture() and not target.has_inbox_rule()


def _project() -> Path:
    root, folder = find_project(), Path(working_folder())
    if root is None and exclude_file(folder) is None:
        raise DDError("This folder is not in a project: `cd` to one, or add --user.")
    return root or folder


def _other_installations(target: Installation) -> list[Installation]:
    """The installations that serve this folder and that the command was not asked to change."""
    host, found = target.host, []
    here = project_installations(host, Path(working_folder()))
    for other in filter(None, [*here, here[0].teams(), Installation(host)]):
        with suppress(DDError):  # A broken file there is `doctor`'s business.
            if other.option != target.option and other.is_installed():
                found.append(other)
    return found


def _rival_copies(target: Installation) -> list[str]:
    """Warnings that the harness would run DD twice. A team's hooks give way by themselves."""
    host = target.host
    others = [other for other in _other_installations(target) if not (other.team or target.team)]
    if others and (target if target.root else others[0]).runs_beside_the_users():
        removal = f"deltadictum uninstall --host {host.name} {others[0].option}".rstrip()
        return [f"{host.title} would also run {others[0].settings_file}: `{removal}` removes that."]
    return [
        f"{other.settings_file} runs another copy of DD, so {host.title} would run both: "
        f"`{other.install_line}` points it at this one."
        for other in others
        if other.installed_groups() != other.wanted_groups()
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
