"""Where an installed hook command starts.

A call loads some thirty small modules, and Python spends longer finding, locking and opening each
one than running it. So, in this process only, they come from the one file that is kept
among this package's bytecode: the bundle. Whatever is missing or out of date there is imported
as usual.
"""

import builtins
import gc
import marshal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, NoReturn

# On Windows, Python adds backslashes to the forward slashes that `install` recorded.
_FOLDER = __file__.removesuffix("entry.py").replace("\\", "/")
# Named for the exact Python, since bytecode changes even between its pre-releases.
BUNDLE = f"{_FOLDER}__pycache__/fast-path.{sys.hexversion:x}.bin"

_os = sys.modules["nt" if sys.platform == "win32" else "posix"]
_importlib = sys.modules["_frozen_importlib_external"]
_ordinary_import = builtins.__import__
_UNUSABLE = (OSError, EOFError, ValueError, TypeError, KeyError)
_descriptors: list[int] = []


def main() -> "NoReturn":
    """Answer the payload on standard input, for the harness that the first argument names."""
    gc.disable()  # The process ends before garbage could matter.
    try:
        builtins.__import__ = Bundle().import_module
    except _UNUSABLE:
        pass
    from deltadictum_hooks.process import run

    run(at_session_start=refresh_bundle)  # DD or Python may have been upgraded.


def source_stamp(path: str) -> tuple[str, int, int]:
    found = _os.stat(path)
    return path, found.st_mtime_ns, found.st_size


def refresh_bundle(*needed: str) -> None:
    """Write the bundle if it is out of date or lacks a `needed` module, and can be written."""
    try:
        bundle = Bundle()
        is_current = all(map(bundle.read, [*needed, *bundle.table]))
    except _UNUSABLE:
        is_current = False
    if is_current or not _os.access(_FOLDER, _os.W_OK):
        return
    from deltadictum_hooks.bundle import write_bundle

    # Windows cannot replace a file that is open, so import as usual from here on.
    builtins.__import__ = _ordinary_import
    while _descriptors:
        _os.close(_descriptors.pop())
    write_bundle(BUNDLE, source_stamp)


class Bundle:
    """The bundle's file: the length of a table, that table, then a record for each module.

    The table says where each record is. A record has the stamps of its sources, and the code.
    """

    def __init__(self) -> None:
        self.file = _os.open(BUNDLE, getattr(_os, "O_BINARY", 0))
        _descriptors.append(self.file)
        size = int.from_bytes(_os.read(self.file, 4), "little")
        written_at, self.table = marshal.loads(_os.read(self.file, min(size, 1 << 20)))
        self.start = 4 + size
        self.unchanged: set[object] = set()
        self.packages: set[str] = set()  # Those loaded from here.
        self.plain_modules: set[str] = set()  # The others that were.
        if written_at != BUNDLE:
            raise ValueError("the bundle was copied from another installation")

    def read(self, name: str) -> "tuple[str, Any] | None":
        """A module's file and its code; None if one of its sources has changed."""
        offset, size = self.table[name]
        _os.lseek(self.file, self.start + offset, 0)
        stamps, code = marshal.loads(_os.read(self.file, size))
        for stamp in stamps:
            if stamp not in self.unchanged and source_stamp(stamp[0]) != stamp:
                return None
        self.unchanged.update(stamps)
        return stamps[0][0], code

    def import_module(
        self,
        name: str,
        globals: "Any" = None,
        locals: "Any" = None,
        fromlist: "Any" = (),
        level: int = 0,
    ) -> "Any":
        if name not in sys.modules and name in self.table:
            self.load(name)
        if fromlist and name in self.plain_modules:
            return sys.modules[name]
        return _ordinary_import(name, globals, locals, fromlist, level)

    def load(self, name: str) -> None:
        package, _, last = name.rpartition(".")
        if package and package not in sys.modules:
            self.import_module(package)
        try:
            found = self.read(name)
        except _UNUSABLE:
            return
        folders = sys.modules[package].__path__ if package else sys.path
        if not found or not (package in self.packages or _is_in(found[0], folders, last)):
            return
        module = sys.modules[name] = type(sys)(name)
        module.__file__, code = found
        if not found[0].endswith("__init__.py"):
            self.plain_modules.add(name)
        else:
            self.packages.add(name)
            module.__path__ = [found[0][: -len("/__init__.py")]]
        if not package:  # `find_spec` asks a loaded package for this.
            module.__spec__ = _importlib.spec_from_file_location(name, found[0])
        try:
            exec(code, module.__dict__)
        except BaseException:
            del sys.modules[name]
            raise
        if package:
            setattr(sys.modules[package], last, module)


def _is_in(file: str, folders: "Iterable[str]", name: str) -> bool:
    """Whether Python would look for the module `name` where the bundle's copy came from."""
    for folder in folders:
        if file.replace("\\", "/").startswith(f"{folder}/{name}".replace("\\", "/")):
            return True
    return False
