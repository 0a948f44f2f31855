"""Finding secrets in text and taking them out."""

from deltadictum_capture.secrets.shapes import Span, shaped_secrets
from deltadictum_capture.secrets.values import ALPHANUMERIC, LABEL_HINTS

MARK = "[redacted]"
_WORD = ALPHANUMERIC + "_-./"
_SEPARATE = str.maketrans(dict.fromkeys("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", " "))
_SHORTEST_KEY, _SHORTEST_HEX_KEY, _MOST_KEYS = 16, 32, 100


def redact(text: str) -> str:
    """`text` with a mark in the place of each secret."""
    pieces, at = [], 0
    for start, end, _ in sorted(_secrets(text)):
        if start >= at:
            pieces += [text[at:start], MARK]
        at = max(at, end)
    return "".join([*pieces, text[at:]])


def scrub(text: str) -> str:
    """`redact`, and also remove what only looks like a key."""
    text = redact(text)
    keys = opaque_words(text)
    if len(keys) > _MOST_KEYS:  # Replacing each would take quadratic time.
        return MARK
    for key in keys:
        text = text.replace(key, MARK)
    return text


def opaque_words(text: str) -> list[str]:
    """The words of `text` that look like keys, longest first."""
    words = {word for word in text.translate(_SEPARATE).split() if len(word) >= _SHORTEST_KEY}
    return sorted(filter(_is_opaque, words), key=len, reverse=True)


def _is_opaque(word: str) -> bool:
    """Whether digits and the two cases alternate in `word` more often than in any name."""
    if len(word) >= _SHORTEST_HEX_KEY and not word.lower().strip("0123456789abcdef"):
        return True
    classes = ["9" if char.isdigit() else "A" if char.isupper() else "a" for char in word[:100]]
    changes = sum([classes[at] != classes[at - 1] for at in range(1, len(classes))])
    return "9" in classes and changes > len(classes) * 0.42


def find_secret(text: str) -> str | None:
    """The kind of a secret in `text`, such as "a GitHub token". It never quotes the secret."""
    found = _secrets(text)
    return found[0][2] if found else None


def _secrets(text: str) -> list[Span]:
    if not text.strip(_WORD):  # A path or a name: there is no label or command before a value.
        return shaped_secrets(text)
    from deltadictum_capture.secrets.commands import command_secrets

    # `str.lower` changes the length of some letters, which would shift every position.
    lowered = text.encode("ascii", "replace").lower().decode()
    found = shaped_secrets(text) + command_secrets(text, lowered)
    if not text.isascii():
        from deltadictum_capture.secrets.sentences import unspaced_secrets

        found += unspaced_secrets(text)
    if any(map(lowered.__contains__, LABEL_HINTS)):
        from deltadictum_capture.secrets.names import named_secrets
        from deltadictum_capture.secrets.sentences import sentence_secrets

        found += named_secrets(text, lowered) + sentence_secrets(text, lowered)
    return found
