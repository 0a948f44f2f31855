"""The shell command that a harness runs for each hook.

    TESTS; dd_rescue='...'; [ -x PYTHON ] && exec PYTHON -I -S -X utf8 -c BOOTSTRAP HOST RESCUE; ...

The tests end the command where there is no work for Python. Otherwise the usual call costs one
`exec` and one line of Python. Whatever else can happen is left to the rescue, which is only a
string until the interpreter turns out to be gone or DD cannot be imported.

Variables are written `${name-}`. Grok Build skips a command that has an unset `$name`, and Gemini
CLI replaces `$name` and `${name:-}` when it loads its settings.

Where the shell may be PowerShell, the command has a second half for it (see `two_shells`). That
makes the same attempts in the same order, without the tests.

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
from deltadictum_core.api.system import WINDOWS
from deltadictum_hooks.adapters.claude_code import BEFORE_REASON
from deltadictum_hooks.entry import refresh_bundle
from deltadictum_hooks.install import powershell, shells
from deltadictum_hooks.install.hosts import Host
from deltadictum_hooks.install.two_shells import for_both
from deltadictum_hooks.protocol import NO_HOLDS

MARKER = "deltadictum_hooks.entry"
BROKEN = "DD is broken"
_ISOLATED = ("-I", "-X", "utf8")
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
# In a project without holds, the hook after a reply has work only if a person refused a call.
# `dd_start` never returns.
_START_AFTER_REPLY = (
    f'[ "${{dd_dir-}}"/.dd/local/{NO_HOLDS} -nt "${{dd_dir-}}"/.dd/local/index ] || dd_start; '
    f'dd_payload=$(cat); case "${{dd_payload-}}" in *"{BEFORE_REASON}"*) '
    'printf %s "${dd_payload-}" | dd_start;; esac; exit 0'
)


def hook_command(host: Host, event: str) -> str:
    posix = posix_command(host, event)
    if not shells.may_be_powershell(host):
        return posix
    return for_both(posix, powershell_command(host, event))


def posix_command(host: Host, event: str) -> str:
    python, rescue = python_word(), '"${dd_rescue-}"'
    run = f"{python} -I -S -X utf8 -c {quote(_bootstrap())} {host.name} {rescue}"
    # The shell stays in case the interpreter cannot even start, and Windows has no true `exec`.
    if host.blocks_on_failure or WINDOWS:
        run = f"{run} 2>/dev/null || eval {rescue}; exit 0"
    else:
        run = f"[ -x {python} ] && exec {run}; eval {rescue}"
    exports = [f"export {host.exports}"] if host.exports else []
    if WINDOWS:  # An adapter would otherwise assume PowerShell.
        exports.append("export DD_SHELL=sh")
    has_work = f'[ -d "${{dd_dir-}}/.dd" ] || [ -z "${{dd_git-}}" ] || eval {quote(_SKIP_IF_IDLE)}'
    start = "; ".join([has_work, *exports, f"dd_rescue={quote(_rescue(host, event))}", run])
    if event == "PostToolBatch":
        start = f"dd_start() {{ {start}; }}; {_START_AFTER_REPLY}"
    return f"{_FIND_PROJECT}; {start}"


def powershell_command(host: Host, event: str) -> str:
    attempts = [
        direct_start(host),
        [python_path(), *_ISOLATED, "-m", "deltadictum_hooks", host.name],
        start_from_path(host),
    ]
    steps = [powershell_exports(host), *map(powershell.attempt, attempts), powershell.DRAIN]
    if event == host.start_event:
        steps += [powershell.guarded(powershell.FIND_PROJECT)]
        steps += [powershell.tell_person(_broken_message(host), "${dd-dir}")]
    return "; ".join([*steps, "exit 0"])


def powershell_exports(host: Host) -> str:
    """DD_SHELL tells an adapter whose payloads do not say so that the shell is PowerShell."""
    return powershell.export(f"DD_SHELL=powershell {host.exports}")


def direct_start(host: Host) -> list[str]:
    """The hook as a program and its arguments. It fails if DD has moved."""
    code = f"import sys;sys.path+=sys.argv[2:];from {MARKER} import main;main()"
    folders = [folder.as_posix() for folder in _import_folders()]
    return [python_path(), *_ISOLATED, "-S", "-c", code, host.name, *folders]


def start_from_path(host: Host) -> list[str]:
    return ["deltadictum", "install", "--host", host.name, "--run-hook"]


def hook_groups(host: Host, command: Callable[[Host, str], str] = hook_command) -> dict[str, Json]:
    return {
        event: host.group(command(host, event), matcher) for event, matcher in host.events.items()
    }


def quote(text: str) -> str:
    """`text` as one word of a shell, in which no harness will find a variable."""
    return shlex.quote(text).replace("$", "$''").replace("#>", "#''>")


def cli_command() -> str:
    """A shell's way to this copy of `deltadictum`, whether or not that is on PATH."""
    return f"{python_word()} -I -m deltadictum_core"


