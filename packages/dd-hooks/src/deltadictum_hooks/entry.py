"""Where an installed hook command starts.

A call loads some thirty small modules, and Python spends longer finding, locking and opening each
one than running it. So, in this process only, they come from the one file that `bundle` keeps
among this package's bytecode. Whatever is missing or out of date there is imported as usual.
"""

import builtins
import gc
import marshal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

# Named for the exact Python, since bytecode changes even between its pre-releases.
BUNDLE = f"{__file__.removesuffix('entry.py')}__pycache__/fast-path.{sys.hexversion:x}.bin"

_os = sys.modules["nt" if sys.platform == "win32" else "posix"]
_ordinary_import = builtins.__import__
_UNUSABLE = (OSError, EOFError, ValueError, TypeError)
_descriptors: list[int] = []


def main() -> "NoReturn":
    """Answer the payload on standard input, for the harness that the first argument names."""
    gc.disable()  # The process ends before garbage could matter.
    try:
        builtins.__import__ = Bundle().import_module
    except _UNUSABLE:
        pass
    from deltadictum_hooks.process import run

    run()


def source_stamp(path: str) -> tuple[int, int]:
    found = _os.stat(path)
    return found.st_mtime_ns, found.st_size


def bundle_is_current() -> bool:
    try:
        return Bundle().is_current()
    except _UNUSABLE:
        return False


def close_bundle() -> None:
    """Import as usual from here on, since Windows cannot replace a file that is open."""
    if isinstance(getattr(builtins.__import__, "__self__", None), Bundle):
        builtins.__import__ = _ordinary_import
    while _descriptors:
        _os.close(_descriptors.pop())


class Bundle:
    """The length of a table, that table, then each module's code.

    The table gives a module's source file, that file's stamp, and where its code is.
    """

    def __init__(self) -> None:
        self.file = _os.open(BUNDLE, getattr(_os, "O_BINARY", 0))
        _descriptors.append(self.file)
        size = int.from_bytes(_os.read(self.file, 4), "little")
        place, self.table = marshal.loads(_os.read(self.file, min(size, 1 << 20)))
        self.start = 4 + size
        if place != BUNDLE:
            raise ValueError("the bundle was copied from another installation")

    def is_current(self) -> bool:
        return all(source_stamp(path) == stamp for path, stamp, _, _ in self.table.values())

    def import_module(self, name: str, *args: "Any", **named: "Any") -> "Any":
        if name in self.table and name not in sys.modules:
            self.load(name)
        return _ordinary_import(name, *args, **named)

    def load(self, name: str) -> None:
        package, _, last = name.rpartition(".")
        self.import_module(package)
        path, stamp, offset, size = self.table[name]
        try:
            # On Windows, Python adds backslashes to the forward slashes that `install` recorded.
            folder = sys.modules[package].__path__[0].replace("\\", "/")
            if not path.replace("\\", "/").startswith(folder) or source_stamp(path) != stamp:
                return
            _os.lseek(self.file, self.start + offset, 0)
            code = marshal.loads(_os.read(self.file, size))
        except _UNUSABLE:
            return
        module = sys.modules[name] = type(sys)(name)
        module.__file__ = path
        if path.endswith("__init__.py"):
            module.__path__ = [path[: -len("/__init__.py")]]
        try:
            exec(code, module.__dict__)
        except BaseException:
            del sys.modules[name]
            raise
        setattr(sys.modules[package], last, module)
