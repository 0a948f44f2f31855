"""Bytes to text, for every file that a person or an agent may have saved."""

from json import detect_encoding

from deltadictum_core.model.problems import InvalidFile, Problem


def decode_text(content: bytes | str, file: str = "") -> str:
    """UTF-8 or UTF-16, without a byte-order mark and with LF line ends; else InvalidFile."""
    if isinstance(content, bytes):
        try:
            content = content.decode(detect_encoding(content))
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            problem = Problem(file, line, "", "is not UTF-8 text; save the file as UTF-8")
            raise InvalidFile([problem]) from None
    return content.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
