"""Matching the entries of `commands` against a simple command's words.

An entry's options may stand anywhere before `--`, and its other words keep their order. A word
that follows an option may be its value, and then moves with it.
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
# Git's commands are also words of others: `git stash push` is no `git push`, nor `git grep merge`
# a `git merge`.
_GIT_VERBS = (
    " push commit add apply show branch tag init rm mv reset clean checkout switch restore stash"
    " rebase merge pull fetch clone revert cherry-pick log diff status config worktree "
)
# After `run`, a package manager's own command is only the name of a script or an argument of one:
# `npm run install` is no `npm install`. Other names, such as `test`, mean the same with or without.
_PACKAGE_MANAGERS = " npm pnpm yarn bun deno uv poetry pdm pipenv pixi bundle composer cargo "
_PACKAGE_VERBS = (
    " install i ci add remove rm uninstall update up upgrade publish pack link unlink version"
    " audit init sync lock pip require "
)

_keys_of_options: dict[str, list[str]] = {}  # `functools.cache` is too slow to import.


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
            keys = [f"c{name}" for name in _program_names(self._line[0])]
            for word in self._line[1:]:
                keys += _option_keys(word) if word[:1] == "-" else [word_key(word)]
            self._offsets = index.offsets(keys)
        return self._offsets


def _option_keys(option: str) -> list[str]:
    """The keys of all that an option can stand for: its value, its letters, one dash or two."""
    if option not in _keys_of_options:
        words = [option, *_joined_values(option)]
        words += [word[1:] for word in words if word[:2] == "--" and word[2:]]
        for short in [word for word in words if _is_short(word)]:
            words += [f"-{each}" for each in (short, *_bundled(short))]
        _keys_of_options[option] = list({word_key(word) for word in words})
    return _keys_of_options[option]


def word_key(word: str) -> str:
    """The index's key for a word of an entry. Every command that has the word yields it."""
    return f"c{word[:2] if _is_short(word) else _plain(word).partition('=')[0]}"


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
    if f" {line[0]} " in _NO_BUNDLES:
        line, entry = _with_one_dash(line), _with_one_dash(entry)
    if _fits(line, entry):
        return True
    return any(map(_is_option, entry)) and _fits(line, _without_values(line, entry))


def _fits(line: list[str], entry: list[str]) -> bool:
    options, words = _options_and_words(entry)
    if line[0] == "git" and words and f" {words[0]} " in _GIT_VERBS:
        from deltadictum_core.shell.messages import git_subcommand

        if line[git_subcommand(line) :][:1] != words[:1]:
            return False
    if f" {line[0]} " in _PACKAGE_MANAGERS and words and _names_a_script(line, words[0]):
        return False
    rest = iter(line[1:])
    if not all(any(_is_word(word, wanted) for word in rest) for wanted in words):
        return False
    given = _options_and_words(line[1:])[0] if options else []
    return all(_has_option(line[0], given, wanted) for wanted in options)


def _names_a_script(line: list[str], verb: str) -> bool:
    before = line[1 : line.index(verb)] if f" {verb} " in _PACKAGE_VERBS and verb in line else []
    return any(word in ("run", "run-script", "exec", "x", "dlx", "task") for word in before)


def _with_one_dash(words: list[str]) -> list[str]:
    return [word[1:] if word[:2] == "--" and word[2:] else word for word in words]


def _without_values(line: list[str], entry: list[str]) -> list[str]:
    """The entry less each option with a value that the line has too, in any place and spelling."""
    given = [pair for pair, _ in _valued_options(line[1:])]
    met = {at for pair, places in _valued_options(entry) if pair in given for at in places}
    return [word for at, word in enumerate(entry) if at not in met]


def _valued_options(words: list[str]) -> list[tuple[tuple[str, str], tuple[int, ...]]]:
    """Each option with what may be its value, as in `-n a`, `-n=a` and `-na`, and their places."""
    found: list[tuple[tuple[str, str], tuple[int, ...]]] = []
    end = words.index("--") if "--" in words else len(words)
    for at, word in enumerate(words[:end]):
        if _is_option(word):
            found += [
                ((word.removesuffix(it).rstrip("="), it), (at,)) for it in _joined_values(word)
            ]
            if at + 1 < end and not _is_option(words[at + 1]):
                found.append(((word, words[at + 1]), (at, at + 1)))
    return found


def _joined_values(word: str) -> list[str]:
    value = word.partition("=")[2] or (word[2:] if _is_short(word) else "")
    return [value] if value and _is_option(word) else []


def _options_and_words(arguments: list[str]) -> tuple[list[str], list[str]]:
    end = arguments.index("--") if "--" in arguments else len(arguments)
    options = [word for word in arguments[:end] if _is_option(word)]
    return options, [word for word in arguments[:end] if not _is_option(word)] + arguments[end:]


def _has_option(program: str, given: list[str], wanted: str) -> bool:
    if any(_is_word(word, wanted) for word in given):
        return True
    if not _is_short(wanted):
        return False
    is_cmdlet = program[:1].isupper() and "-" in program
    if is_cmdlet or f" {program} " in _NO_BUNDLES:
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
    return word[:1] == "-" and word[1:2] not in ("", "-")


def _is_word(word: str, wanted: str) -> bool:
    return _plain(word) == _plain(wanted) or (wanted[:2] == "--" and word.startswith(f"{wanted}="))


def _plain(word: str) -> str:
    """`./dist/` is `dist`, and `./` is `.`."""
    return (word.rstrip("/") or word).removeprefix("./")
