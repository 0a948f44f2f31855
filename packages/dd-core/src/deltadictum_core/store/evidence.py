"""Whether the text that a memory cites is still there."""

from deltadictum_core.machine.paths import read_inside
from deltadictum_core.machine.system import file_type, sha256

FILE_BYTES = 32 * 1024 * 1024
# Looking for moved text of unknown size hashes every window; this bounds that work.
_SEARCH_BYTES = 16 * 1024 * 1024


def _lines(data: bytes) -> list[bytes]:
    text = data.replace(b"\r\n", b"\n").removeprefix(b"\xef\xbb\xbf")
    return text.removesuffix(b"\n").split(b"\n")


def citation(data: bytes, lines: tuple[int, int] | None) -> tuple[str, int]:
    """The hash and size of the cited lines, or of the whole file, with CRLF read as LF."""
    if lines is None:
        cited = data.replace(b"\r\n", b"\n")
    else:
        cited = b"\n".join(_lines(data)[lines[0] - 1 : lines[1]])
    return sha256(cited), len(cited)


def locate(
    data: bytes, lines: tuple[int, int], digest: str | None, size: int | None
) -> tuple[int, int] | None:
    """Where the cited text is now, nearest its old place first; None if it changed."""
    found = _lines(data)
    first, count = lines[0] - 1, lines[1] - lines[0] + 1
    if digest is None or sha256(b"\n".join(found[first : first + count])) == digest:
        return (lines[0], min(lines[1], len(found))) if first < len(found) else None
    offsets = [0]
    for line in found:
        offsets.append(offsets[-1] + len(line) + 1)
    budget = _SEARCH_BYTES
    for start in sorted(range(len(found) - count + 1), key=lambda line: abs(line - first)):
        length = offsets[start + count] - offsets[start] - 1
        if size not in (None, length):
            continue
        if sha256(b"\n".join(found[start : start + count])) == digest:
            return start + 1, start + count
        budget -= length
        if budget < 0:
            break
    return None


def is_left_out(root: str, path: str) -> bool:
    """Whether a sparse checkout leaves the file out, so that nothing is known of it."""
    from deltadictum_core.machine.git import outside_sparse_checkout

    return not file_type(f"{root}/{path}") and path in outside_sparse_checkout(root, path)


def is_stale(
    root: str, path: str, lines: tuple[int, int] | None, digest: str | None, size: int | None
) -> bool:
    """Whether a cited file is gone, or no longer holds the text that was hashed."""
    data = read_inside(root, path, FILE_BYTES if digest or lines else 0)
    if data is None:
        return not is_left_out(root, path)
    return not holds(data, lines, digest, size)


def holds(data: bytes, lines: tuple[int, int] | None, digest: str | None, size: int | None) -> bool:
    """Whether a file's content has the text that was hashed."""
    if lines is not None:
        return locate(data, lines, digest, size) is not None
    return digest is None or citation(data, None)[0] == digest
