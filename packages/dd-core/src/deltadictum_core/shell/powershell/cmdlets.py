"""What the cmdlets do. Most are followed as the POSIX command that does the same.

That command becomes a layer of the step, so `rm -rf` in a memory also covers
`Remove-Item -Recurse -Force`, and whatever judges steps needs to know no cmdlet.
"""

from deltadictum_core.machine.paths import has_drive
from deltadictum_core.shell.powershell.parameters import Binding
from deltadictum_core.shell.state import ShellState
from deltadictum_core.shell.steps import UNKNOWN, Step
from deltadictum_core.shell.syntax import BARE, QUOTED
from deltadictum_core.shell.tools import search

MAX_ITEMS = 1000
_MOST_LISTED = 500
_READERS = {"Get-FileHash": "sha256sum", "Format-Hex": "hexdump", "Import-Csv": "cut"}


class PipelineItem(str):
    """The path of a file or folder that travels down a pipeline as an object, not as text."""

    __slots__ = ()


def as_text(items: list[str]) -> str:
    return "".join([f"{item}\n" for item in items])


def as_items(text: str) -> list[str]:
    if UNKNOWN in text or text.count("\n") > MAX_ITEMS:
        return [text.removesuffix("\n")]
    return text.removesuffix("\n").split("\n") if text else []


def file_path(word: str, home: str) -> str:
    """A path with forward slashes. One on a drive such as `Env:` or `HKLM:` names no file."""
    path = word.replace("\\", "/")
    if ":" in path.partition("/")[0] and not has_drive(path):
        return UNKNOWN + path
    return home + path[1:] if path[:2] in ("~", "~/") else path


def matches(shell: ShellState, pattern: str, wildcards: str = "*?[") -> list[str]:
    """The paths that a wildcard pattern names, or else the pattern itself."""
    if len(pattern) > 1024 or not any(sign in pattern for sign in wildcards):
        return [pattern]
    from deltadictum_core.shell.expansion import expand_pieces

    return expand_pieces(shell, [(BARE if char in wildcards else QUOTED, char) for char in pattern])


class Cmdlet:
    """One call of a cmdlet. `piped` has what comes down the pipeline, if there is one."""

    def __init__(
        self, shell: ShellState, step: Step, given: Binding, piped: list[str] | None, home: str
    ) -> None:
        self.shell, self.step, self.given, self.piped, self.home = shell, step, given, piped, home
        self.name = given.words[0]

    def follow(self) -> list[str]:
        """Make its events, and give what it sends down the pipeline."""
        if self.given.has("WhatIf") or self.name not in _ACTIONS:
            self.step.runs = self.name not in ("Where-Object", "Sort-Object", "ForEach-Object")
            return [UNKNOWN]
        return _ACTIONS[self.name](self) or []

    def like(self, *words: str) -> None:
        self.shell.call_inside(list(words), self.step)

    def shown_as(self, *words: str) -> None:
        """Name the POSIX command without following it."""
        self.step.words = list(words)
        self.step.layers.append([it.replace(UNKNOWN, "") for it in words if it != UNKNOWN])

    def named(self, *names: str) -> list[str]:
        return [file_path(word, self.home) for word in self.given.values(*names)]

    def paths(self, from_pipe: bool = True) -> list[str]:
        """The files that it is given, with wildcards and filters applied."""
        found = [it for path in self.named("Path", "FilePath") for it in matches(self.shell, path)]
        found += self.named("LiteralPath")
        if from_pipe and not self.given.has("Path", "FilePath", "LiteralPath"):
            found = [file_path(item, self.home) for item in self.piped or ()]
        if self.name != "Get-ChildItem" and self.given.has("Filter", "Include", "Exclude"):
            found = self.filtered(self.within(found) if self.given.has("Recurse") else found)
        return [f"./{path}" if path[:1] == "-" else path for path in found[:MAX_ITEMS]]

    def filtered(self, paths: list[str]) -> list[str]:
        from deltadictum_core.shell.expansion import fits_wildcards

        def fits(path: str, parameter: str) -> bool:
            patterns, name = self.given.values(parameter), path.rpartition("/")[2].lower()
            self.shell.spend(sum([1 + (len(name) * len(it) >> 6) for it in patterns]))
            return any(fits_wildcards(name, pattern.lower()) for pattern in patterns)

        if UNKNOWN in "".join(self.given.values("Filter", "Include", "Exclude")):
            return [UNKNOWN]
        wanted = [name for name in ("Filter", "Include") if self.given.has(name)]
        return [it for it in paths if all(fits(it, w) for w in wanted) and not fits(it, "Exclude")]

    def within(self, paths: list[str], deep: bool = True) -> list[str]:
        """The files among `paths` and the entries of the folders, nearest first."""
        step, tree = self.step, self.step.effects.tree
        found = [path for path in paths if not step.is_folder(path)]
        folders = [step.path(path) for path in paths if step.is_folder(path)]
        for folder in folders:
            names = sorted(tree.names(folder))[: max(0, _MOST_LISTED - len(found))]
            self.shell.spend(10 + len(names))
            shown = [name for name in names if name[0] != "." or self.given.has("Force")]
            entries = [f"{folder.rstrip('/')}/{name}" for name in shown]
            found += entries
            if len(found) >= _MOST_LISTED:
                break
            if deep:
                folders += [it for it in entries if tree.is_folder(it) and not tree.is_link(it)]
        return found

    def content(self) -> list[str]:
        given = self.given
        return (
            given.values("Value", "InputObject")
            if given.has("Value", "InputObject")
            else self.piped or []
        )


