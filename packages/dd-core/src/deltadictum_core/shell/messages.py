"""Which arguments of git, gh and their like are messages for people."""

_GIT_VALUED = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
_GIT_SPEAKING = ("commit", "tag", "merge", "stash", "notes", "commit-tree")
_LONG = ("--message", "--title", "--body", "--notes", "--description", "--subject", "--comment")


def git_subcommand(words: list[str]) -> int:
    """Where the subcommand is in `git [options] subcommand ...`."""
    at = 1
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in _GIT_VALUED else 1
    return at


def find_messages(words: list[str]) -> dict[int, str]:
    """For the index of each word that holds a message, the option joined to it, if any."""
    at, letters = 1, {"gh": "tbn", "glab": "tdm"}.get(words[0], "m")
    if words[0] == "git":
        at = git_subcommand(words)
        if "".join(words[at : at + 1]) not in _GIT_SPEAKING:
            return {}
        if words[at : at + 2] == ["stash", "save"]:
            return {i: "" for i in range(at + 2, len(words)) if not words[i].startswith("-")}
    found = {}
    while at < len(words) and words[at] != "--":
        option = _message_option(words[at], letters)
        if option == words[at] != "":
            at += 1
            found[at] = ""
        elif option:
            found[at] = option
        at += 1
    return {index: option for index, option in found.items() if index < len(words)}


def _message_option(word: str, letters: str) -> str:
    if word.startswith("--"):
        name = word.partition("=")[0]
        return name if name in _LONG else ""
    rest = word[1:].lstrip("aeinqsuv" if letters == "m" else "")
    is_option = word[:1] == "-" and rest and rest[0] in letters
    return word[: len(word) - len(rest) + 1] if is_option else ""


def without_messages(words: list[str]) -> list[str]:
    found = find_messages(words)
    return [found.get(at, word) for at, word in enumerate(words) if found.get(at) != ""]
