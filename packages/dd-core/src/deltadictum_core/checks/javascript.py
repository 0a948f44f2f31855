"""A flagless JavaScript pattern, rewritten so that it means the same to the `regex` library."""

import re

_SPACE = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
_ESCAPE = r"\\(?:k<\w+>|c[A-Za-z]|x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|.)"
_TOKEN = re.compile(rf"{_ESCAPE}|\[(?:\\.|[^\]\\])*\]|\{{\d+(?:,\d*)?\}}|.", re.DOTALL)
_CLASS_TOKEN = re.compile(rf"{_ESCAPE}|.", re.DOTALL)
_OUTSIDE_CLASS = {
    "^": r"(?:\A)",
    "$": r"(?:\Z)",
    ".": r"[^\n\r\u2028\u2029]",
    "[^]": r"[\s\S]",
    "[]": "(?!)",
    "{": r"\{",
    r"\s": f"[{_SPACE}]",
    r"\S": f"[^{_SPACE}]",
}
_INSIDE_CLASS = {"[": r"\[", r"\s": _SPACE, r"\B": "B"}


def from_javascript(pattern: str) -> str:
    # (?a) keeps \w, \d and \b to ASCII.
    return "(?a)" + "".join(_outside_class(token) for token in _TOKEN.findall(pattern))


def _outside_class(token: str) -> str:
    if token in _OUTSIDE_CLASS:
        return _OUTSIDE_CLASS[token]
    if len(token) > 2 and token[0] == "[":
        members = _CLASS_TOKEN.findall(token[1:-1])
        return f"[{''.join(_INSIDE_CLASS.get(m) or _escape(m) for m in members)}]"
    return _escape(token)


def _escape(token: str) -> str:
    if token.startswith(r"\k<"):
        return f"(?P={token[3:-1]})"
    if token.startswith(r"\c") and len(token) == 3:
        return f"\\x{ord(token[2]) % 32:02x}"
    if len(token) == 2 and token[0] == "\\" and token[1].isalpha():
        # To JavaScript, a letter with no meaning as an escape is the letter itself.
        return token if token[1] in "bBdDfnrStvwW" else token[1]
    return token