def _get_content(call: Cmdlet) -> list[str]:
    first, last = call.given.value("TotalCount"), call.given.value("Tail")
    program = ["head", "-n", first] if first else ["tail", "-n", last] if last else ["cat"]
    call.like(*([_READERS[call.name]] if call.name in _READERS else program), *call.paths())
    return [UNKNOWN]


def _set_content(call: Cmdlet) -> list[str]:
    given, items = call.given, call.content()
    text = "".join(items) if given.has("NoNewline") else as_text(items)
    if call.name == "Export-Csv" or any(isinstance(item, PipelineItem) for item in items):
        text = UNKNOWN
    append = call.name == "Add-Content" or given.has("Append")
    paths = call.paths(from_pipe=given.has("Value") or call.name == "Clear-Content")
    call.step.input = "" if call.name == "Clear-Content" else text
    call.like("tee", *(["-a"] if append else []), *paths)
    return items if call.name == "Tee-Object" else []


def _new_item(call: Cmdlet) -> list[str]:
    paths, kind = call.named("Path"), call.given.value("ItemType").lower()
    if name := call.given.value("Name").replace("\\", "/"):
        paths = [f"{folder}/{name}" for folder in paths or ["."]]
    if call.name == "mkdir" or kind[:1] == "d":
        call.like("mkdir", "-p", *paths)
    else:
        call.shown_as("touch" if kind[:1] in ("", "f") else "ln", *paths)
        call.step.runs = True
        for path in paths:
            if call.given.has("Force") or not call.step.is_file(path):
                call.step.write(path, "".join(call.content()) if kind[:1] in ("", "f") else UNKNOWN)
    return [PipelineItem(call.step.path(path) or UNKNOWN) for path in paths]


def _flags(call: Cmdlet) -> list[str]:
    return [flag for name, flag in (("Recurse", "-r"), ("Force", "-f")) if call.given.has(name)]


def _remove_item(call: Cmdlet) -> None:
    call.like("rm", *_flags(call), *call.paths())


def _transfer(call: Cmdlet) -> None:
    target = (call.named("Destination") or ["."])[0]
    call.like("cp" if call.name == "Copy-Item" else "mv", *_flags(call), *call.paths(), target)


def _rename_item(call: Cmdlet) -> None:
    """The new name is in the old one's folder. Several files each get theirs from a block."""
    sources, name = call.paths(), call.given.value("NewName").replace("\\", "/")
    target = UNKNOWN
    if len(sources) == 1 and UNKNOWN not in sources[0]:
        folder, slash, _ = sources[0].rstrip("/").rpartition("/")
        target = name if "/" in name.removeprefix("./") else folder + slash + name
    call.like("mv", *_flags(call), *sources, target)


def _get_child_item(call: Cmdlet) -> list[str]:
    given, step = call.given, call.step
    places, deep = call.paths(), given.has("Recurse")
    written = call.named("Path")
    if deep and len(written) == 1 and "*" in (name := written[0].rpartition("/")[2]):
        places = matches(call.shell, written[0].removesuffix(name) or ".")  # At every depth.
        given.given.setdefault("Filter", [name])
    call.shown_as("ls", *(["-R"] if deep else []), *places)
    search(step, places, given.values("Filter", "Include"))
    is_used = step.piped or step.outer is not None
    if not is_used or given.has("Depth", "Name", "Attributes", "Hidden", "ReadOnly", "System"):
        return [PipelineItem(UNKNOWN)]
    found = call.filtered(call.within(places or ["."], deep))
    if given.has("File", "Directory"):
        found = [path for path in found if step.is_folder(path) == given.has("Directory")]
    return [PipelineItem(step.path(path) or UNKNOWN) for path in found] or [PipelineItem(UNKNOWN)]


def _get_item(call: Cmdlet) -> list[str]:
    paths = [call.step.path(path) or UNKNOWN for path in call.paths()]
    call.shown_as("realpath", *paths)
    call.step.effects.searched = [path for path in paths[:100] if path != UNKNOWN]
    return [PipelineItem(path) for path in paths]


