"""What the common programs do with their arguments.

Lists of names are single strings, which cost nothing to load.
"""

from deltadictum_core.shell.steps import UNKNOWN, Options, Step, split_options, values

BUILTINS = " pushd popd export local declare readonly typeset unset read eval "
GREPS = " grep egrep fgrep zgrep rg ag ack "
SHELLS = " sh bash zsh dash ksh ash fish su "
SPEAKERS = " git gh glab hg jj svn "
WRAPPERS = (
    " sudo doas env timeout gtimeout nice ionice nohup time command builtin exec stdbuf setsid"
    " xargs watch flock chronic caffeinate xvfb-run strace uv uvx poetry pipenv hatch pdm rye pixi"
    " pipx conda mamba micromamba npm pnpm yarn bun npx pnpx bunx bundle dotenv direnv mise"
    " cross-env coverage python py pypy node ruby sh bash zsh dash ksh su docker podman"
    " docker-compose kubectl ssh busybox source . ash fish php deno tsx taskset chrt unbuffer"
    " valgrind parallel nix nix-shell devbox asdf pyenv rbenv fnm volta corepack composer op"
    " doppler aws-vault rtk "
)
_HARMLESS = (
    " false test [ set shopt exit return break continue shift wait which type whereis basename"
    " dirname realpath readlink tr seq whoami uname printenv "
)
CHANGERS = (
    " tee cp mv rm rmdir unlink shred touch truncate ln install rsync mkdir dd curl wget patch"
    " perl sponge dos2unix unix2dos apply_patch sd "
)
SEARCHERS = " find fd fdfind tree du jq yq awk gawk mawk sort uniq xxd "

# For programs that read their operands: the short and the long options that take a value.
_READERS = {
    "cat": ("", ""),
    "head": ("nc", "lines bytes"),
    "tail": ("ncs", "lines bytes pid sleep-interval"),
    "less": ("bhjpPtTxyz", "pattern"),
    "more": ("n", ""),
    "bat": ("lrHm", "language line-range highlight-line style theme color paging"),
    "nl": ("bdfhilnsvw", "body-numbering number-format number-separator number-width"),
    "cut": ("bcdf", "bytes characters delimiter fields output-delimiter"),
    "diff": ("CUIxXFLWS", "exclude label ignore-matching-lines width"),
    "cmp": ("in", "ignore-initial bytes"),
    "od": ("AjNtS", "format"),
    "hexdump": ("efns", ""),
    "strings": ("nte", "bytes"),
    "column": ("csoN", "separator"),
    "paste": ("d", "delimiters"),
    "join": ("aejotv12", ""),
    "tac": ("s", "separator"),
    "fold": ("w", "width"),
    "stat": ("cf", "format printf"),
    "file": ("emF", ""),
    "base64": ("w", "wrap"),
    "shasum": ("a", "algorithm"),
}
_PLAIN_READERS = (
    " wc rev comm zcat bzcat xzcat zless batcat md5 md5sum sha1sum sha224sum sha256sum"
    " sha384sum sha512sum b2sum cksum colordiff diff3 "
)
_GREP_LONG = (
    "regexp file after-context before-context context max-count include exclude exclude-dir"
    " exclude-from directories binary-files label glob iglob type type-not type-add max-depth"
    " max-columns max-filesize replace sort sortr threads encoding ignore-file engine colors"
    " ignore ignore-dir depth pre pre-glob context-separator group-separator path-separator"
)


def listed(name: str, names: str) -> bool:
    return f" {name} " in names and " " not in name


def interpret_tool(step: Step, name: str, arguments: list[str]) -> None:
    """Make the events of a reader, a grep or a printer. An unknown program only runs."""
    if name in _READERS or listed(name, _PLAIN_READERS):
        _read(step, name, arguments)
    elif listed(name, GREPS):
        _grep(step, name, arguments)
    elif name == "ls":
        search(step, split_options(arguments, "ITw", "ignore hide sort time-style width")[1], [])
    elif name in ("sed", "gsed"):
        _sed(step, arguments)
    elif name == "echo":
        _echo(step, arguments)
    elif name == "printf":
        from deltadictum_core.shell.escapes import printf

        step.output = printf(arguments or [""])
    elif name == "pwd":
        step.output = (step.cwd or UNKNOWN) + "\n"
    elif name in ("true", ":"):
        step.output = ""
    elif not listed(name, _HARMLESS):
        step.runs = True


