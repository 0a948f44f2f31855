"""Programs that run another command or a script."""

from deltadictum_core.shell.state import ShellState
from deltadictum_core.shell.steps import (
    UNKNOWN,
    Options,
    Step,
    is_assignment,
    split_options,
    values,
)
from deltadictum_core.shell.tools import SHELLS, listed

_MAX_INLINE_CODE = 64 * 1024
_PYTHONS = " python py pypy "
_REMOTE = " docker podman docker-compose kubectl ssh "
_SCRIPT_RUNNERS = " npm pnpm yarn bun "
# These only change how a command runs: `timeout 5 cat a` still only reads.
_TRANSPARENT = (
    " sudo doas env timeout gtimeout nice ionice nohup time command builtin exec stdbuf setsid"
    " xargs busybox taskset chrt unbuffer rtk "
)
_DOCKER = (
    "efhlmpuvwH",
    "env env-file user workdir volume name network entrypoint publish platform mount file profile"
    " project-name label memory cpus context add-host gpus pull restart shm-size device cap-add"
    " cap-drop hostname security-opt ulimit tmpfs volumes-from link dns expose ipc pid runtime net"
    " log-driver log-opt group-add host project-directory index progress",
)
_UV = (
    "pw",
    "python with with-requirements with-editable extra group only-group no-group package project"
    " directory env-file from index index-url extra-index-url default-index find-links color"
    " cache-dir config-file no-extra link-mode resolution prerelease exclude-newer"
    " python-preference python-platform refresh-package reinstall-package upgrade-package",
)
_NODE = ("wCFp", "prefix workspace filter dir cwd package loglevel registry cache reporter")
_CONDA = ("np", "name prefix cwd")

# The short and the long options that take a value.
_VALUED = {
    "sudo": ("ugpCDRTU", "user group chdir prompt"),
    "doas": ("uC", ""),
    "env": ("uCS", "unset chdir split-string"),
    "parallel": ("jnNPIaS", "jobs colsep joblog"),
    "php": ("dr", ""),
    "fnm": ("", "using"),
    "volta": ("", "node npm yarn"),
    "doppler": ("pc", "project config"),
    "op": ("", "env-file"),
    **dict.fromkeys(("timeout", "gtimeout"), ("sk", "signal kill-after")),
    "nice": ("n", "adjustment"),
    "ionice": ("cn", "class classdata"),
    "time": ("fo", "format output"),
    "exec": ("a", ""),
    "stdbuf": ("ioe", ""),
    "xargs": ("adEIJLnPs", "arg-file delimiter max-args max-procs max-chars"),
    "watch": ("n", "interval"),
    "flock": ("wEc", "timeout command"),
    "xvfb-run": ("nsef", "server-args"),
    "strace": ("eops", ""),
    "poetry": ("CP", "directory project"),
    "hatch": ("ep", "env project"),
    "pdm": ("p", "project venv"),
    "pixi": ("e", "environment"),
    "pipx": ("", "spec python"),
    "dotenv": ("ef", "file"),
    "coverage": ("", "source rcfile include omit data-file"),
    "node": ("erp", "require import eval"),
    "ruby": ("eIr", ""),
    "kubectl": ("nc", "namespace container context"),
    "ssh": ("bcDEFiJLlmOopRSW", ""),
    **dict.fromkeys(("uv", "uvx"), _UV),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "pnpx", "bunx"), _NODE),
    "npx": (_NODE[0] + "c", _NODE[1] + " call"),
    **dict.fromkeys(("conda", "mamba", "micromamba"), _CONDA),
    **dict.fromkeys(("docker", "podman", "docker-compose"), _DOCKER),
}
_NEED_SUBCOMMAND = (
    " uv poetry pipenv hatch pdm rye pixi pipx conda mamba micromamba npm bun bundle direnv mise"
    " coverage docker podman docker-compose kubectl deno devbox asdf pyenv rbenv fnm volta"
    " composer op doppler aws-vault "
)
_RUNNING = ("run", "run-script", "exec", "x", "dlx", "task")
_PACKAGE_COMMANDS = " add install i remove rm update up upgrade link unlink list ls why info init "
# After their options, these take a duration, a file or a place to run, and only then a command.
_ONE_OPERAND = (
    " timeout gtimeout flock direnv docker podman docker-compose kubectl ssh taskset chrt"
    " aws-vault "
)
# With these, the command follows `--`, whatever stands before it.
_SEPARATED = " kubectl mise op doppler aws-vault "
# These run a file or a script of the project.
_INTERPRETERS = " node ruby php deno tsx source . "
# The options whose value is a whole command line.
_SCRIPT_OPTIONS = {
    "env": ("S", "split-string"),
    "flock": ("c", "command"),
    "nix-shell": ("run", "command"),
    "npx": ("c", "call"),
}


