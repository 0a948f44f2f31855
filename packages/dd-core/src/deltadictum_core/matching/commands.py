"""Matching the entries of `commands` against a simple command's words.

An entry's options may stand anywhere before `--`, and its other words keep their order.
"""

from deltadictum_core.index.reader import Index

# These spell a long option with one dash, so nothing that they are given is a bundle.
_NO_BUNDLES = (
    " find java javac kotlinc mvn mvnw gradle gradlew sbt go gofmt goimports terraform tofu"
    " terragrunt packer vault consul nomad gcc g++ cc c++ clang clang++ ld cmake swift swiftc"
    " xcodebuild xcrun ffmpeg ffprobe magick convert openssl keytool sqlite3 dotnet msbuild pwsh"
    " powershell pdflatex latexmk "
)
_LONGEST_BUNDLE = 8
_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
# Git has these both as commands and as words of others: `git stash push` is no `git push`.
_GIT_VERBS = ("push", "commit", "add", "apply", "show", "branch", "tag", "init", "rm", "reset")


class CommandLine:
    """A simple command's words. Each file that it names shares them, so its answers are kept."""

    def __init__(self, line: list[str]) -> None:
        self._line = line
        self._answers: dict[tuple[str, ...], bool] = {}
        self._offsets: set[int] | None = None

    def runs(self, entry: list[str]) -> bool:
        if (key := tuple(entry)) not in self._answers:
            self._answers[key] = runs(self._line, entry)
        return self._answers[key]

    def offsets(self, index: Index) -> set[int]:
        if self._offsets is None:
            words = [word.removeprefix("./") for word in self._line[1:]]
            letters = {letter for word in words if _is_short(word) for letter in _bundled(word)}
            words += [f"-{letter}" for letter in letters]
            keys = [f"c{name}" for name in _program_names(self._line[0])]
            self._offsets = index.offsets(keys + [word_key(word) for word in words])
        return self._offsets


def word_key(word: str) -> str:
    """The index's key for a word of an entry. Every command that has the word yields it."""
    return f"c{word[:2] if _is_short(word) else word.partition('=')[0]}"


def _program_names(program: str) -> tuple[str, str, str]:
    """`python3.12` also answers to `python3` and `python`."""
    bare = program.rstrip("0123456789.")
    if bare not in ("python", "pip", "pypy"):
        return program, program, program
    return program, program.partition(".")[0], bare


def runs(line: list[str], entry: list[str]) -> bool:
    if not entry[0].startswith("-"):
        if entry[0] not in _program_names(line[0]):
            return False
        entry = entry[1:]
    options, words = _options_and_words(entry)
    if line[0] == "git" and words and words[0] in _GIT_VERBS:
        from deltadictum_core.shell.messages import git_subcommand

        if line[git_subcommand(line) :][:1] != words[:1]:
            return False
    rest = iter(line[1:])
    if not all(any(_is_word(word, wanted) for word in rest) for wanted in words):
        return False
    given = _options_and_words(line[1:])[0] if options else []
    return all(_has_option(line[0], given, wanted) for wanted in options)


def _options_and_words(arguments: list[str]) -> tuple[list[str], list[str]]:
    end = arguments.index("--") if "--" in arguments else len(arguments)
    options = [word for word in arguments[:end] if _is_option(word)]
    return options, [word for word in arguments[:end] if not _is_option(word)] + arguments[end:]


def _has_option(program: str, given: list[str], wanted: str) -> bool:
    if any(_is_word(word, wanted) for word in given):
        return True
    if not _is_short(wanted):
        return False
    if f" {program} " in _NO_BUNDLES:
        return any(word.startswith(f"{wanted}=") for word in given)
    letters = "".join([_bundled(word) for word in given if _is_short(word)])
    is_bundle = _bundled(wanted) == wanted[1:]
    return is_bundle and all(letters.count(each) >= wanted.count(each) for each in wanted[1:])


def _bundled(word: str) -> str:
    """The short options in a word: `rf` in `-rf`, `j` in `-j4`, and none in `-delete`."""
    value = word[1:].lstrip(_LETTERS)
    letters = word[1 : len(word) - len(value)]
    if value and not value.isdecimal():  # Such as `-I/usr/include`, or `-no-color`.
        return letters if len(letters) == 1 else ""
    # A bundle repeats a letter only in a row, as `-vvx` does.
    is_word = any(each * letters.count(each) not in letters for each in letters[:_LONGEST_BUNDLE])
    return "" if is_word or len(letters) > _LONGEST_BUNDLE else letters


def _is_option(word: str) -> bool:
    return word[:1] == "-" and word != "-"


def _is_short(word: str) -> bool:
    return _is_option(word) and word[1] != "-"


def _is_word(word: str, wanted: str) -> bool:
    return word.removeprefix("./") == wanted or (
        wanted[:2] == "--" and word.startswith(f"{wanted}=")
    )
