"""Hooks for a settings file that git tracks, where no path of this machine may stand.

Each handler there only sources a script in git's own folder, which no clone brings along. So the
file can be committed, and does nothing for a teammate who has not installed DD.
"""

from pathlib import Path

from deltadictum_core.api.extensions import Json
from deltadictum_core.api.git import git_text
from deltadictum_hooks.install import launcher
from deltadictum_hooks.install.hosts import Host

# A bare repository could be committed inside a project, script and all.
_FIND_GIT_FOLDER = "git -c safe.bareRepository=explicit rev-parse --git-common-dir 2>/dev/null"


def script_file(host: Host, root: Path) -> Path | None:
    folder = git_text(root, "rev-parse", "--git-common-dir")
    return (root / folder).resolve() / _script_name(host) if folder else None


def script_text(host: Host) -> str:
    start, other = (launcher.hook_command(host, event) for event in ("SessionStart", ""))
    return f'if [ "$dd_event" = SessionStart ]; then\n{start}\nelse\n{other}\nfi\n'


def portable_groups(host: Host) -> dict[str, Json]:
    return launcher.hook_groups(host, _portable_command)


def _script_name(host: Host) -> str:
    return f"{launcher.MARKER}.{host.name}.sh"


def _portable_command(host: Host, event: str) -> str:
    name = _script_name(host)
    return (
        f'dd_event={event}; dd_hook=./.git/{name}; [ -f "$dd_hook" ] || '
        f'dd_hook="$({_FIND_GIT_FOLDER})/{name}"; '
        'if [ -f "$dd_hook" ]; then . "$dd_hook"; else cat >/dev/null; fi'
    )
