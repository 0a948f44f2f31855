"""What a repository says of the paths and identifiers that a guide names."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path, PurePosixPath

from deltadictum_core.adopting.vocabulary import SOURCE_SUFFIXES, singular
from deltadictum_core.index.build import folds_case
from deltadictum_core.lint.coverage import PathFinder
from deltadictum_core.machine.paths import read_inside

_MOST_BYTES = 256 * 1024
_MOST_NAMESAKES, _MOST_FOLDERS_OF_A_NAME = 3, 12
_MOST_FILES_SEARCHED_FOR_A_DEFINITION = 60
_ONLY_IDENTIFIERS = bytes(b if chr(b).isalnum() or b == ord("_") else 32 for b in range(128)).ljust(
    256
)
_DEFINITION = re.compile(
    rb"^[ \t]*(?:\w+(?:\(\w+\))? ){0,4}?"
    rb"(?:class|def|func|fn|fun|function|type|struct|interface|enum|trait|module|record|object)"
    rb" (?:\([^()\n]*\) |self\.)?(\w+)|^(?:(?:export|pub) )?(?:(?:const|var|static) )?(\w+) ?[:=]",
    re.MULTILINE,
)
_PLACEHOLDER = re.compile(r"<[^<>/]*>|\{[^{},/]*\}")
_KIND_OF_NAME = re.compile(r"\*\*/(?:\*[^/]+|[^/*]+\*[^/]+)")
_PATH = re.compile(r"[\w.*@+\[\]{},/-]+")


class Repository:
    """A project's files. `scan` must have been given a name before `users` is asked about it."""

    def __init__(self, root: Path, files: list[str]) -> None:
        self.root = root
        self.files = frozenset(files)
        self.sources = frozenset(file for file in files if file.endswith(SOURCE_SUFFIXES))
        self.finder = PathFinder(files, folds_case(root))
        self.folder_sizes = Counter(folder for file in files for folder in _folders_of(file))
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._folders_by_word: dict[str, list[str]] = defaultdict(list)
        for path in sorted([*files, *self.folder_sizes]):
            self._by_name[path.rpartition("/")[2]].append(path)
        for folder in sorted(self.folder_sizes):
            if "/." not in f"/{folder}":
                self._folders_by_word[_as_word(folder.rpartition("/")[2])].append(folder)
        self._users: dict[str, list[str]] = defaultdict(list)
        self._covered: dict[tuple[str, ...], frozenset[str]] = {}
        self._definitions: dict[str, set[str]] = {}

    def scan(self, names: Iterable[str], advance: Callable[[], None]) -> None:
        """Read each source file once, and note which of `names` it holds."""
        wanted = {name.encode() for name in names}
        for file in sorted(self.sources):
            for name in wanted.intersection(self._read(file).translate(_ONLY_IDENTIFIERS).split()):
                self._users[name.decode()].append(file)
            advance()

    def _read(self, file: str) -> bytes:
        return read_inside(self.root.as_posix(), file, _MOST_BYTES) or b""

    def users(self, name: str) -> list[str]:
        return self._users.get(name, [])

    def definers(self, name: str) -> list[str]:
        """The files that define `name`; none if it is defined all over."""
        users = self.users(name)
        found = [file for file in users if PurePosixPath(file).stem == name]
        if not found and len(users) <= _MOST_FILES_SEARCHED_FOR_A_DEFINITION:
            found = [file for file in users if name in self.defined_in(file)]
        return found if len(found) <= _MOST_NAMESAKES else []

    def defined_in(self, file: str) -> set[str]:
        if file not in self._definitions:
            found = _DEFINITION.findall(self._read(file))
            self._definitions[file] = {b"".join(groups).decode() for groups in found}
        return self._definitions[file]

    def covered(self, globs: Iterable[str]) -> frozenset[str]:
        key = tuple(sorted(globs))
        if key not in self._covered:
            self._covered[key] = self.finder.covered(key)
        return self._covered[key]

    def share_of_sources(self, globs: Iterable[str]) -> float:
        return len(self.covered(globs) & self.sources) / max(len(self.sources), 1)

    def globs_for(self, written: str, near: Sequence[str] = ()) -> list[str]:
        """What a path as a guide writes it stands for: `store.go` may be `cmd/store/store.go`.

        Of several paths with that ending, those within the globs `near` are meant.
        """
        name = _PLACEHOLDER.sub("*", re.sub(r"::?[\w:()-]*$|#.*", "", written))
        name = re.sub(r"^(?:\.{0,2}/)+", "", name)
        is_bare_word = not re.search(r"[./]|file$", name)
        if is_bare_word or not _PATH.fullmatch(name) or not re.search(r"\w", name):
            return []
        if name.startswith(".") and f"x{name}".endswith(SOURCE_SUFFIXES) and name[1:].isalpha():
            name = f"*{name}"
        if package := re.fullmatch(r"(\w+(?:\.\w+){2,})\.\*", name):
            name = package[1]
        if re.search(r"[*{]", name):
            glob = f"{name}**" if name.endswith("/") else name
            return [each for each in (glob, f"**/{glob}") if self.covered([each])][:1]
        paths = self._ending_in(name.rstrip("/"))
        if not paths and re.fullmatch(r"\w+(\.\w+){2,}", name):  # A module or a Java package.
            paths = self._ending_in(name.replace(".", "/"))
        globs = [f"{path}/**" if path in self.folder_sizes else path for path in paths]
        globs = self.within(globs, near) or (globs if not near or len(globs) == 1 else [])
        exact = [glob for glob in globs if glob.removesuffix("/**") == name.rstrip("/")]
        if exact or len(globs) <= _MOST_NAMESAKES:
            return exact or globs
        below = "/**" if globs[0].endswith("/**") else ""
        return [f"**/{name.rstrip('/')}{below}"] if "/" in name.rstrip("/") else []

    def _ending_in(self, name: str) -> list[str]:
        namesakes = self._by_name.get(name.rpartition("/")[2], [])
        return [path for path in namesakes if f"/{path}".endswith(f"/{name}")]

    def within(self, globs: Iterable[str], area: Sequence[str]) -> list[str]:
        """Those `globs` that cover nothing outside the globs `area`."""
        inside = self.covered(area)
        return [glob for glob in globs if self.covered([glob]) <= inside]

    def without_redundant(self, globs: Iterable[str], given: Sequence[str] = ()) -> list[str]:
        """`globs` less those whose files a wider one, or one of `given`, covers already.

        A kind of name, such as `**/*.test.*`, is kept: the next such file may be anywhere.
        """
        kept: list[str] = []
        for glob in sorted(globs, key=lambda glob: (-len(self.covered([glob])), glob)):
            covered = self.covered([glob])
            is_covered = covered and covered <= self.covered([*given, *kept])
            if glob not in given and (not is_covered or _KIND_OF_NAME.fullmatch(glob)):
                kept.append(glob)
        return kept

    def narrowed(self, globs: Iterable[str], area: Sequence[str]) -> list[str]:
        """Globs for what `globs` cover inside `area`; `area` itself where no glob can say that."""
        inside, found = self.covered(area), []
        folders = [each.removesuffix("**") for each in area if each.endswith("/**")]
        for glob in globs:
            covered = self.covered([glob])
            if covered <= inside:
                found.append(glob)
            elif shared := covered & inside:
                joined = [folder + glob for folder in folders if glob.startswith("**/")]
                joined = [each for each in joined if self.covered([each])]
                found += joined if shared != inside and shared <= self.covered(joined) else area
        return list(dict.fromkeys(found))

    def folders_named(self, word: str) -> list[str]:
        """The outermost folders called `word`, in the singular or the plural, as globs."""
        found = self._folders_by_word.get(_as_word(word), [])
        named = set(found)
        outermost = [folder for folder in found if named.isdisjoint(_folders_of(folder))]
        if len(outermost) > _MOST_FOLDERS_OF_A_NAME:
            return []
        # `shop` also means its siblings `shop_api` and `shop-web`.
        families = [f for f in outermost if self.covered([f"{f}_*/**", f"{f}-*/**"])]
        return [f"{folder}*/**" if folder in families else f"{folder}/**" for folder in outermost]


def _folders_of(file: str) -> list[str]:
    return [file[: found.start()] for found in re.finditer("/", file)]


def _as_word(name: str) -> str:
    return singular(re.sub(r"[\W_]", "", name.lower()))
