"""Which files a call can change beyond those that it names."""

from deltadictum_core.api.events import CHANGES, Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from deltadictum_core.api.shell import Step

# An agent waits in these for minutes, while a person goes on working.
_WAITING = " sleep date ps pgrep lsof ping curl gh glab "
_TAKING_FILES = ("checkout", "co", "clone", "download", "sync", "merge", "develop")
_GIT_LOOKING = (
    " status log diff show grep blame ls-files ls-tree ls-remote rev-parse rev-list merge-base"
    " describe shortlog reflog cat-file branch tag remote fetch push add "
)
_LOOKING_VERBS = ("get", "list", "read", "search", "find", "fetch", "query", "resolve", "wait")
_SWEEPING = " black isort prettier biome ruff rubocop autopep8 yapf pre-commit chmod xargs find "
_SWEEPING_PARTS = ("fmt", "format", "fix", "lint", "--write")


def changes_unnamed_files(call: Call) -> bool:
    """Whether the call can change files that it does not name."""
    kinds = {event.kind for event in call.events}
    if not call.command:
        tools = [name.partition("/")[2].lower() for name in call.names() if "/" in name]
        looks = kinds & {"read", "search"} or any(it.startswith(_LOOKING_VERBS) for it in tools)
        return bool(tools) and not looks
    if kinds.intersection(CHANGES):
        return True
    if "run" not in kinds:
        return False
    from deltadictum_core.api.shell import simple_commands

    running = [step for step in simple_commands(call.command, "") if step.runs]
    return not running or not all(map(_writes_nothing, running))


def _writes_nothing(step: "Step") -> bool:
    from deltadictum_core.api.shell import git_subcommand, listed

    program, *arguments = step.words or [""]
    if program == "git":
        return listed("".join(step.words[git_subcommand(step.words) :][:1]), _GIT_LOOKING)
    if program == "curl":  # With `-O`, the server names the file.
        return not any(
            "O" in word or "remote-name" in word for word in arguments if word[:1] == "-"
        )
    return listed(program, _WAITING) and not any(word in _TAKING_FILES for word in arguments[:2])


def rewrites_many_files(call: Call) -> bool:
    """Whether a command is like a formatter, which gives others' unfinished files its own time."""
    lines = [words for event in call.events if event.kind == "run" for words in event.commands]
    return any(map(_sweeps, filter(None, lines)))


def _sweeps(words: list[str]) -> bool:
    """A program, task or option can say so. A path such as `tests/fixtures` says nothing."""
    telling = " ".join([word for word in words if "/" not in word])
    return words[0] in _SWEEPING.split() or any(part in telling for part in _SWEEPING_PARTS)
