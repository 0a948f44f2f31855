"""The hooks' part of `deltadictum doctor`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from deltadictum_core.api import extensions, local
from deltadictum_core.api.extensions import Diagnosis, Json, read_settings
from deltadictum_core.api.local import PROBE_SESSION
from deltadictum_core.api.system import DDError
from deltadictum_hooks.diagnosis import recording
from deltadictum_hooks.diagnosis.last_run import last_run
from deltadictum_hooks.diagnosis.log_report import LOG, logged_failures
from deltadictum_hooks.install import exclude, launcher, probe
from deltadictum_hooks.install.hosts import HOSTS, Host
from deltadictum_hooks.install.places import Place, project_places
from deltadictum_hooks.install.plugin import plugin_text


def check_hooks(root: Path) -> Iterator[Diagnosis]:
    found = [diagnosis for host in HOSTS.values() for diagnosis in _check_host(host, root)]
    missing = Diagnosis(
        "problem",
        "DD's hooks are not installed, so no memory reaches an agent.",
        "Run `deltadictum install`.",
    )
    yield from dict.fromkeys(found or [missing])
    if _means_off(os.environ.get("DD_OFF")):
        yield Diagnosis("problem", "DD_OFF is set, which silences every hook.", "Unset DD_OFF.")
    if local.existing_folder(root.as_posix(), recording.FOLDER):
        message = f".dd/local/{recording.FOLDER} holds recorded payloads."
        yield Diagnosis(
            "warning", message, "When your report is sent, unset DD_RECORD and delete it."
        )
    yield from logged_failures(root)  # Last, so as to include a failure of the calls above.


def _check_host(host: Host, root: Path) -> Iterator[Diagnosis]:
    places = [p for p in (*project_places(host, root), Place(host)) if p.is_usable()]
    installed = []
    for place in places:
        try:
            if place.is_installed():
                installed.append(place)
                yield from _check_place(place, place.installed_groups(), root)
        except DDError as error:
            yield Diagnosis("problem", str(error), f"Then run `{place.install_line}`.")
    scopes = {place.root for place in installed}
    if installed and not host.reaches_worktrees and not {places[0].root, None} & scopes:
        message = f"{host.title} does not run the main checkout's hooks in this worktree."
        yield Diagnosis("problem", message, f"Run `{host.install_line()}` here, or add --user.")
    elif installed:
        yield from _switches(places) if host.shared_files else ()
        yield from _attendance(installed, root)
    if not host.runs_twins_once and None in scopes and len(scopes) > 1:
        message = f"{host.title} runs DD twice: for this project, and for this user."
        yield Diagnosis("warning", message, f"Run `deltadictum uninstall --host {host.name}`.")


def _attendance(installed: Sequence[Place], root: Path) -> Iterator[Diagnosis]:
    host = installed[0].host
    last = last_run(root.as_posix(), host.name)
    fix = f"Start a new {host.title} session here."
    if steps := [place.trust_step for place in installed if place.trust_step]:
        fix = f"{host.title} skips hooks that you have not trusted: {steps[0]}."
    if last is None:
        yield Diagnosis("warning", f"{host.title} has never run DD's hooks in this project.", fix)
    elif host.trusts_each_handler and last < installed[0].settings_file.stat().st_mtime:
        message = f"{host.title} has not run DD's hooks since {installed[0].settings_file} changed."
        yield Diagnosis("warning", message, fix)


def _check_place(place: Place, groups: dict[str, Json], root: Path) -> Iterator[Diagnosis]:
    file, fix = place.settings_file, f"Run `{place.install_line}`."
    current, tracked = groups == place.wanted_groups(), place.is_tracked()
    if tracked and not place.is_shared():
        message = f"git tracks {file}, which names paths of one machine."
        yield Diagnosis("warning", message, "Untrack it with `git rm --cached`.")
    if lacking := [event for event in place.host.events if event not in groups]:
        yield Diagnosis("problem", f"{file} lacks DD's hook for {', '.join(lacking)}.", fix)
    elif not current and (tracked or not _written_on_this_machine(place)):
        # A repository is data: a command that may have come with it is never run.
        yield Diagnosis("problem", f"The hooks in {file} were not written by this DD.", fix)
    else:
        if not current or _is_old_plugin(place, groups):
            yield Diagnosis("warning", f"The hooks in {file} are not those this DD writes.", fix)
        yield _call(place, probe.command_of(groups, "SessionStart"), root)
    names = [skill.name for skill in extensions.skills()]
    if absent := [n for n in names if not place.file(place.host.skill_file.format(n)).exists()]:
        yield Diagnosis("warning", f"{place.folder} lacks skills: {', '.join(absent)}.", fix)


def _is_old_plugin(place: Place, groups: dict[str, Json]) -> bool:
    text = place.host.plugin and plugin_text(place.host.plugin, groups)
    return bool(text) and text != place.settings_file.read_text("utf-8", "replace")


def _written_on_this_machine(place: Place) -> bool:
    return place.root is None or exclude.was_installed_here(place.root, place.host.name)


def _call(place: Place, command: str, root: Path) -> Diagnosis:
    subject = f"The {place.host.title} hook in {place.settings_file}"
    fix = f"Run `{place.install_line}`."
    sent = probe.session_start(place.host, root, PROBE_SESSION)
    try:
        said = probe.call_hook(command, sent).for_person
    except DDError as error:
        return Diagnosis("problem", f"{subject} fails: {error}", fix)
    if said.startswith(launcher.BROKEN):
        return Diagnosis("problem", f"{subject} runs a copy of DD that is gone.", fix)
    if not said.startswith("DD"):
        fix = f"Deal with any failure in {LOG}, or else run `{place.install_line}`."
        return Diagnosis("problem", f"{subject} does not answer a session start.", fix)
    return Diagnosis("ok", f"{subject} answers.")


def _switches(places: Sequence[Place]) -> Iterator[Diagnosis]:
    """Settings that silence hooks. The first file to give a value outranks the rest."""
    files = list(_readable_settings(places))
    disabled = [(file, s["disableAllHooks"]) for file, s in files if "disableAllHooks" in s]
    if disabled and disabled[0][1]:
        message = f"disableAllHooks is set in {disabled[0][0]}, so no hook runs."
        yield Diagnosis("problem", message, "Remove that setting.")
    variables = [(file, s["env"]) for file, s in files if isinstance(s.get("env"), dict)]
    off = [(file, env["DD_OFF"]) for file, env in variables if "DD_OFF" in env]
    if off and _means_off(off[0][1]):
        message = f"DD_OFF is set in {off[0][0]}, which silences every hook."
        yield Diagnosis("problem", message, 'Remove it from "env".')


def _readable_settings(places: Sequence[Place]) -> Iterator[tuple[Path, Json]]:
    for place in places:
        with suppress(DDError):  # The harness skips a broken file too.
            yield place.settings_file, read_settings(place.settings_file)
        for name in place.host.shared_files if place is places[0] else ():
            with suppress(DDError):
                yield place.file(name), read_settings(place.file(name))


def _means_off(value: object) -> bool:
    return value not in (None, "", "0", 0)
