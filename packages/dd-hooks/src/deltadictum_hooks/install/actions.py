"""Install and uninstall: bring each installation to the wanted state, and report what that took."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Literal

from attrs import Factory, define, frozen

from deltadictum_core.api.extensions import (
    Json,
    read_settings,
    replace_text,
    set_handlers,
    write_settings,
)
from deltadictum_core.api.git import run_git
from deltadictum_core.api.system import DDError
from deltadictum_core.api.team import TEAM_MARKER
from deltadictum_hooks.install import exclude, launcher
from deltadictum_hooks.install.hosts import Host
from deltadictum_hooks.install.installation import Installation, project_installations
from deltadictum_hooks.install.plugin import plugin_text
from deltadictum_hooks.install.skills import extras_of, offered_skills, written_skills

Part = Literal["hooks", "permission", "skill", "exclusions"]


@frozen
class FileUpdate:
    action: Literal["write", "remove"]
    part: Part
    path: Path


@define
class InstallReport:
    dry_run: bool
    changes: list[FileUpdate] = Factory(list)
    warnings: list[str] = Factory(list)
    trust_steps: list[str] = Factory(list)

    def add(self, part: Part, path: Path, *, wanted: object) -> None:
        self.changes.append(FileUpdate("write" if wanted else "remove", part, path))


def install(
    targets: Sequence[Installation], *, dry_run: bool = False, allow_inbox: bool | None = None
) -> InstallReport:
    """With `allow_inbox` None, the inbox's permission rule stays as it is."""
    # Refuses a bad file before any is changed.
    report = _install(targets, InstallReport(dry_run=True), allow_inbox)
    if dry_run:
        return report
    report = _install(targets, InstallReport(dry_run=False), allow_inbox)
    launcher.precompile()
    return report


def uninstall(targets: Sequence[Installation], *, dry_run: bool = False) -> InstallReport:
    # The first pass refuses a bad file before any is changed.
    for report in map(InstallReport, [True] if dry_run else [True, False]):
        for _, of_host in groupby(targets, lambda target: target.host.name):
            _uninstall(list(of_host), report)
    return report


def prepare_team_hook(host: Host, folder: Path) -> bool:
    """Point a team's hooks at this copy of DD. False if they give way to the person's own."""
    team = Installation(host, project_installations(host, folder)[0].root, team=True)
    with suppress(OSError, DDError):  # Without the script, each hook is only slower.
        _set_script(team, team.script_text(), InstallReport(dry_run=False))
    return team.gives_way_to() is None


def _install(
    targets: Sequence[Installation], report: InstallReport, allow_inbox: bool | None
) -> InstallReport:
    for target in targets:
        team = target if target.team else target.teams()
        # A person's `install` leaves the team's hooks and skills as they were committed.
        is_teams_file = team is not None and team.settings_file == target.settings_file
        if target.team or not is_teams_file:
            _set_hooks(target, target.wanted_groups(), report)
            _warn_if_tracked(target, report)
        if allow_inbox is not None:
            _set_permission(target, allow_inbox, report)
        skills = (
            _set_skills(target, offered_skills(target), report) if team in (None, target) else []
        )
        checkouts = [each for each in targets if each.host is target.host]
        if target is checkouts[0]:  # The others are its worktrees, which share git's folder.
            shared = team or next((each for each in checkouts if each.is_shared()), None)
            _set_exclusions(target, _private_files(target, team, skills), report)
            _set_script(target, shared.script_text() if shared else None, report)
    return report


def _private_files(
    target: Installation, team: Installation | None, skills: list[Path]
) -> list[Path]:
    """The files that name paths of this machine."""
    if team is None:
        return [target.settings_file, *skills]
    own = Installation(target.host, target.root)
    is_apart = own.settings_file != team.settings_file
    return [own.settings_file] if is_apart and (own == target or own.is_installed()) else []


def _warn_if_tracked(target: Installation, report: InstallReport) -> None:
    file = target.settings_file
    if target.team or not target.is_tracked():
        return
    if not target.is_shared():
        report.warnings.append(
            f"git tracks {file}, and DD's hooks name paths of this machine: "
            "untrack it with `git rm --cached` before you commit."
        )
    elif FileUpdate("write", "hooks", file) in report.changes:
        report.warnings.append(
            f"git tracks {file}, so DD's hooks there name no path of this machine. "
            "You can commit them: they do nothing until a teammate installs DD."
        )


