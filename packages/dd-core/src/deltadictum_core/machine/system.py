"""What a hook needs of `os`, `json` and `hashlib`, without importing them.

A hook is a new process at every tool call, so its cost is its imports: `os` adds a tenth to a
bare start and `json`, which imports `re`, more than doubles it. All such trickery lives here.
Other fast-path modules are ordinary code that imports only this module, each other and
built-ins. They also avoid `typing` (quote an annotation and import under `TYPE_CHECKING`).
"""

import sys
import time
from _json import encode_basestring_ascii, make_scanner

TYPE_CHECKING = False
WINDOWS = sys.platform == "win32"

if TYPE_CHECKING:
    import os as os
    from typing import Any
elif WINDOWS:
    import nt as os
else:
    import posix as os

# With O_NONBLOCK, a named pipe planted in a file's place cannot make a hook hang.
_SAFE_OPEN = sum(getattr(os, name, 0) for name in ("O_BINARY", "O_NOFOLLOW", "O_NONBLOCK"))
_TYPE_BITS, FOLDER, FILE, LINK = 0o170000, 0o040000, 0o100000, 0o120000
# Windows forbids reading a locked byte, so the lock is on one that no file reaches.
_LOCKED_BYTE = 1 << 30
_REPLACE_SECONDS = 2


class _JsonOptions:
    strict = False
    array_hook = object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


try:
    _scan_json: "Any" = make_scanner(_JsonOptions)  # type: ignore[arg-type]
except AttributeError:  # A later Python wants one more option, as 3.15 did. Slow, but right.
    from json import JSONDecoder

    _scan_json = JSONDecoder(strict=False).raw_decode


def parse_json(data: bytes) -> "Any":
    """`json.loads` for UTF-8. Anything malformed raises ValueError."""
    text = data.decode("utf-8", "replace").strip("\ufeff \t\r\n")
    try:
        value, end = _scan_json(text, 0)
    except Exception as error:  # The bare scanner raises StopIteration and SystemError too.
        raise ValueError("not JSON") from error
    if end != len(text):
        raise ValueError("not JSON: text follows the value")
    return value


def to_json(value: object) -> str:
    """`json.dumps` on one line, in ASCII, so that no locale can spoil it."""
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    if isinstance(value, dict):
        return "{" + ",".join([f"{to_json(k)}:{to_json(v)}" for k, v in value.items()]) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ",".join([to_json(item) for item in value]) + "]"
    return "null" if value is None else str(value).lower()


def sha256(data: bytes) -> str:
    """A hex digest from CPython's own implementation, which spares loading OpenSSL."""
    try:
        module = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256")
    except ImportError:
        module = __import__("hashlib")
    return str(module.sha256(data).hexdigest())


def checksum(data: bytes) -> int:
    """A 30-bit checksum that, unlike `hash`, is the same in every process. It is easy to forge."""
    return int.from_bytes(data + b"\1", "little") % 1_000_000_007


def encode(text: str) -> bytes:
    """UTF-8 that also takes the lone surrogates which JSON payloads can hold."""
    return text.encode("utf-8", "surrogatepass")


def utc_time(seconds: float) -> str:
    """The one form in which DD writes a moment, so that such texts sort as their times do."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def file_type(path: str, follow: bool = False) -> int:
    """FILE, FOLDER, LINK or another `stat` type; 0 when nothing is there."""
    try:
        return os.stat(path, follow_symlinks=follow).st_mode & _TYPE_BITS
    except (OSError, ValueError):
        return 0


def stamp(path: str) -> str:
    """Text that changes whenever the file does, and that no clone can reproduce."""
    try:
        found = os.lstat(path)
    except (OSError, ValueError):
        return ""
    return f"{found.st_ino}:{found.st_size}:{found.st_mtime_ns}:{found.st_ctime_ns}"


def open_file(path: str, flags: int = 0) -> int:
    """The descriptor of a regular file, never reached through a final symbolic link."""
    if WINDOWS and file_type(path) == LINK:
        raise OSError(f"{path} is a symbolic link")
    descriptor = os.open(path, flags | _SAFE_OPEN, 0o666)
    if os.fstat(descriptor).st_mode & _TYPE_BITS != FILE:
        os.close(descriptor)
        raise OSError(f"{path} is not a regular file")
    return descriptor


def read_all(descriptor: int, limit: int) -> bytes:
    """Read to the end, or to one byte past `limit` so that the caller can tell it was passed."""
    chunks, left = [], limit + 1
    while left and (chunk := os.read(descriptor, min(left, 1 << 16))):
        chunks.append(chunk)
        left -= len(chunk)
    return b"".join(chunks)


def read_at(descriptor: int, offset: int, size: int) -> bytes:
    os.lseek(descriptor, offset, 0)
    return os.read(descriptor, size)


def write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]


def try_lock(descriptor: int) -> bool:
    """Lock a file against other processes until it is closed; False if one of them holds it."""
    try:
        if sys.platform == "win32":
            import msvcrt

            position = os.lseek(descriptor, 0, 1)
            os.lseek(descriptor, _LOCKED_BYTE, 0)
            try:
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            finally:
                os.lseek(descriptor, position, 0)
        else:
            os.lockf(descriptor, os.F_TLOCK, 0)
    except (BlockingIOError, PermissionError):
        return False
    except OSError as error:
        if error.errno != 0:  # Wine names no cause when another process holds the lock.
            raise
        return False
    return True


def wait_for_lock(descriptor: int, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not (is_ours := try_lock(descriptor)) and time.monotonic() < deadline:
        time.sleep(0.002)
    return is_ours


def replace(source: str, target: str) -> None:
    """`os.replace`, which Windows refuses for as long as a hook or a virus scanner reads either."""
    deadline = time.monotonic() + _REPLACE_SECONDS
    while True:
        try:
            return os.replace(source, target)
        except PermissionError:
            if not WINDOWS or time.monotonic() > deadline:
                raise
        time.sleep(0.01)


def is_same_file(first: str, second: str) -> bool:
    try:
        one, other = os.stat(first), os.stat(second)
    except (OSError, ValueError):
        return False
    # Some network drives number every file 0.
    return bool(one.st_ino) and (one.st_dev, one.st_ino) == (other.st_dev, other.st_ino)


def getenv(name: str) -> str:
    if "os" in sys.modules:  # Then someone may have changed the environment since the start.
        return str(sys.modules["os"].environ.get(name, ""))
    environment: Any = os.environ
    if WINDOWS:
        return str(environment.get(name, ""))
    return str(environment.get(name.encode(), b"").decode("utf-8", "surrogateescape"))


def login_shell() -> str:
    """The shell of this user's account. Empty on Windows, and for a container's nameless user."""
    if sys.platform != "win32":
        import pwd

        try:
            return pwd.getpwuid(os.getuid()).pw_shell
        except KeyError:
            pass
    return ""