def _select_string(call: Cmdlet) -> list[str]:
    patterns = [word for pattern in call.given.values("Pattern") for word in ("-e", pattern)]
    paths = call.paths(from_pipe=False)
    if not paths and any(isinstance(item, PipelineItem) for item in call.piped or ()):
        paths = [UNKNOWN]  # As after `find | xargs grep`, it searches where the listing looked.
    call.like("grep", *(patterns or ["-e", ""]), *paths)
    return [UNKNOWN]


def _download(call: Cmdlet) -> list[str]:
    saved = [word for path in call.named("OutFile") for word in ("-o", path)]
    method = ["-X", call.given.value("Method").upper()] if call.given.has("Method") else []
    call.like("curl", *method, *saved, *call.given.values("Uri"))
    return [UNKNOWN]


def _set_location(call: Cmdlet) -> None:
    shell, pushes = call.shell, call.name == "Push-Location"
    target = "-" if call.given.value("Path") == "-" else "".join(call.paths()[:1])
    path = call.step.path(target)
    if path and call.step.is_file(target):
        return
    call.like(
        "pushd" if pushes else "cd", target or ((shell.cwd or UNKNOWN) if pushes else call.home)
    )


def _pop_location(call: Cmdlet) -> None:
    call.like("popd")


def _get_location(call: Cmdlet) -> list[str]:
    call.like("pwd")
    return [call.step.cwd or UNKNOWN]


def _join_path(call: Cmdlet) -> list[str]:
    call.shown_as("echo")
    rest = [it.strip("/\\") for it in call.given.values("ChildPath", "AdditionalChildPath")]
    call.shell.spend(len(call.given.values("Path")) * (1 + (len("".join(rest)) >> 10)))
    return ["/".join([path.rstrip("/\\"), *rest]) for path in call.given.values("Path")]


def _split_path(call: Cmdlet) -> list[str]:
    call.shown_as("dirname")
    if call.given.has("LeafBase", "Extension", "Qualifier"):
        return [UNKNOWN]
    part = 2 if call.given.has("Leaf") else 0
    return [it if UNKNOWN in it else it.rstrip("/").rpartition("/")[part] for it in call.paths()]


def _print(call: Cmdlet) -> list[str]:
    del call.step.layers[-1][1:]
    call.step.words = ["echo", *call.given.values("InputObject", "Object")]
    call.step.layers.append(["echo"])
    return call.content() if call.name == "Write-Output" else []


def _select_object(call: Cmdlet) -> list[str]:
    first, last = call.given.value("First"), call.given.value("Last")
    if call.given.has("Skip", "SkipLast", "Index", "Property", "Unique") or bool(first) == bool(
        last
    ):
        call.shown_as("cut")
    else:
        call.shown_as("head" if first else "tail", "-n", first or last)
    if (
        list(call.given.given) == ["ExpandProperty"]
        and call.given.value("ExpandProperty").lower() == "fullname"
    ):
        return [str(item) for item in call.piped or ()]
    return [UNKNOWN]


def _discard(call: Cmdlet) -> None:
    call.shown_as("true")


def _pass_on(call: Cmdlet) -> list[str]:
    call.shown_as("cat")
    return [UNKNOWN + "\n".join(call.piped or ())]


def _control_process(call: Cmdlet) -> None:
    program = "sleep" if call.name == "Start-Sleep" else "kill"
    call.like(program, *call.given.values("Seconds", "Id"))


_ACTIONS = {
    **dict.fromkeys(("Get-Content", *_READERS), _get_content),
    **dict.fromkeys(
        ("Set-Content", "Add-Content", "Clear-Content", "Out-File", "Tee-Object", "Export-Csv"),
        _set_content,
    ),
    **dict.fromkeys(("New-Item", "mkdir"), _new_item),
    **dict.fromkeys(("Copy-Item", "Move-Item"), _transfer),
    "Rename-Item": _rename_item,
    **dict.fromkeys(("Get-Item", "Resolve-Path", "Convert-Path"), _get_item),
    **dict.fromkeys(("Invoke-WebRequest", "Invoke-RestMethod"), _download),
    **dict.fromkeys(("Set-Location", "Push-Location"), _set_location),
    **dict.fromkeys(("Write-Output", "Write-Host"), _print),
    "Remove-Item": _remove_item,
    "Get-ChildItem": _get_child_item,
    "Select-String": _select_string,
    "Pop-Location": _pop_location,
    "Get-Location": _get_location,
    "Join-Path": _join_path,
    "Split-Path": _split_path,
    "Select-Object": _select_object,
    "Out-Null": _discard,
    **dict.fromkeys(("Out-String", "Out-Host"), _pass_on),
    **dict.fromkeys(("Start-Sleep", "Stop-Process"), _control_process),
}
