"""A file's bytes as the text that checks judge. On the fast path."""

from deltadictum_core.limits import JUDGED_FILE_BYTES

_BINARY_SAMPLE = 8000  # As much as git looks at.


class NotText(Exception):
    """A file that checks skip. The message says why."""


def judged_text(data: bytes) -> str:
    """The text with LF line ends and no byte-order mark, so columns are those an editor shows."""
    if len(data) > JUDGED_FILE_BYTES:
        raise NotText(f"larger than {JUDGED_FILE_BYTES >> 20} MB")
    wide = data[:2] in (b"\xff\xfe", b"\xfe\xff")
    if not wide and b"\0" in data[:_BINARY_SAMPLE]:
        raise NotText("binary")
    text = data.decode("utf-16" if wide else "utf-8", "replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