# Most of rtk's commands are the programs of their names. These are its own.
_RTK_READERS = ("read", "smart", "json", "log")
_RTK_RUNNERS = ("proxy", "err", "test", "summary")


def _family(program: str) -> str:
    """A program's name without its version."""
    return program.rstrip("0123456789.") or program


def unwrap(words: list[str]) -> tuple[Options, list[str]]:
    """A wrapper's options, and the words of the command it runs: none if it runs none."""
    name = _family(words[0])
    if name == "nix":
        at = next((at for at, word in enumerate(words) if word in ("-c", "--command")), len(words))
        return {}, words[at + 1 :]
    if name == "nix-shell":
        return split_options(words[1:], "", "run command")[0], []
    if listed(name, _PYTHONS):
        return _unwrap_python(words[1:])
    if listed(name, SHELLS):
        options, rest = split_options(words[1:], "oO", "rcfile", in_front=name != "su")
        return options, [] if values(options, "c", "s") or name == "su" else rest
    return _unwrap_runner(name, words)


def _unwrap_runner(name: str, words: list[str]) -> tuple[Options, list[str]]:
    options: Options = {}

    def skip_options(arguments: list[str]) -> list[str]:
        found, rest = split_options(arguments, *_VALUED.get(name, ("", "")), in_front=True)
        options.update(found)
        return rest

    rest = skip_options(words[1:])
    if rest[:1] in (["compose"], ["container"], ["tool"]) and name in ("docker", "podman", "uv"):
        rest = skip_options(rest[1:])
    if name == "rtk" and rest and rest[0] in _RTK_RUNNERS:
        rest = skip_options(rest[1:])
    if name == "yarn" and rest[:1] == ["workspace"]:
        rest = rest[2:]
    needs_subcommand = listed(name, _NEED_SUBCOMMAND)
    may_have_one = needs_subcommand or name in ("pnpm", "yarn", "dotenv")
    if may_have_one and rest and rest[0] in _RUNNING:
        rest = skip_options(rest[1:])
    elif needs_subcommand or (may_have_one and rest and listed(rest[0], _PACKAGE_COMMANDS)):
        return options, []
    if listed(name, _SEPARATED) and "--" in words:
        rest = words[words.index("--") + 1 :]
    elif listed(name, _ONE_OPERAND) or (name == "env" and rest[:1] == ["-"]):
        rest = skip_options(rest[1:])
    if name == "command" and values(options, "v", "V"):
        return options, []
    start = next((at for at, word in enumerate(rest) if not is_assignment(word)), len(rest))
    return options, rest[start:]


def _unwrap_python(arguments: list[str]) -> tuple[Options, list[str]]:
    """The module or script that Python runs. Inline code is given as the option `c`."""
    at = 0
    while at < len(arguments) and arguments[at].startswith("-") and arguments[at] != "-":
        flags = arguments[at][1:].lstrip("bBdEiIOPqsSuv")
        at += 2 if flags in ("W", "X") else 1
        if flags[:1] in ("c", "m"):
            rest = [flags[1:], *arguments[at:]] if flags[1:] else arguments[at:]
            return ({"c": rest[:1]}, []) if flags[0] == "c" else ({"m": []}, rest)
    return {}, [] if arguments[at : at + 1] == ["-"] else arguments[at:]


def call_wrapped(shell: ShellState, step: Step) -> None:
    words, layer = step.words, step.layers[-1]
    name = _family(words[0])
    options, inner = unwrap(words)
    step.runs = step.runs or not listed(name, _TRANSPARENT + SHELLS)
    step.remote = step.remote or listed(name, _REMOTE)
    if name in ("env", "uv"):
        for folder in values(options, "C", "chdir", "directory"):
            step.cwd = step.path(folder)
    if listed(name, SHELLS):
        _follow_shell(shell, step, options, inner)
    elif listed(name, _PYTHONS) and "m" not in options:
        code = step.text_of(inner[0]) if inner else "".join(options.get("c", [step.input]))
        if len(code) <= _MAX_INLINE_CODE and ("open(" in code or "Path(" in code):
            from deltadictum_core.shell.inline import interpret_python

            shell.spend(len(code) >> 4)
            interpret_python(step, code)
    elif scripts := values(options, *_SCRIPT_OPTIONS.get(name, ())):
        _follow_script(shell, step, " ".join(scripts + inner))
        return
    elif name == "ruby" and "e" in options:
        from deltadictum_core.shell.changers import interpret_changer

        interpret_changer(step, name, words[1:])
        return
    elif name in ("ssh", "watch") and (inner or step.fed):
        del layer[len(words) - len(inner) :]
        _follow_script(shell, step, " ".join(inner) or step.input)
        return
    if name == "rtk" and inner and inner[0] in _RTK_READERS:
        step.add_events(
            "read", split_options(inner[1:], "lmd", "level max-lines tail-lines depth")[1]
        )
    elif name == "rtk" and len(inner) == 1 and " " in inner[0]:  # `rtk test "make check"`
        _follow_script(shell, step, inner[0])
    elif inner:
        call_behind(shell, step, inner, options)


