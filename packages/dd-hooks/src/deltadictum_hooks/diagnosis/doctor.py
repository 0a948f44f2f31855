"""The hooks' part of `deltadictum doctor`."""

import operator
import os
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from deltadictum_core.api import extensions, local
from deltadictum_core.api.extensions import Diagnosis, Json, read_settings
from deltadictum_core.api.local import PROBE_SESSION
from deltadictum_core.api.system import DDError
from deltadictum_hooks.adapters.common import table_of
from deltadictum_hooks.diagnosis import recording
from deltadictum_hooks.diagnosis.last_run import last_run
from deltadictum_hooks.install import exclude, launcher, probe, shells
from deltadictum_hooks.install.hosts import HANDLER_NAME, HOSTS, Host
from deltadictum_hooks.install.installation import (
    Installation,
    has_commands_of,
    project_installations,
)
from deltadictum_hooks.install.plugin import plugin_text

LOG = ".dd/local/hook.log"
_FAILURES_SHOWN = 5
_RECENT_SECONDS = 24 * 60 * 60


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
    yield from _logged_failures(root)  # Last, so as to include a failure of the calls above.


def _check_host(host: Host, root: Path) -> Iterator[Diagnosis]:
    targets = [p for p in (*project_installations(host, root), Installation(host)) if p.is_usable()]
    installed = []
    for target in filter(None, [*targets, targets[0].teams() if targets else None]):
        try:
            if target.is_installed():
                installed.append(target)
                yield from _check_installation(target, target.installed_groups(), root)
        except DDError as error:
            if not target.is_broken_without_dd():
                yield Diagnosis("problem", str(error), f"Then run `{target.install_line}`.")
    scopes = {target.root for target in installed}
    if installed and not host.reaches_worktrees and not {targets[0].root, None} & scopes:
        message = f"{host.title} does not run the main checkout's hooks in this worktree."
        yield Diagnosis("problem", message, f"Run `{host.install_line()}` here, or add --user.")
    elif installed:
        yield from _check_off_switches(targets)
        yield from _check_last_run(installed, root)
    if None in scopes and any(each.root and each.runs_beside_the_users() for each in installed):
        message = f"{host.title} runs DD twice: for this project, and for this user."
        yield Diagnosis("warning", message, f"Run `deltadictum uninstall --host {host.name}`.")


def _check_last_run(installed: Sequence[Installation], root: Path) -> Iterator[Diagnosis]:
    host = installed[0].host
    last = last_run(root.as_posix(), host.name)
    fix = f"Start a new {host.title} session here."
    if steps := [target.trust_step for target in installed if target.trust_step]:
        fix = f"{host.title} skips hooks that you have not trusted: {steps[0]}."
    if last is None:
        yield Diagnosis("warning", f"{host.title} has never run DD's hooks in this project.", fix)
    elif host.trusts_each_handler and last < installed[0].settings_file.stat().st_mtime:
        message = f"{host.title} has not run DD's hooks since {installed[0].settings_file} changed."
        yield Diagnosis("warning", message, fix)


def _check_installation(
    target: Installation, groups: dict[str, Json], root: Path
) -> Iterator[Diagnosis]:
    file, fix = target.settings_file, f"Run `{target.install_line}`."
    wanted, tracked = target.wanted_groups(), target.is_tracked()
    current, is_ours = groups == wanted, has_commands_of(groups, wanted)
    if tracked and not target.is_shared():
        message = f"git tracks {file}, which names paths of one machine."
        yield Diagnosis("warning", message, "Untrack it with `git rm --cached`.")
    present = {*groups, *target.host.newer_events}
    if lacking := [event for event in target.host.events if event not in present]:
        yield Diagnosis("problem", f"{file} lacks DD's hook for {', '.join(lacking)}.", fix)
    elif not is_ours and (tracked or target.team or not _written_on_this_machine(target)):
        # A repository is data: a command that may have come with it is never run.
        yield Diagnosis("problem", f"The hooks in {file} were not written by this DD.", fix)
    else:
        if _misses_tools(groups, target.host):
            message = f"The hooks in {file} miss some tools, such as those of MCP servers."
            yield Diagnosis("warning", message, f"Run `{target.install_line}` to cover them.")
        elif not current or _is_old_plugin(target, groups):
            yield Diagnosis("warning", f"The hooks in {file} are not those this DD writes.", fix)
        if not target.gives_way_to():
            yield _probe(target, probe.command_of(groups, target.host.start_event), root)
    names = [skill.name for skill in extensions.skills()]
    if absent := [n for n in names if not target.file(target.host.skill_file.format(n)).exists()]:
        yield Diagnosis("warning", f"{target.folder} lacks skills: {', '.join(absent)}.", fix)


def _misses_tools(groups: dict[str, Json], host: Host) -> bool:
    """Whether a hook is absent, or limited to some tools, where DD now wants it for all."""
    for_all = [event for event, matcher in host.events.items() if matcher is None]
    return any(event not in groups or groups[event].get("matcher") for event in for_all)


