"""Programs that write, move and remove files."""

from deltadictum_core.shell.steps import UNKNOWN, Step, Tree, split_options, values

# Removing a folder edits the files in it. These bounds keep a huge one from stalling the hook.
_MOST_LISTED = 500
_NOT_LISTED = (".git", ".venv", "node_modules", "__pycache__")


def interpret_changer(step: Step, name: str, arguments: list[str]) -> None:
    step.runs = step.runs or name != "tee"
    if name in ("patch", "apply", "apply_patch"):
        from deltadictum_core.shell.patches import interpret_patch

        interpret_patch(step, name, arguments)
    else:
        _CHANGERS[name](step, name, arguments)


def _tee(step: Step, name: str, arguments: list[str]) -> None:
    options, files = split_options(arguments)
    for file in files:
        step.write(file, step.input, bool(values(options, "a", "append")))
    step.output = step.input


def _remove(step: Step, name: str, arguments: list[str]) -> None:
    options, files = split_options(arguments, "ns" if name == "shred" else "")
    if name == "mv" or values(options, "r", "R", "recursive"):
        files += files_within(step.effects.tree, list(map(step.path, files)))
    step.add_events("edit", files)
    step.effects.files.update(dict.fromkeys(map(step.path, files)))


def files_within(tree: Tree, paths: list[str]) -> list[str]:
    """The files in the folders among `paths`, nearest first. No link is followed."""
    found, paths = [], [path for path in paths if path and tree.is_folder(path)]
    for path in paths:
        if not tree.is_folder(path):
            found.append(path)
        elif (
            len(paths) < _MOST_LISTED
            and path.rpartition("/")[2] not in _NOT_LISTED
            and not tree.is_link(path)
        ):
            paths += [
                f"{path}/{name}" for name in sorted(tree.names(path))[: _MOST_LISTED - len(paths)]
            ]
    return found


def _alter(step: Step, name: str, arguments: list[str]) -> None:
    step.add_events("edit", split_options(arguments, "sr", "size reference")[1])


def _touch(step: Step, name: str, arguments: list[str]) -> None:
    options, files = split_options(arguments, "drt", "date reference")
    for file in files:
        if step.is_file(file):
            step.add_events("edit", [file])
        elif not (step.is_folder(file) or values(options, "c", "no-create")):
            step.write(file)


def _make_folder(step: Step, name: str, arguments: list[str]) -> None:
    step.effects.folders.update(map(step.path, split_options(arguments, "m", "mode")[1]))


def _transfer(step: Step, name: str, arguments: list[str]) -> None:
    short = {"install": "tSmog", "rsync": "ef"}.get(name, "tS")
    long = "target-directory suffix mode owner group exclude include filter rsh"
    options, sources = split_options(arguments, short, long)
    if name == "install" and "d" in options:
        return
    folders = [] if name == "rsync" else values(options, "t", "target-directory")
    if name == "ln" and len(sources) == 1 and not folders:
        folders = ["."]
    if not folders and len(sources) < 2:
        return
    target = folders[0] if folders else sources.pop()
    into = bool(folders) or len(sources) > 1 or target.endswith("/") or step.is_folder(target)
    into = into and not values(options, "T", "no-target-directory")
    for source in [] if name == "rsync" and ":" in target[2:] else sources:
        last = UNKNOWN if UNKNOWN in source else source.rstrip("/").rpartition("/")[2]
        contents_only = name == "rsync" and source.endswith("/")
        _arrive(step, source, f"{target}/{last}" if into and not contents_only else target)
    if name == "mv":
        _remove(step, name, ["--", *sources])


def _arrive(step: Step, source: str, target: str) -> None:
    if step.is_folder(source):
        step.effects.folders.add(step.path(target))
    step.write(target, step.text_of(source))


def _dd(step: Step, name: str, arguments: list[str]) -> None:
    step.add_events("read", [word[3:] for word in arguments if word.startswith("if=")])
    for word in arguments:
        if word.startswith("of="):
            step.write(word[3:], UNKNOWN + step.input)


def _download(step: Step, name: str, arguments: list[str]) -> None:
    if name == "curl":
        options, urls = split_options(arguments, "oHdXuAeFTbcmwxKDr", "output header data request")
        files, keeps_name = (
            values(options, "o", "output"),
            bool(values(options, "O", "remote-name")),
        )
    else:
        options, urls = split_options(arguments, "OoPtTUi", "output-document directory-prefix")
        files = values(options, "O", "output-document")
        keeps_name = not files and "spider" not in options
    if keeps_name:
        folder = [".", *values(options, "P", "directory-prefix")][-1]
        paths = [url.partition("://")[2].partition("?")[0] for url in urls]
        names = [path.rpartition("/")[2] for path in paths if "/" in path]
        files += [f"{folder}/{last}" for last in names if last]
    for file in files:
        step.write(file)


def _sd(step: Step, name: str, arguments: list[str]) -> None:
    options, operands = split_options(arguments, "fn", "flags max-replacements")
    kind = "read" if values(options, "p", "preview") else "edit"
    step.add_events(kind, operands[2:], "\n".join(operands[:2]))


def interpret_sed_writes(step: Step, scripts: list[str]) -> None:
    """The files of sed's `w` command, which follows an address or is a flag of `s`."""
    for line in "\n".join(scripts).splitlines():
        before, found, file = line.rpartition("w ")
        end = before.rstrip(" gpiI0123456789,$" if "/" in before else " 0123456789,$")
        slashes = 3 if end.startswith("s") else 2
        whole = end.count("/") == slashes and end[0] in "s/" and end[-1] == "/"
        if found and (whole or not end):
            step.write(file.strip())


def _perl(step: Step, name: str, arguments: list[str]) -> None:
    """Perl's or Ruby's options. In a bundle, `i`, `M` and `F` take the rest of the word."""
    scripts, files = [], []
    in_place = loops = False
    rest = iter(arguments)
    for word in rest:
        if not word.startswith("-"):
            files.append(word)
            continue
        tail = word[1:].lstrip("0123456789alnpstwW")
        loops = loops or bool(set(word[: len(word) - len(tail)]) & set("anp"))
        in_place = in_place or tail.startswith("i")
        if tail.startswith(("e", "E")):
            scripts.append(tail[1:] or next(rest, ""))
    files = files if scripts else files[1:]
    if in_place:
        step.add_events("edit", files, "\n".join(scripts))
    elif loops:
        step.add_events("read", files)


_CHANGERS = {
    "touch": _touch,
    "mkdir": _make_folder,
    "dd": _dd,
    "sd": _sd,
    **dict.fromkeys(("perl", "ruby"), _perl),
    **dict.fromkeys(("tee", "sponge"), _tee),
    **dict.fromkeys(("curl", "wget"), _download),
    **dict.fromkeys(("rm", "rmdir", "unlink", "shred"), _remove),
    **dict.fromkeys(("truncate", "dos2unix", "unix2dos"), _alter),
    **dict.fromkeys(("cp", "mv", "ln", "install", "rsync"), _transfer),
}
