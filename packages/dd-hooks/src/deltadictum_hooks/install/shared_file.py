"""Hooks for a settings file that git tracks, where no path of this machine may stand.

Each handler there sources a script in git's own folder, which no clone brings along and which
holds this machine's commands. There are two kinds of handler:

portable  Does nothing without the script, which `install` writes.
team      Also runs `deltadictum` from PATH, which writes the script. It does so at every
          session's start, so the script follows the copy of DD that is on PATH.

A teammate may have either kind of shell, so the handlers and the script are written for both.
"""

import json
import re
import shlex
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from deltadictum_core.api.extensions import Json
from deltadictum_core.api.git import git_text
from deltadictum_core.api.team import how_to_get
from deltadictum_hooks.install import launcher, powershell
from deltadictum_hooks.install.hosts import CLAUDE_CODE, Host
from deltadictum_hooks.install.launcher import quote
from deltadictum_hooks.install.two_shells import for_both

TEAM_VARIABLE = "DD_TEAM_HOOK"
# A bare repository could be committed inside a project, script and all.
_REV_PARSE = "git -c safe.bareRepository=explicit rev-parse"
_FIND_GIT_FOLDER = f"{_REV_PARSE} --git-common-dir 2>/dev/null"
_SOURCE = re.compile(r"`uv tool install ([\w+:/@.#=~%-]{2,})`")


def script_file(host: Host, root: Path) -> Path | None:
    folder = git_text(root, "rev-parse", "--git-common-dir")
    return (root / folder).resolve() / _script_name(host) if folder else None


def script_text(host: Host, personal: Path | None = None) -> str:
    """This machine's commands. They give way while the `personal` settings file runs DD too."""
    return for_both(_posix_script(host, personal), _powershell_script(host, personal)) + "\n"


def _posix_script(host: Host, personal: Path | None) -> str:
    events: dict[str, list[str]] = {}
    for event in host.events:
        events.setdefault(launcher.posix_command(host, event), []).append(event)
    cases = [f"{'|'.join(names)}) {command};;" for command, names in events.items()]
    lines = ['case "$dd_event" in', *cases, "esac", ""]
    if personal:  # A container may share git's folder, but not that file or this Python.
        tests = f"[ -f {quote(personal.as_posix())} ] && [ -x {launcher.python_word()} ]"
        lines.insert(0, f"{tests} && {launcher.SKIP}")
    return "\n".join(lines)


def _powershell_script(host: Host, personal: Path | None) -> str:
    at_start = launcher.powershell_command(host, host.start_event)
    later = launcher.powershell_command(host, "")
    script = f"if (${{dd-event}} -eq '{host.start_event}') {{ {at_start} }}; {later}"
    if not personal:
        return script
    files = map(powershell.quote, [personal.as_posix(), launcher.python_path()])
    tests = " -and ".join(map(powershell.exists, files))
    return f"if ({tests}) {{ {powershell.DRAIN}; exit 0 }}; {script}"


def portable_groups(host: Host) -> dict[str, Json]:
    return launcher.hook_groups(host, _portable_command)


def team_groups(host: Host, source: str | None) -> dict[str, Json]:
    """`source` is where a teammate who lacks DD is told to get it."""
    return launcher.hook_groups(host, partial(_team_command, source))


def are_for_a_team(groups: Mapping[str, Json]) -> bool:
    return TEAM_VARIABLE in json.dumps(groups)


def named_source(groups: Mapping[str, Json]) -> str | None:
    """The address from which these handlers say to install DD."""
    found = _SOURCE.search(json.dumps(groups))
    return found[1] if found else None


def _script_name(host: Host) -> str:
    return f"{launcher.MARKER}.{host.name}.sh"


def _portable_command(host: Host, event: str) -> str:
    name = _script_name(host)
    posix = (
        f'dd_event={event}; dd_hook=./.git/{name}; [ -f "$dd_hook" ] || '
        f'dd_hook="$({_FIND_GIT_FOLDER})/{name}"; '
        'if [ -f "$dd_hook" ]; then . "$dd_hook"; else cat >/dev/null; fi'
    )
    return for_both(posix, f"{_powershell_from_script(host, event)}; {powershell.DRAIN}; exit 0")


