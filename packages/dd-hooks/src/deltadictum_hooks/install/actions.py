"""Install and uninstall: bring each place to the wanted state, and report what that took."""

import compileall
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from attrs import Factory, define, frozen

from deltadictum_core.api.extensions import Json, replace_text, set_handlers
from deltadictum_core.api.system import DDError
from deltadictum_hooks.entry import refresh_bundle
from deltadictum_hooks.install import exclude, launcher, shared_file
from deltadictum_hooks.install.permission import set_inbox_rule
from deltadictum_hooks.install.places import Place
from deltadictum_hooks.install.plugin import plugin_text
from deltadictum_hooks.install.skills import extras_of, offered_skills, written_skills

Part = Literal["hooks", "permission", "skill", "exclusions"]


@frozen
class Change:
    action: Literal["write", "remove"]
    part: Part
    path: Path


@define
class Report:
    dry_run: bool
    changes: list[Change] = Factory(list)
    warnings: list[str] = Factory(list)
    trust_steps: list[str] = Factory(list)

    def add(self, part: Part, path: Path, *, wanted: object) -> None:
        self.changes.append(Change("write" if wanted else "remove", part, path))


def install(
    places: Sequence[Place], *, dry_run: bool = False, allow_inbox: bool | None = None
) -> Report:
    """With `allow_inbox` None, the inbox's permission rule stays as it is."""
    # Refuses a bad file before any is changed.
    report = _install(places, Report(dry_run=True), allow_inbox)
    if dry_run:
        return report
    report = _install(places, Report(dry_run=False), allow_inbox)
    # Some installers leave this out, and a hook that cannot cache its bytecode compiles every time.
    for folder in launcher.package_folders():
        if os.access(folder, os.W_OK):
            compileall.compile_dir(folder, quiet=2)
    refresh_bundle(*(["deltadictum_capture.hook"] if launcher.has_capture() else []))
    return report


def uninstall(places: Sequence[Place], *, dry_run: bool = False) -> Report:
    report = _uninstall(places, Report(dry_run=True))
    return report if dry_run else _uninstall(places, Report(dry_run=False))


def _install(places: Sequence[Place], report: Report, allow_inbox: bool | None) -> Report:
    for place in places:
        _set_hooks(place, place.wanted_groups(), report)
        if allow_inbox is not None:
            _set_permission(place, allow_inbox, report)
        skills = _set_skills(place, offered_skills(place), report)
        checkouts = [each for each in places if each.host is place.host]
        if place is checkouts[0]:  # The others are its worktrees, which share git's folder.
            _set_exclusions(place, [place.settings_file, *skills], report)
            _set_script(place, any(each.is_shared() for each in checkouts), report)
        if place.is_shared():
            if Change("write", "hooks", place.settings_file) in report.changes:
                report.warnings.append(
                    f"git tracks {place.settings_file}, so DD's hooks there name no path of this "
                    "machine. You can commit them: they do nothing until a teammate installs DD."
                )
        elif place.is_tracked():
            report.warnings.append(
                f"git tracks {place.settings_file}, and DD's hooks name paths of this machine: "
                "untrack it with `git rm --cached` before you commit."
            )
    return report


def _uninstall(places: Sequence[Place], report: Report) -> Report:
    for place in places:
        _set_permission(place, False, report)
        _set_hooks(place, {}, report)
        _set_skills(place, {}, report)
    _set_exclusions(places[0], [], report)
    _set_script(places[0], False, report)
    return report


def _set_hooks(place: Place, groups: Mapping[str, Json], report: Report) -> None:
    file = place.settings_file
    if place.host.plugin:
        _set_plugin(place, groups, report)
    elif set_handlers(file, launcher.MARKER, groups, dry_run=report.dry_run):
        report.add("hooks", file, wanted=groups)
        if not report.dry_run:
            _remove_empty_folders(file, place)


def _set_plugin(place: Place, groups: Mapping[str, Json], report: Report) -> None:
    file = place.settings_file
    if place.installed_groups() or not os.path.lexists(file):
        text = plugin_text(place.host.plugin, groups) if groups else None
        _set_file(place, "hooks", file, text, report)
    elif groups:
        raise DDError(f"{file} is not DD's plugin. DD left it as it is; rename it and try again.")


def _set_script(place: Place, wanted: bool, report: Report) -> None:
    if file := place.script_file():
        text = shared_file.script_text(place.host) if wanted else None
        _set_file(place, "hooks", file, text, report)


def _set_file(place: Place, part: Part, file: Path, text: str | None, report: Report) -> None:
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
        _remove_empty_folders(file, place)


def _set_permission(place: Place, wanted: bool, report: Report) -> None:
    if set_inbox_rule(place, wanted=wanted, dry_run=report.dry_run):
        report.add("permission", place.settings_file, wanted=wanted)


def _set_skills(place: Place, offered: Mapping[Path, str], report: Report) -> list[Path]:
    """Returns the skill files that are DD's afterwards."""
    written = written_skills(place)
    foreign = [file for file in offered if file not in written and os.path.lexists(file)]
    report.warnings += [f"{file} is not DD's, so DD's skill was left out." for file in foreign]
    taken = [*foreign, *(extra for file in foreign for extra in extras_of(place, file))]
    wanted = {file: text for file, text in offered.items() if file not in taken}
    for file in written | wanted:
        _set_file(place, "skill", file, wanted.get(file), report)
    return list(wanted)


def _set_exclusions(place: Place, files: Sequence[Path], report: Report) -> None:
    if place.root and (file := exclude.exclude_file(place.root)):
        names = [each.relative_to(place.root).as_posix() for each in files]
        if exclude.set_excluded(file, place.host.name, names, dry_run=report.dry_run):
            report.add("exclusions", file, wanted=names)


def _remove_empty_folders(file: Path, place: Place) -> None:
    with suppress(OSError):
        for folder in file.parents:
            if folder.is_relative_to(place.folder):
                folder.rmdir()