def cli_command_in(host: Host) -> str:
    """`cli_command` for the harness's shell. PowerShell would take a quoted path for a text."""
    if python_word() == python_path() or not shells.powershell_of(host):
        return cli_command()
    return f"& {powershell.quote(python_path())} -I -m deltadictum_core"


def has_capture() -> bool:
    return any(p.installed for p in extensions.PACKAGES if p.import_name == "deltadictum_capture")


def precompile() -> None:
    """Write DD's bytecode, which some installers leave out and a hook may be unable to cache."""
    for folder in _package_folders():
        if os.access(folder, os.W_OK):
            compileall.compile_dir(folder, quiet=2)
    refresh_bundle(*(["deltadictum_capture.hook"] if has_capture() else []))


def _package_folders() -> list[Path]:
    """The folders of DD's packages, this one first."""
    names = [*(p.import_name for p in extensions.PACKAGES if p.installed), "deltadictum_core"]
    return [folder for name in names if (folder := _location(name))]


def python_word() -> str:
    """This interpreter's path, as a word of a shell."""
    return quote(python_path())


def python_path() -> str:
    # Not resolved: a virtual environment's link outlives the interpreter that it points at.
    return _steady(Path(sys.executable)).as_posix()


def _steady(python: Path) -> Path:
    """One name for the interpreter however it was started, and one without a version if any."""
    for alias in (python.with_name("python3"), python.with_name("python")):
        if alias.exists() and alias.samefile(python):
            return alias
    return python


def _bootstrap() -> str:
    """Python that does what `from deltadictum_hooks.entry import main; main()` would.

    It names the file, since the search for it would take a fortieth of the hook's time.
    """
    ours = _import_folders()
    folders = ",".join(map(_folder_expression, ours))
    # The rescue stays a string here too, so that the usual call does not pay to compile it.
    rescue = json.dumps('sys.exit(__import__("subprocess").call(["/bin/sh","-c",sys.argv[2]]))')
    on_error = "" if WINDOWS else f"sys.excepthook=lambda*e:eval({rescue});"
    return (
        f"import sys;{on_error}sys.path+=[{folders}];"
        f'__file__=sys.path[-{len(ours)}]+"/deltadictum_hooks/entry.py";'
        "from _frozen_importlib_external import SourceFileLoader as L;"
        f'exec(L("{MARKER}",__file__).get_code(None));main()'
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
        shlex.join(start_from_path(host)),
        f"{{ cat >/dev/null; {_notice(host)}; }}"
        if event == host.start_event
        else "cat >/dev/null",
    ]
    return f"exec 2>/dev/null; {' || '.join(attempts)}; exit 0"


def _broken_message(host: Host) -> str:
    return (
        f"{BROKEN}: its Python or its packages are gone, so no memory reaches the agent. "
        f"Install DD again, then run: {host.install_line()} (with --user, if you used it before)"
    )


def _notice(host: Host) -> str:
    """Tell the person, if the hook's folder or one above it has opted in."""
    return (
        "until [ -d .dd ] || [ . -ef .. ]; do cd -P .. || exit 0; done; "
        '[ -d .dd ] && [ "${DD_OFF:-}" != 1 ] && '
        f"echo {json.dumps(json.dumps({'systemMessage': _broken_message(host)}))}"
    )
