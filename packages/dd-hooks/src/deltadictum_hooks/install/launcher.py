"""The shell command that a harness runs for each hook.

    TESTS; dd_rescue='...'; [ -x PYTHON ] && exec PYTHON -I -S -X utf8 -c BOOTSTRAP HOST RESCUE; ...

The tests end the command where there is no work for Python. Otherwise the usual call costs one
`exec` and one line of Python. Whatever else can happen is left to the rescue, which is only a
string until the interpreter turns out to be gone or DD cannot be imported.

Variables are written `${name-}`. Grok Build skips a command that has an unset `$name`, and Gemini
CLI replaces `$name` and `${name:-}` when it loads its settings.

The text holds no version and is the same for a project and for `--user`: a harness runs identical
commands once, and may ask for trust again when one changes.
"""

import compileall
import json
import os
import shlex
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from deltadictum_core.api import extensions
from deltadictum_core.api.extensions import Json
from deltadictum_core.api.system import WINDOWS, DDError
from deltadictum_hooks.entry import refresh_bundle
from deltadictum_hooks.install.hosts import Host
from deltadictum_hooks.protocol import NO_HOLDS

MARKER = "deltadictum_hooks.entry"
BROKEN = "DD is broken"
# A harness reports a hook that leaves a long payload unread.
SKIP = "{ cat >/dev/null 2>&1; exit 0; }"

# Sets `dd_dir` to the nearest folder with `.dd/`, and `dd_git` to git's top level below that.
_FIND_PROJECT = (
    'cd -P . 2>/dev/null; dd_dir=${PWD-} dd_git=; until [ -d "${dd_dir-}/.dd" ] || '
    '[ "${dd_dir-}" = "${dd_dir%/*}" ]; do '
    '[ -z "${dd_git-}" ] && [ -e "${dd_dir-}/.git" ] && dd_git=${dd_dir-}; '
    "dd_dir=${dd_dir%/*}; done"
)
# In a repository that has not opted in, there is work only if the person has memories of their
# own or a project lies further down. zsh would fail at a glob that matches nothing.
_SKIP_IF_IDLE = (
    '[ -z "$ZSH_VERSION" ] || emulate sh; dd_idle=1; '
    'for dd_dir in "${XDG_CONFIG_HOME:-$HOME/.config}/deltadictum/memories" '
    '"$APPDATA/deltadictum/memories" */.dd "$dd_git"/*/.dd "$dd_git"/*/*/.dd; '
    'do [ -d "$dd_dir" ] && dd_idle=; done; '
    f'[ -z "$dd_idle" ] || [ ! -d "$dd_git/.git" ] || grep -qsF .dd/ "$dd_git/.git/index" || {SKIP}'
)


def hook_command(host: Host, event: str) -> str:
    python, rescue = python_word(), '"${dd_rescue-}"'
    run = f"{python} -I -S -X utf8 -c {quote(_bootstrap())} {host.name} {rescue}"
    if host.blocks_on_failure:  # The shell stays, in case the interpreter cannot even start.
        run = f"{run} 2>/dev/null || eval {rescue}; exit 0"
    else:
        run = f"[ -x {python} ] && exec {run}; eval {rescue}"
    exports = [f"export {host.exports}"] if host.exports else []
    return "; ".join([*_tests(event), *exports, f"dd_rescue={quote(_rescue(host, event))}", run])


def hook_groups(host: Host, command: Callable[[Host, str], str] = hook_command) -> dict[str, Json]:
    return {
        event: host.group(command(host, event), matcher) for event, matcher in host.events.items()
    }


def quote(text: str) -> str:
    """`text` as one word of a shell, in which no harness will find a variable."""
    return shlex.quote(text).replace("$", "$''")


def _tests(event: str) -> list[str]:
    has_work = '[ -d "${dd_dir-}/.dd" ] || [ -z "${dd_git-}" ]'
    tests = [_FIND_PROJECT, f"{has_work} || eval {quote(_SKIP_IF_IDLE)}"]
    if event == "PostToolBatch":
        local = '"${dd_dir-}"/.dd/local'
        tests.insert(1, f"[ {local}/{NO_HOLDS} -nt {local}/index ] && exec cat >/dev/null")
    return tests


def cli_command() -> str:
    """A shell's way to this copy of `deltadictum`, whether or not that is on PATH."""
    return f"{python_word()} -I -m deltadictum_core"