def _uninstall(targets: Sequence[Installation], report: InstallReport) -> None:
    """A person's and a team's installation are removed apart, even from the same file."""
    if targets[0].team and not targets[0].is_installed():
        return
    for target in targets:
        team = None if target.team else target.teams()
        _set_permission(target, False, report)
        if team is None or team.settings_file != target.settings_file:
            _set_hooks(target, {}, report)
        if team is None:
            _set_skills(target, {}, report)
    if not targets[0].team:
        _set_exclusions(targets[0], [], report)
    _set_script(targets[0], None, report)


def _set_hooks(target: Installation, groups: Mapping[str, Json], report: InstallReport) -> None:
    file, host = target.settings_file, target.host
    change = partial(set_handlers, file, comments=host.allows_comments, dry_run=report.dry_run)
    if target.team and groups:  # They take over from the line that `init --team` wrote.
        change(TEAM_MARKER, {})
    if host.plugin:
        _set_plugin(target, groups, report)
    elif change(launcher.MARKER, groups, required=host.required_settings):
        report.add("hooks", file, wanted=groups)
        if not (report.dry_run or file.exists()):
            _restore_if_committed_empty(file)
            _remove_empty_folders(file, target)


def _restore_if_committed_empty(file: Path) -> None:
    """A settings file that is left empty is removed, but git may have had it so before DD came."""
    staged = run_git(file.parent, "show", f":./{file.name}") or b""
    if b"".join(staged.split()) in (b"{}", b'{"hooks":{}}'):
        replace_text(file, staged.decode())


def _set_plugin(target: Installation, groups: Mapping[str, Json], report: InstallReport) -> None:
    file = target.settings_file
    if target.installed_groups() or not os.path.lexists(file):
        text = plugin_text(target.host.plugin, groups) if groups else None
        _set_file(target, "hooks", file, text, report)
    elif groups:
        raise DDError(f"{file} is not DD's plugin. DD left it as it is; rename it and try again.")


def _set_script(target: Installation, text: str | None, report: InstallReport) -> None:
    if file := target.script_file():
        _set_file(target, "hooks", file, text, report)


def _set_file(
    target: Installation, part: Part, file: Path, text: str | None, report: InstallReport
) -> None:
    """Make `text` the whole of a file that is DD's own; None removes it."""
    if text == (file.read_text("utf-8", "surrogateescape") if file.is_file() else None):
        return
    report.add(part, file, wanted=text)
    if report.dry_run:
        return
    if text:
        replace_text(file, text)
    else:
        file.unlink()
        _remove_empty_folders(file, target)


def _set_permission(target: Installation, wanted: bool, report: InstallReport) -> None:
    """Add or remove the rule that lets an agent write to the inbox, keeping every other."""
    rule, file = target.host.inbox_rule, target.settings_file
    if not rule or target.has_inbox_rule() == wanted:
        return
    settings = read_settings(file)
    permissions = settings.get("permissions", {})
    allowed = permissions.get("allow", []) if isinstance(permissions, dict) else None
    if not isinstance(allowed, list):
        raise DDError(f'{file} has a "permissions.allow" that is not a list; fix it.')
    allowed = [*allowed, rule] if wanted else [each for each in allowed if each != rule]
    report.add("permission", file, wanted=wanted)
    if not report.dry_run:
        write_settings(file, _with(settings, "permissions", _with(permissions, "allow", allowed)))


def _with(table: Json, key: str, value: object) -> Json:
    """`table` with `key` set to `value`, or without `key` if the value is empty."""
    return {name: item for name, item in (table | {key: value}).items() if item or name != key}


def _set_skills(
    target: Installation, offered: Mapping[Path, str], report: InstallReport
) -> list[Path]:
    """Write or remove DD's skills, and return their files."""
    written = written_skills(target)
    foreign = [file for file in offered if file not in written and os.path.lexists(file)]
    report.warnings += [f"{file} is not DD's, so DD's skill was left out." for file in foreign]
    taken = [*foreign, *(extra for file in foreign for extra in extras_of(target, file))]
    wanted = {file: text for file, text in offered.items() if file not in taken}
    for file in written | wanted:
        _set_file(target, "skill", file, wanted.get(file), report)
    return list(wanted)


def _set_exclusions(target: Installation, files: Sequence[Path], report: InstallReport) -> None:
    if target.root and (file := exclude.exclude_file(target.root)):
        names = [each.relative_to(target.root).as_posix() for each in files]
        if exclude.set_excluded(file, target.host.name, names, dry_run=report.dry_run):
            report.add("exclusions", file, wanted=names)


def _remove_empty_folders(file: Path, target: Installation) -> None:
    with suppress(OSError):
        for folder in file.parents:
            if folder.is_relative_to(target.folder):
                folder.rmdir()