def _read(step: Step, name: str, arguments: list[str]) -> None:
    options, files = split_options(arguments, *_READERS.get(name, ("", "")))
    if name in ("less", "more", "tail"):
        files = [file for file in files if file[:1] != "+"]
    step.add_events("read", files)
    if name == "cat" and not options and files in ([], ["-"]):
        step.output = step.input
    elif name == "cat" and "-" in files:
        step.output = UNKNOWN + step.input


def search(step: Step, places: list[str], patterns: list[str], *, reads: bool = False) -> None:
    """Note a search of `places`, or of the current folder. It `reads` those that are files.

    Unknown places mostly come from the search before, as in `find src | xargs grep x`.
    """
    known = [place for place in places if UNKNOWN not in place]
    looked_in = known or (places and step.effects.searched) or ["."]
    step.add_events("search", looked_in, "\n".join(patterns))
    step.effects.searched = [step.path(place) for place in looked_in[:100]]
    if reads:
        step.add_events("read", [place for place in known if looks_like_file(step, place)])


def looks_like_file(step: Step, word: str) -> bool:
    """Whether `word` is a file or, where nothing is there, is named like one."""
    has_suffix = "." in word.rpartition("/")[2] and "*" not in word
    return step.is_file(word) or (has_suffix and not step.is_folder(word))


def split_grep(name: str, arguments: list[str]) -> tuple[Options, list[str], list[str]]:
    """The options, patterns and places of one of the GREPS."""
    short = {"rg": "efABCmdgtTjMrE", "ag": "ABCGmp", "ack": "ABCmtT"}.get(name, "efABCmdD")
    long = f"{_GREP_LONG} color" if name == "rg" else _GREP_LONG
    options, places = split_options(arguments, short, long)
    if values(options, "e", "regexp", "f", "file", "files"):
        return options, values(options, "e", "regexp"), places
    return options, places[:1], places[1:]


def _grep(step: Step, name: str, arguments: list[str]) -> None:
    options, patterns, places = split_grep(name, arguments)
    step.add_events("read", values(options, "f", "file"))
    places = places or ([step.source] if step.source else [])
    recursive = name.endswith("grep") and values(options, "r", "R", "recursive")
    if places != ["-"] and (places or recursive or not step.fed):
        search(step, places, patterns, reads=True)
    if name.endswith("grep") and not recursive:
        step.add_events("read", [place for place in places if not step.is_folder(place)])


def _sed(step: Step, arguments: list[str]) -> None:
    """GNU joins a backup suffix to `-i`; BSD gives it, often empty, as the next argument."""
    kept: list[str] = []
    in_place = takes_suffix = False
    for word in arguments:
        flags = word[1:].lstrip("nErsuz") if word[:1] == "-" else ""
        is_suffix = takes_suffix and (not word or (word[0] == "." and word[1:].isalnum()))
        takes_suffix = flags in ("i", "I")
        if flags[:1] in ("i", "I") or word.startswith("--in-place"):
            in_place = True
        elif not is_suffix:
            kept.append(word)
    options, files = split_options(kept, "efl", "expression file line-length")
    scripts, script_files = values(options, "e", "expression"), values(options, "f", "file")
    if not (scripts or script_files):
        scripts, files = files[:1], files[1:]
    step.add_events("read", script_files if in_place else script_files + files)
    step.output += "\n".join(scripts)
    if "w " in step.output:
        from deltadictum_core.shell.changers import interpret_sed_writes

        interpret_sed_writes(step, scripts)
    if in_place:
        step.add_events("edit", files, "\n".join(scripts))
        step.output = ""


def _echo(step: Step, arguments: list[str]) -> None:
    flags = ""
    for word in arguments[:3]:
        if word[:1] != "-" or word == "-" or word[1:].strip("neE"):
            break
        flags += word
    step.output = " ".join(arguments[flags.count("-") :]) + ("" if "n" in flags else "\n")
    if "e" in flags and "\\" in step.output:
        from deltadictum_core.shell.escapes import unescape

        step.output = unescape(step.output)