def _is_old_plugin(target: Installation, groups: dict[str, Json]) -> bool:
    text = target.host.plugin and plugin_text(target.host.plugin, groups)
    return bool(text) and text != target.settings_file.read_text("utf-8", "replace")


def _written_on_this_machine(target: Installation) -> bool:
    return target.root is None or exclude.was_installed_here(target.root, target.host.name)


def _probe(target: Installation, command: str, root: Path) -> Diagnosis:
    subject = f"The {target.host.title} hook in {target.settings_file}"
    if shells.powershell_of(target.host):
        subject += ", run in PowerShell,"
    fix = f"Run `{target.install_line}`."
    sent = probe.session_start(target.host, root, PROBE_SESSION)
    try:
        said = probe.call_hook(target.host, command, sent).for_person
    except DDError as error:
        return Diagnosis("problem", f"{subject} fails: {error}", fix)
    if said.startswith(launcher.BROKEN):
        return Diagnosis("problem", f"{subject} runs a copy of DD that is gone.", fix)
    if "uv tool install" in said:
        return Diagnosis(
            "problem",
            f"{subject} finds no `deltadictum` on PATH.",
            f"Run `{target.host.install_line()}`.",
        )
    if not said.startswith("DD"):
        fix = f"Deal with any failure in {LOG}, or else run `{target.install_line}`."
        return Diagnosis("problem", f"{subject} does not answer a session start.", fix)
    return Diagnosis("ok", f"{subject} answers.")


def _check_off_switches(targets: Sequence[Installation]) -> Iterator[Diagnosis]:
    """Settings that silence hooks. The first file to give a value outranks the rest."""
    files, host = list(_readable_settings(targets)), targets[0].host
    for key, is_off in _OFF_SWITCHES.get(host.name, {}).items():
        given = [(file, value) for file, s in files if (value := _setting(s, key)) is not None]
        if given and is_off(given[0][1]):
            message = f"{key} in {given[0][0]} silences DD in {host.title}."
            yield Diagnosis("problem", message, "Remove that setting.")
    for file, settings in files:  # Gemini CLI joins these lists.
        names = _setting(settings, "hooksConfig.disabled")
        if isinstance(names, list) and HANDLER_NAME in names:
            message = f"hooksConfig.disabled in {file} silences DD in {host.title}."
            yield Diagnosis("problem", message, f'Take "{HANDLER_NAME}" off that list.')


def _setting(settings: Json, dotted_key: str) -> object:
    table, _, key = dotted_key.rpartition(".")
    return table_of(settings.get(table) if table else settings).get(key)


def _readable_settings(targets: Sequence[Installation]) -> Iterator[tuple[Path, Json]]:
    for target in targets:
        names, root = target.host.other_settings, target.root
        others = [root / name for name in names] if root and target is targets[0] else []
        read = partial(read_settings, comments=target.host.allows_comments)
        with suppress(DDError):  # The harness skips a broken file too.
            yield target.settings_file, read(target.settings_file)
        for file in filter(target.may_write, others):
            with suppress(DDError):
                yield file, read(file)


def _means_off(value: object) -> bool:
    return value not in (None, "", "0", 0)


# For a harness, each setting that can silence DD, with the test for a value that does.
_OFF_SWITCHES: dict[str, dict[str, Callable[[object], bool]]] = {
    "claude-code": {"disableAllHooks": bool, "env.DD_OFF": _means_off},
    "copilot-cli": {"disableAllHooks": bool},
    "gemini-cli": {"hooksConfig.enabled": operator.not_},
}


def _logged_failures(root: Path) -> Iterator[Diagnosis]:
    failures = list(_read_log(root))
    if not failures:
        yield Diagnosis("ok", "No hook failure is logged.")
        return
    # Old failures are worth a look, but do not say that DD is failing now.
    recent = time.time() - (root / LOG).stat().st_mtime < _RECENT_SECONDS
    counts = Counter(error for error, _ in reversed(failures))
    last_seen = dict(failures)
    for error, count in list(counts.items())[:_FAILURES_SHOWN]:
        times = "once, at" if count == 1 else f"{count} times, last at"
        yield Diagnosis(
            "problem" if recent else "warning",
            f"A hook failed {times} {last_seen[error]}: {error}",
            f"Deal with the cause, or report it with {LOG}; then delete that file.",
        )


def _read_log(root: Path) -> Iterator[tuple[str, str]]:
    """Each failure's last line, which in a traceback names the error, and its time."""
    folder = local.existing_folder(root.as_posix())
    for row in local.read_rows(f"{folder}/hook.log", local.LOG_BYTES) if folder else ():
        if "error" in row:
            yield str(row["error"]).strip().rpartition("\n")[2][:300], str(row.get("at"))[:40]
