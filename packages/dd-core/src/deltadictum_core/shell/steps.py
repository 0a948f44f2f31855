"""A simple command as it would run, and the file events it makes."""

from deltadictum_core.events import Change, Event
from deltadictum_core.machine.paths import LONGEST_PATH, absolute, has_drive
from deltadictum_core.machine.system import FILE, FOLDER, LINK, file_type, os

# Put before text that only running the command would tell. No real argument holds a NUL.
UNKNOWN = "\0"
MAX_EVENTS = 2000
MAX_TEXT = 128 * 1024 * 1024

Options = dict[str, list[str]]


class Tree:
    """The files that a command would find. This one asks the disk; see also `ListedTree`."""

    __slots__ = ()

    def is_file(self, path: str) -> bool:
        return file_type(path, follow=True) == FILE

    def is_folder(self, path: str) -> bool:
        return file_type(path, follow=True) == FOLDER

    def is_link(self, path: str) -> bool:
        return file_type(path) == LINK

    def names(self, folder: str) -> list[str]:
        try:
            return os.listdir(folder)
        except (OSError, ValueError):
            return []

    def own_wrappers(self, cwd: str) -> list[list[str]]:
        from deltadictum_core.shell.own_wrappers import named_wrappers

        return [[program_name(first), *rest] for first, *rest in named_wrappers(cwd)]


DISK = Tree()


class FileEffects:
    """The file events of a command line so far, and the files and folders it will have made.

    `files` holds the text of each file written, and None for each one removed.
    """

    __slots__ = ("events", "files", "folders", "searched", "text_left", "tree")

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.events: dict[object, Event] = {}
        self.files: dict[str, str | None] = {}
        self.folders: set[str] = set()
        self.searched: list[str] = []
        self.text_left = MAX_TEXT

    def afford(self, text: str) -> str:
        """Return `text`, or UNKNOWN once the command has copied enough to stall the hook."""
        self.text_left -= len(text)
        return text if self.text_left >= 0 else UNKNOWN


