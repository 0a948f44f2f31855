"""Finding secrets in text and taking them out. On the fast path."""

from deltadictum_capture.scanning.commands import command_secrets
from deltadictum_capture.scanning.names import named_secrets
from deltadictum_capture.scanning.shapes import Span, shaped_secrets

MARK = "[redacted]"


def redact(text: str) -> str:
    """`text` with a mark in the place of each secret."""
    pieces, at = [], 0
    for start, end, _ in sorted(_secrets(text)):
        if start >= at:
            pieces += [text[at:start], MARK]
        at = max(at, end)
    return "".join([*pieces, text[at:]])


def find_secret(text: str) -> str | None:
    """The kind of a secret in `text`, such as "a GitHub token". It never quotes the secret."""
    found = _secrets(text)
    return found[0][2] if found else None


def _secrets(text: str) -> list[Span]:
    # `str.lower` changes the length of some letters, which would shift every position.
    lowered = text.encode("ascii", "replace").lower().decode()
    return shaped_secrets(text) + named_secrets(text, lowered) + command_secrets(text, lowered)
