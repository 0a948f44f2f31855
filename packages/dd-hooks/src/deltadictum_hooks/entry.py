"""Where an installed hook command starts. On the fast path.

A call loads some thirty small modules, and Python spends longer finding and locking each one than
running it. So, in this process only, DD's modules are read straight from the bytecode that Python
cached beside them. Whatever is missing or out of date there is left to the ordinary import.
"""

import builtins
import gc
import marshal
import sys
from _frozen_importlib_external import MAGIC_NUMBER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any, NoReturn

_os = sys.modules["nt" if sys.platform == "win32" else "posix"]
_BINARY = getattr(_os, "O_BINARY", 0)
_MOST_BYTES = 100_000
_ordinary_import = builtins.__import__


def main() -> "NoReturn":
    """Answer the payload on standard input, for the harness that the first argument names."""
    gc.disable()  # The process ends before garbage could matter.
    builtins.__import__ = _import
    from deltadictum_hooks.process import run

    run()


def _import(name: str, *args: "Any", **named: "Any") -> "Any":
    if name not in sys.modules and name.startswith("deltadictum_"):
        _load(name)
    return _ordinary_import(name, *args, **named)


def _load(name: str) -> None:
    package, _, last = name.rpartition(".")
    if not package:
        return
    _import(package)
    parent = sys.modules[package]
    folder, module = parent.__path__[0], type(sys)(name)
    if name in sys.modules:
        return
    if code := _cached_code(folder, last):
        module.__file__, module.__package__ = f"{folder}/{last}.py", package
    elif code := _cached_code(f"{folder}/{last}", "__init__"):
        module.__file__, module.__package__ = f"{folder}/{last}/__init__.py", name
        module.__path__ = [f"{folder}/{last}"]
    else:
        return
    sys.modules[name] = module
    try:
        exec(code, module.__dict__)
    except BaseException:
        del sys.modules[name]
        raise
    setattr(parent, last, module)


def _cached_code(folder: str, stem: str) -> "CodeType | None":
    """The module's bytecode, if its header has this Python's number and the source's stamp."""
    try:
        source = _os.stat(f"{folder}/{stem}.py")
        file = _os.open(f"{folder}/__pycache__/{stem}.{sys.implementation.cache_tag}.pyc", _BINARY)
        data = _os.read(file, _MOST_BYTES)
        _os.close(file)
    except OSError:
        return None
    stamp = (int(source.st_mtime) & 0xFFFFFFFF) << 32 | source.st_size << 64
    fresh = data[:16] == MAGIC_NUMBER + stamp.to_bytes(12, "little")
    return marshal.loads(memoryview(data)[16:]) if fresh and len(data) < _MOST_BYTES else None