class Step:
    """One simple command, expanded.

    `words` are those of the innermost program, and `layers` as in `Event.commands`. `then` is the
    operator after it. It is `piped` if its output, or that of a group or script around it, goes
    down a pipe, and `fed` if its input comes from one or from a redirection. `input` and `output`
    are the text where known, and `source` the file given with `<`.
    It is `masked` if that pipe hides its status, as any does in a POSIX shell without `pipefail`.
    It `runs` unless it only reads or searches. `cwd` is empty when unknown, and a `remote` step
    runs on another machine or in a container. It `changes` if it names a file for change.
    `outer` is the group or script around it, and `chain` the first step of its `&&` chain.
    After `||` or in a branch, it runs `only_if` another chain passed (True) or failed (False).
    """

    only_if: "tuple[Step, bool] | None" = None

    def __init__(self, effects: FileEffects, cwd: str, remote: bool = False) -> None:
        self.effects, self.cwd, self.remote = effects, cwd, remote
        self.words: list[str] = []
        self.layers: list[list[str]] = []
        self.then = self.source = ""
        self.input = self.output = UNKNOWN
        self.piped = self.masked = self.fed = self.runs = self.changes = False
        self.outer: Step | None = None
        self.chain = self

    def with_outer(self) -> "list[Step]":
        return [self, *self.outer.with_outer()] if self.outer else [self]

    def guards(self, later: "Step") -> bool:
        """Whether both are in one `&&` chain, themselves or by a group around them."""
        return any(
            ours.chain is theirs.chain and ours is not theirs
            for ours in self.with_outer()
            for theirs in later.with_outer()
        )

    def runs_only_if(self, earlier: "Step", *, passed: bool) -> bool:
        conditions = [each.only_if for each in self.with_outer()]
        return any((each.chain, passed) in conditions for each in earlier.with_outer())

    def comes_after(self, earlier: "list[Step]", outer: "Step | None") -> None:
        """Take the next place in a list of commands inside `outer`."""
        self.outer = outer
        if earlier and earlier[-1].then in ("&&", "|", "|&"):
            self.chain = earlier[-1].chain
        elif earlier and earlier[-1].then == "||":
            self.only_if = earlier[-1].chain, False
        earlier.append(self)

    def path(self, word: str) -> str:
        """The absolute path that `word` names; empty for a stream, a URL or an unknown."""
        if word in ("", "-") or len(word) > LONGEST_PATH or UNKNOWN in word or "://" in word:
            return ""
        if self.remote or not (self.cwd or word[0] == "/" or has_drive(word)):
            return ""
        path = absolute(word, self.cwd)
        return "" if path.startswith("/dev/") and not path.startswith("/dev/shm/") else path

    def is_file(self, word: str) -> bool:
        path = self.path(word)
        if path in self.effects.files:
            return self.effects.files[path] is not None
        return bool(path) and self.effects.tree.is_file(path)

    def text_of(self, word: str) -> str:
        """The text that an earlier command of the same line wrote to a file."""
        return self.effects.afford(self.effects.files.get(self.path(word)) or UNKNOWN)

    def is_folder(self, word: str) -> bool:
        path = self.path(word)
        return bool(path) and (path in self.effects.folders or self.effects.tree.is_folder(path))

    def add_events(
        self, kind: str, words: list[str], text: str = "", change: Change | None = None
    ) -> None:
        """Make an event of `kind` for the file that each of `words` names."""
        events, text = self.effects.events, text.replace(UNKNOWN, "")
        self.runs = self.runs or kind in ("edit", "write")
        for word in words:
            if len(events) < MAX_EVENTS and (path := self.path(word)):
                self.changes = self.changes or kind in ("edit", "write")
                event = events.setdefault(
                    (kind, path, text, change), Event(kind, path, text, None, change)
                )
                event.commands += [
                    layer for layer in self.layers if layer not in event.commands[-8:]
                ]

    def write(self, word: str, text: str = UNKNOWN, append: bool = False) -> None:
        """Note that `text` replaces or follows the text of a file, which is made if need be."""
        if not (path := self.path(word)):
            self.runs = self.runs or not word.startswith(("/dev/", "-"))
            return
        text = self.effects.afford(text)
        change = None if UNKNOWN in text else Change(text, append=append)
        exists = self.is_file(word)
        if not (append and exists):
            self.add_events("write", [word], text, change)
        if append or exists:
            self.add_events("edit", [word], text, change)
        self.effects.files[path] = UNKNOWN if append else text


def program_name(word: str) -> str:
    name = word.rpartition("/")[2].rpartition("\\")[2].replace(UNKNOWN, "")
    return name[:-4] if name[-4:].lower() == ".exe" else name


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.removesuffix("+").isidentifier()


def split_options(
    arguments: list[str], short: str = "", long: str = "", *, in_front: bool = False
) -> tuple[Options, list[str]]:
    """Options by name without dashes, and operands, as `getopt_long` tells them apart.

    `short` has the letters and `long` the space-separated names that take a value. With
    `in_front`, options end at the first operand.
    """
    options: Options = {}
    operands: list[str] = []
    rest = iter(arguments)
    for word in rest:
        if word == "--":
            operands += rest
        elif word[:1] != "-" or word == "-":
            operands += [word, *rest] if in_front else [word]
        elif word[1] == "-":
            name, equals, value = word[2:].partition("=")
            if not equals and name in long.split():
                value = next(rest, "")
            options.setdefault(name, []).append(value)
        else:
            for end, letter in enumerate(word[1:32], 2):
                value = (word[end:] or next(rest, "")) if letter in short else ""
                options.setdefault(letter, []).append(value)
                if letter in short:
                    break
    return options, operands


def values(options: Options, *names: str) -> list[str]:
    """What was given for any of `names`, with an empty text for each use of a flag."""
    return [value for name in names for value in options.get(name, ())]