def _team_command(source: str | None, host: Host, event: str) -> str:
    return for_both(
        _posix_team_command(source, host, event), _powershell_team_command(source, host, event)
    )


def _posix_team_command(source: str | None, host: Host, event: str) -> str:
    name, script = _script_name(host), '"${dd_hook-}"'
    top = '"${CLAUDE_PROJECT_DIR-.}"' if host is CLAUDE_CODE else "."  # Its hooks follow a `cd`.
    from_script = f"[ -f {script} ] && . {script}"
    variables = f"{TEAM_VARIABLE}=1 DD_SHELL=sh {host.exports}".rstrip()
    from_path = (
        f"command -v deltadictum >/dev/null && {{ {variables} "
        f"{shlex.join(launcher.start_from_path(host))} 2>/dev/null; exit 0; }}"
    )
    steps = [from_script, from_path, "cat >/dev/null"]
    if event == host.start_event:
        steps = [from_path, from_script, "cat >/dev/null", _notice(host, source)]
    return (
        f"dd_event={event}; dd_hook={top}/.git/{name}; [ -f {script} ] || "
        f'dd_hook="$({_FIND_GIT_FOLDER})/{name}"; {"; ".join(steps)}; exit 0'
    )


def _notice(host: Host, source: str | None) -> str:
    """Tell a teammate how to get DD, unless their own settings run a copy that is not on PATH."""
    own = (
        f'~/{host.home_folder or host.folder}/{host.user_file} "${{{host.folder_variable}-}}"/'
        f"{Path(host.below_variable, host.user_file).as_posix()}"
    )
    message = json.dumps({"systemMessage": f"{how_to_get(source)}."})
    return f'[ "${{DD_OFF-}}" = 1 ] || grep -qs {launcher.MARKER} {own} || echo {quote(message)}'


def _powershell_team_command(source: str | None, host: Host, event: str) -> str:
    from_script = _powershell_from_script(host, event)
    from_path = powershell.attempt(launcher.start_from_path(host))
    steps = [from_script, from_path, powershell.DRAIN]
    if event == host.start_event:
        steps = [from_path, from_script, powershell.DRAIN, _powershell_notice(host, source)]
    exports = [launcher.powershell_exports(host), powershell.export(f"{TEAM_VARIABLE}=1")]
    return "; ".join([*exports, *steps, "exit 0"])


def _powershell_from_script(host: Host, event: str) -> str:
    """The script is run as a text, since Windows forbids script files by default."""
    name = _script_name(host)
    # A relative path spares the folders above, whose names a code page could garble.
    ask_git = f"{_REV_PARSE} --path-format=relative --git-common-dir {powershell.NO_ERRORS}"
    return powershell.guarded(
        f"${{dd-event}} = '{event}'",
        f"${{dd-hook}} = '.git/{name}'",
        f"if (-not {powershell.exists('${dd-hook}')}) "
        f"{{ ${{dd-hook}} = [IO.Path]::Combine(({ask_git}).Trim(), '{name}') }}",
        ". ([scriptblock]::Create([IO.File]::ReadAllText(${dd-hook})))",
    )


def _powershell_notice(host: Host, source: str | None) -> str:
    below = Path(host.below_variable, host.user_file).as_posix()
    own = [
        f"${{global:HOME}} + '/{host.home_folder or host.folder}/{host.user_file}'",
        f"${{env:{host.folder_variable}}} + '/{below}'",
    ]
    runs_dd = f".Contains('{launcher.MARKER}')"
    unless_own = [
        powershell.guarded(f"if ([IO.File]::ReadAllText({file}){runs_dd}) {{ exit 0 }}")
        for file in own
    ]
    return "; ".join([*unless_own, powershell.tell_person(f"{how_to_get(source)}.")])