def call_behind(
    shell: ShellState, step: Step, inner: list[str], options: Options | None = None
) -> None:
    """Follow the command `inner`, with which the words of a wrapper end."""
    words, layer = step.words, step.layers[-1]
    name = _family(words[0])
    del layer[len(words) - len(inner) :]
    layer[:] = [word for word in layer if not is_assignment(word)]
    first, count = inner[0].replace(UNKNOWN, ""), len(step.layers)
    _call_inner(
        shell, step, name, _with_input(step, options or {}, inner) if name == "xargs" else inner
    )
    layer += [first, *step.layers[count][1:]]


def _call_inner(shell: ShellState, step: Step, name: str, inner: list[str]) -> None:
    """A script or module of the project may share a tool's name, so it makes no file events."""
    remote = step.remote
    if listed(name, _SCRIPT_RUNNERS + _PYTHONS + SHELLS + _INTERPRETERS):
        step.remote = remote or "exec" not in step.words
    if name == "hatch":  # A command may name its environment, as in `test:pytest`.
        inner = [inner[0].rpartition(":")[2] or inner[0], *inner[1:]]
    if name == "parallel":
        inner = [UNKNOWN if word.startswith(("{", ":::")) else word for word in inner]
    if name in ("npx", "pnpx", "bunx", "uvx", "pnpm", "yarn", "npm") and "@" in inner[0][1:]:
        inner = [inner[0].rpartition("@")[0], *inner[1:]]
    shell.call_inside(inner, step)
    step.remote = remote


def _with_input(step: Step, options: Options, inner: list[str]) -> list[str]:
    """The command that xargs runs."""
    items = [UNKNOWN] if UNKNOWN in step.input else step.input[:65536].split()
    step.input, step.fed = UNKNOWN, False
    marker = "".join(values(options, "I", "J")[:1])
    if not marker and values(options, "i", "replace"):
        marker = "{}"
    if not marker:
        return inner + items
    item = items[0] if len(items) == 1 and len(items[0]) < 256 else UNKNOWN + marker[:8]
    return [word.replace(marker, item, 16) for word in inner]


def _follow_shell(shell: ShellState, step: Step, options: Options, inner: list[str]) -> None:
    if "c" not in options:
        step.runs = True
        script = step.text_of(inner[0]) if inner else step.input
        step.input, step.fed = UNKNOWN, False
        _follow_script(shell, step, script, inner[1:])
        return
    after = next(at for at, word in enumerate(step.words) if word[:1] == "-" and "c" in word)
    operands = split_options(step.words[after + 1 :], "oO", in_front=True)[1]
    del step.layers[-1][len(step.words) - len(operands) :]
    _follow_script(shell, step, "".join(operands[:1]), operands[2:])


def _follow_script(
    shell: ShellState, step: Step, script: str, arguments: list[str] | None = None
) -> None:
    if script == UNKNOWN:
        step.runs = True
        return
    saved = shell.save()
    shell.cwd, shell.remote = step.cwd, step.remote
    if arguments:
        shell.set_arguments(arguments)
    step.output = shell.read(script, step)
    shell.restore(saved)


def behind_named_wrapper(words: list[str], wrappers: list[list[str]]) -> list[str]:
    """The command that one of a team's `wrappers` runs in `words`, if they start with one."""
    for wrapper in sorted(wrappers, key=len, reverse=True):
        if all(wanted in (word, "*") for wanted, word in zip(wrapper, words, strict=False)):
            rest = words[len(wrapper) :]
            if rest and rest[0][:1] == "-" and "--" in rest:
                return rest[rest.index("--") + 1 :]
            while rest and (rest[0][:1] == "-" or is_assignment(rest[0])):
                rest = rest[1:]
            return rest
    return []
