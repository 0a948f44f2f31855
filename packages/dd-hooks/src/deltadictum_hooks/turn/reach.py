"""Which files a call can change beyond those that it names.

Whatever changes while such a call is open counts as its work. Even a quick command stays open
for as long as the harness waits for the person's leave, so it pays to know those that cannot.
"""

from deltadictum_core.api.events import CHANGES, Call, PowerShellLine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from deltadictum_core.api.shell import Step

# These write only where their output is sent.
_LOOKING = (
    " sleep watch date ps pgrep top kill pkill lsof ss netstat ping dig id hostname uptime df free"
    " nproc man echo printf true cat head tail grep rg jq cut tr wc ls diff "
)
# These write only the files that their words name.
_NAMING = " tee sed sort cp mv rm rmdir mkdir touch "
_CONTAINERS = " ps logs images inspect top stats wait events "
_LOOKING_SUBCOMMANDS = {
    "git": " status log diff show grep blame ls-files ls-tree ls-remote rev-parse rev-list"
    " merge-base describe shortlog reflog cat-file branch tag remote fetch push add config"
    " show-ref for-each-ref check-ignore ",
    "docker": _CONTAINERS,
    "podman": _CONTAINERS,
    "kubectl": " get describe logs top wait rollout port-forward ",
    "pip": " list show freeze ",
    "npm": " ls list view outdated ",
    "deltadictum": " list show recall explain check lint status ",
}
_TAKING_FILES = ("checkout", "co", "clone", "download", "sync", "merge", "develop")
# These run the program that they are given. After `npm run`, the same word names a script.
_PLAIN_WRAPPERS = " timeout env nice nohup sudo command xargs rtk docker podman kubectl "
_LOOKING_VERBS = ("get", "list", "read", "search", "find", "fetch", "query", "resolve", "wait")
_SWEEPING = " black isort prettier biome ruff rubocop autopep8 yapf pre-commit chmod xargs find "
_SWEEPING_PARTS = ("fmt", "format", "fix", "lint", "--write")


def changes_unnamed_files(call: Call) -> bool:
    kinds = {event.kind for event in call.events}
    if not call.command:
        tools = [name.partition("/")[2].lower() for name in call.names() if "/" in name]
        looks = kinds & {"read", "search"} or any(it.startswith(_LOOKING_VERBS) for it in tools)
        return bool(tools) and not looks
    if kinds.isdisjoint(("run", *CHANGES)):
        return False
    from deltadictum_core.api.shell import simple_commands

    running = [step for step in simple_commands(call.command, "") if step.runs]
    if not running or not all(_stays_in_bounds(step, call) for step in running):
        return True
    return _hides_a_target(call, running)


def _stays_in_bounds(step: "Step", call: Call) -> bool:
    """Whether the step writes nothing but its redirections and the files that it names."""
    from deltadictum_core.api.shell import UNKNOWN, listed

    program, *arguments = step.words or [""]
    outer = [] if isinstance(call.command, PowerShellLine) else step.layers[:-1]
    if not all(listed("".join(words[:1]), _PLAIN_WRAPPERS) for words in outer):
        return False
    if listed(program, _NAMING):
        return bool(step.cwd) and not step.remote and UNKNOWN not in "".join(arguments)
    if program == "curl":  # With `-O`, the server names the file.
        options = [word for word in arguments if word[:1] == "-"]
        hides_name = {"-o", "--output"} & {*options} and UNKNOWN in "".join(arguments)
        return not (hides_name or any("O" in it or "remote-name" in it for it in options))
    if program in ("gh", "glab"):
        return not any(word in _TAKING_FILES for word in arguments[:2])
    return listed(program, _LOOKING) or only_looks(step.words)


def only_looks(words: list[str]) -> bool:
    """Whether these words run a subcommand that leaves the work tree alone."""
    from deltadictum_core.api.shell import git_subcommand, listed

    program = "".join(words[:1])
    verb, second, *_ = [*words[git_subcommand(words) if program == "git" else 1 :], "", ""]
    if program == "git" and verb in ("stash", "worktree"):
        return second in ("list", "show")
    return listed(second if verb == "compose" else verb, _LOOKING_SUBCOMMANDS.get(program, ""))


def _hides_a_target(call: Call, steps: "list[Step]") -> bool:
    """Whether the line writes a whole folder, or a file whose name it does not spell out."""
    for piece in call.command.split(">")[1:]:
        target = "".join(piece.split()[:1])
        is_stream = target.startswith(("&", "/dev/", "$null"))
        if not is_stream and ("$" in target or "`" in target or not all(s.cwd for s in steps)):
            return True
    return any(
        event.path in steps[0].effects.folders or event.path.rpartition("/")[2] not in call.command
        for event in call.events
        if event.kind in CHANGES
    )


def rewrites_many_files(call: Call) -> bool:
    """Whether a command is like a formatter, which gives others' unfinished files its own time."""
    lines = [words for event in call.events if event.kind == "run" for words in event.commands]
    return any(map(_sweeps, filter(None, lines)))


def _sweeps(words: list[str]) -> bool:
    """A program, task or option can say so. A path such as `tests/fixtures` says nothing."""
    telling = " ".join([word for word in words if "/" not in word])
    return words[0] in _SWEEPING.split() or any(part in telling for part in _SWEEPING_PARTS)
