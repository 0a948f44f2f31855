"""The files that a git command names, and the commands that it runs."""

from deltadictum_core.machine.paths import ancestors, find_root
from deltadictum_core.shell.messages import git_subcommand
from deltadictum_core.shell.steps import DISK, UNKNOWN, Step, split_options, values
from deltadictum_core.shell.tools import looks_like_file, search, split_grep

_HISTORY = ("show", "diff", "log", "blame", "annotate", "cat-file", "whatchanged", "difftool")
_HISTORY_LONG = "grep author since until after before max-count skip date diff-filter"


def interpret_git(step: Step, arguments: list[str]) -> None:
    step.runs = True
    at = git_subcommand(step.words)
    for folder in _folders_given(step):
        step.cwd = step.path(folder or ".")
    name, arguments = "".join(step.words[at : at + 1]), arguments[at:]
    if name in _HISTORY:
        _read_history(step, arguments)
    elif name == "grep":
        _, patterns, places = split_grep("grep", arguments)
        search(step, _paths(step, arguments, places), patterns, reads=True)
    elif name == "ls-files":
        search(step, split_options(arguments, "xX", "exclude")[1], [])
    elif name in ("checkout", "restore"):
        _restore(step, name, arguments)
    elif name == "rev-parse" and arguments == ["--show-toplevel"]:
        step.output = _top(step) or UNKNOWN
    elif name in ("mv", "rm", "apply"):
        from deltadictum_core.shell.changers import interpret_changer

        if not values(split_options(arguments)[0], "n", "dry-run", "cached", "check", "stat"):
            interpret_changer(step, name, arguments)


def commands_run_by(step: Step) -> list[list[str]]:
    """What `rebase --exec`, `bisect run` and `submodule foreach` start."""
    name, *arguments = step.words[git_subcommand(step.words) :] or [""]
    if name == "rebase":
        options = split_options(arguments, "xXsC", "exec onto strategy strategy-option")[0]
        return [["sh", "-c", script] for script in values(options, "x", "exec")]
    if name == "bisect" and arguments[:1] == ["run"] and arguments[1:]:
        return [arguments[1:]]
    rest = split_options(arguments, in_front=True)[1] if name == "submodule" else []
    if rest[:1] == ["foreach"] and (inner := split_options(rest[1:], in_front=True)[1]):
        step.remote = True  # Its paths start at each submodule, which the line does not name.
        return [inner if inner[1:] else ["sh", "-c", *inner]]
    return []


def _folders_given(step: Step) -> list[str]:
    return values(split_options(step.words[1 : git_subcommand(step.words)], "Cc")[0], "C")


def folder_of(step: Step) -> str:
    """Where a step that has been read works, which for git may be where `-C` says."""
    folders = _folders_given(step) if step.words[:1] == ["git"] else []
    return step.path(folders[-1]) if folders else step.cwd


def _top(step: Step) -> str:
    """The work tree's root, from which `revision:path` counts."""
    for folder in ancestors(step.cwd):
        if step.is_folder(f"{folder}/.git") or step.is_file(f"{folder}/.git"):
            return folder
    return ""


def _paths(step: Step, arguments: list[str], operands: list[str]) -> list[str]:
    """The operands that are paths rather than revisions such as `origin/main` and `v1.2`."""
    certain = set(arguments[arguments.index("--") + 1 :] if "--" in arguments else ())
    words = [word for word in operands if not word.startswith(":")]
    return [word for word in words if (word in certain if certain else _is_path(step, word))]


def _is_path(step: Step, word: str) -> bool:
    if ":" in word:
        return False
    if step.is_file(word) or step.is_folder(word):
        return True
    return ".." not in word and word.rpartition(".")[2].isalpha() and looks_like_file(step, word)


def _read_history(step: Step, arguments: list[str]) -> None:
    options, operands = split_options(arguments, "nSGL", _HISTORY_LONG)
    paths = _paths(step, arguments, operands)
    paths += [span.rpartition(":")[2] for span in values(options, "L") if ":" in span]
    for word in operands:
        path = word.rpartition(":")[2] if ":" in word and not word.startswith(":!") else ""
        if path and not word.startswith((":(", ":/", ":^")):
            paths.append(path if path.startswith(("./", "../")) else f"{_top(step) or '.'}/{path}")
    folders = [path for path in paths if step.is_folder(path) or "*" in path]
    step.add_events(
        "read", [path for path in paths if not step.is_folder(path) and "*" not in path]
    )
    patterns = values(options, "S", "G")
    if folders or patterns:
        search(step, paths if patterns else folders, patterns)


def _restore(step: Step, name: str, arguments: list[str]) -> None:
    options, operands = split_options(arguments, "bBs", "source orphan conflict")
    only_index = values(options, "S", "staged") and not values(options, "W", "worktree")
    if only_index:
        return
    source = values(options, "s", "source") or ["HEAD" if values(options, "S", "staged") else ""]
    first = operands[:1]
    if name == "checkout" and "--" not in arguments:
        branch_first = len(operands) > 1 or operands == ["."] or "".join(first)[-1:] == "/"
        folders = list(filter(step.is_folder, operands)) if branch_first else []
        operands = [word for word in operands if word in folders or step.is_file(word)]
    elif name == "checkout":
        operands = _paths(step, arguments, operands)
    if name == "checkout" and first != operands[:1]:
        source = first
    step.add_events("edit", operands)
    step.add_events("edit", _differing(step, source[-1], operands))


def _differing(step: Step, source: str, operands: list[str]) -> list[str]:
    """The files to restore in folders and globs. All would be too many for `git restore .`."""
    several = [it for it in operands if step.is_folder(it) or ("*" in it and step.path(it))]
    # Nobody has allowed the call yet, so git is asked only in a project.
    if not (several and step.effects.tree is DISK and step.cwd and find_root(step.cwd)):
        return []
    from deltadictum_core.machine.git import differing_files

    return [] if UNKNOWN in source else differing_files(step.cwd, source, several)
