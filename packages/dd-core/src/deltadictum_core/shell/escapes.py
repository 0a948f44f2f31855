"""Backslash escapes, in `$'...'`, `echo -e` and `printf`."""

from deltadictum_core.shell.steps import UNKNOWN

_LETTERS = dict(zip("abefnrtv'\"", "\a\b\x1b\f\n\r\t\v'\"", strict=True))
_HEX_DIGITS = {"x": 2, "u": 4, "U": 8}
_MAX_ESCAPES = 100_000


def unescape(text: str) -> str:
    if text.count("\\") > _MAX_ESCAPES:
        return UNKNOWN + text
    runs = [run.split("\\") for run in text.split("\\\\")]
    return "\\".join([first + "".join(map(_decode, others)) for first, *others in runs])


def _decode(piece: str) -> str:
    """What a backslash and the `piece` after it stand for."""
    letter = piece[:1]
    if letter in _LETTERS:
        return _LETTERS[letter] + piece[1:]
    if letter in _HEX_DIGITS:
        skip, size, base, alphabet = 1, _HEX_DIGITS[letter], 16, "0123456789abcdefABCDEF"
    else:
        skip, size, base, alphabet = 0, 4 if letter == "0" else 3, 8, "01234567"
    digits = piece[skip : skip + size]
    digits = digits[: len(digits) - len(digits.lstrip(alphabet))]
    if not digits or int(digits, base) > 0x10FFFF:
        return "\\" + piece
    return chr(int(digits, base)) + piece[skip + len(digits) :]


def printf(arguments: list[str]) -> str:
    """What `printf` prints; marked UNKNOWN for any conversion but `%s`, `%d` and `%b`."""
    template, *values = (arguments[1:] if arguments[0] == "--" else arguments) or [""]
    vague = UNKNOWN + " ".join(arguments)
    if template.count("%") > 1000 or len(template) * len(values) > 1 << 24:
        return vague
    first, *conversions = [
        piece.replace("\1", "%") for piece in unescape(template).replace("%%", "\1").split("%")
    ]
    if template == "-v" or any(piece[:1] not in ("s", "d", "b") for piece in conversions):
        return vague
    printed = []
    values.reverse()
    while True:
        printed.append(first)
        for piece in conversions:
            default = "0" if piece[0] == "d" else ""
            value = values.pop() if values else default
            printed += [unescape(value) if piece[0] == "b" else value, piece[1:]]
        if not (values and conversions):
            return "".join(printed)