def shell_path() -> str:
    """The POSIX shell's whole path, since Windows would look for a bare `sh` in the project."""
    if not WINDOWS:
        return "/bin/sh"
    folders = [folder for folder in map(Path, os.get_exec_path()) if folder.is_absolute()]
    # Git for Windows puts only its cmd folder on PATH.
    of_git = [folder.parent / "bin" for folder in folders if (folder / "git.exe").is_file()]
    for folder in [*of_git, *folders]:
        if (folder / "sh.exe").is_file():
            return (folder / "sh.exe").as_posix()
    raise DDError("Hooks run in `sh`, and there is none here: install Git for Windows.")


def has_capture() -> bool:
    return any(p.installed for p in extensions.PACKAGES if p.import_name == "deltadictum_capture")


def precompile() -> None:
    """Write DD's bytecode, which some installers leave out and a hook may be unable to cache."""
    for folder in _package_folders():
        if os.access(folder, os.W_OK):
            compileall.compile_dir(folder, quiet=2)
    refresh_bundle(*(["deltadictum_capture.hook"] if has_capture() else []))


def _package_folders() -> list[Path]:
    """This package comes first, since a hook finds the others through its bundle."""
    names = [*(p.import_name for p in extensions.PACKAGES if p.installed), "deltadictum_core"]
    return [folder for name in names if (folder := _location(name))]


def python_word() -> str:
    """This interpreter's path, as a word of a shell."""
    # Not resolved: a virtual environment's link outlives the interpreter that it points at.
    return quote(_steady(Path(sys.executable)).as_posix())


def _steady(python: Path) -> Path:
    """One name for the interpreter however it was started, and one without a version if any."""
    for alias in (python.with_name("python3"), python.with_name("python")):
        if alias.exists() and alias.samefile(python):
            return alias
    return python


def _bootstrap() -> str:
    folders = ",".join(map(_folder_expression, _import_folders()))
    rescue = f'sys.exit(__import__("subprocess").call(["{shell_path()}","-c",sys.argv[2]]))'
    # The rescue stays a string here too, so that the usual call does not pay to compile it.
    return (
        f"import sys;sys.excepthook=lambda*e:eval({json.dumps(rescue)});sys.path+=[{folders}];"
        f"from {MARKER} import main;main()"
    )


def _import_folders() -> list[Path]:
    """In a layered environment, DD and its libraries lie in several folders."""
    names = [*extensions.DEPENDENCIES, "typing_extensions"]  # cattrs imports the last.
    libraries = [folder for name in names if (folder := _location(name))]
    return list(dict.fromkeys(folder.parent for folder in [*_package_folders(), *libraries]))


def _location(name: str) -> Path | None:
    """A top-level package's folder, or a module's file."""
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        return None
    return Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)


def _folder_expression(folder: Path) -> str:
    """Python source for `folder`, which follows the interpreter from python3.11/ to python3.12/."""
    if folder.parent.name != f"python3.{sys.version_info.minor}":
        return json.dumps(folder.as_posix(), ensure_ascii=False)
    above = folder.parents[1].as_posix().replace("%", "%%")
    template = json.dumps(f"{above}/python3.%d/{folder.name}", ensure_ascii=False)
    return f"{template}%sys.version_info[1]"


def _rescue(host: Host, event: str) -> str:
    """Try DD wherever `site` finds it now, then on PATH. Never fails: status 2 blocks a call."""
    attempts = [
        f"{python_word()} -I -X utf8 -m deltadictum_hooks {host.name}",
        f"deltadictum install --host {host.name} --run-hook",
        f"{{ cat >/dev/null; {_notice(host)}; }}"
        if event == host.start_event
        else "cat >/dev/null",
    ]
    return f"exec 2>/dev/null; {' || '.join(attempts)}; exit 0"


def _notice(host: Host) -> str:
    """Tell the person, if the hook's folder or one above it has opted in."""
    message = (
        f"{BROKEN}: its Python or its packages are gone, so no memory reaches the agent. "
        f"Install DD again, then run: {host.install_line()} (with --user, if you used it before)"
    )
    return (
        "until [ -d .dd ] || [ . -ef .. ]; do cd -P .. || exit 0; done; "
        '[ -d .dd ] && [ "${DD_OFF:-}" != 1 ] && '
        f"echo {json.dumps(json.dumps({'systemMessage': message}))}"
    )
