"""A flagless JavaScript pattern, rewritten so that it means the same to the `regex` library.

One difference stays: JavaScript sees a character beyond U+FFFF as two.
"""

import re

_SPACE = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
_NOT_SPACE = (
    r"\x00-\x08\x0e-\x1f!-\x9f\xa1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e\u2030-\u205e"
    r"\u2060-\u2fff\u3001-\ufefe\uff00-\U0010ffff"
)
_PAIR = r"\\u[dD][89abAB][0-9A-Fa-f]{2}\\u[dD][c-fC-F][0-9A-Fa-f]{2}"
_ESCAPE = r"\\(?:c[A-Za-z]|x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|[^c])"
_OCTAL = r"[0-3][0-7]{0,2}|[4-7][0-7]?"
_CLASS = r"\[(?:\\.|[^\]\\])*\]"
_NAME = r"<[\w$]+>"
_TOKEN = re.compile(
    rf"\\k{_NAME}|\(\?{_NAME}|\((?:\?)?|\\\d+|{_PAIR}|{_ESCAPE}|{_CLASS}|\{{\d+(?:,\d*)?\}}|.",
    re.DOTALL,
)
_MEMBER = rf"\\(?:{_OCTAL})|\\c[\d_]|{_ESCAPE}|."
_RANGE = re.compile(rf"({_MEMBER})(?:-({_MEMBER}))?", re.DOTALL)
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
_SETS = {r"\s": _SPACE, r"\S": _NOT_SPACE} | {rf"\{name}": rf"\{name}" for name in "dDwW"}
_INSIDE_CLASS = _SETS | {"[": r"\[", "-": r"\-", "^": r"\^", r"\B": "B"}


def from_javascript(pattern: str) -> str:
    tokens = _TOKEN.findall(pattern)
    if tokens[-1:] == ["\\"]:
        return pattern  # Invalid in either dialect.
    groups = [token[2:] for token in tokens if token == "(" or token.startswith("(?<")]
    # (?a) keeps \w, \d and \b to ASCII.
    return "(?a)" + "".join(_outside_class(token, groups) for token in tokens)


def _outside_class(token: str, groups: list[str]) -> str:
    """`groups` has each capturing group's `<name>`, or nothing for one without."""
    if token in _OUTSIDE_CLASS:
        return _OUTSIDE_CLASS[token]
    if len(token) > 2 and token[0] == "[":
        return _character_class(token[1:-1])
    if token.startswith("(?<"):
        return "("  # References go by number, since `$` may be part of a name.
    if token.startswith(r"\k<") and token[2:] in groups:
        return _reference(groups.index(token[2:]) + 1)
    if token.startswith(r"\k<"):
        return f"(?P={token[3:-1]})" if any(groups) else token[1:]
    if re.fullmatch(r"\\[1-9][0-9]{0,3}", token) and int(token[1:]) <= len(groups):
        return _reference(int(token[1:]))
    return _escape(token)


def _reference(group: int) -> str:
    """To JavaScript, a group that took no part in the match has matched nothing."""
    return rf"(?({group})\g<{group}>)"


def _character_class(inside: str) -> str:
    members = []
    for first, last in _RANGE.findall(inside.removeprefix("^")):
        dash = r"\-" if first in _SETS or last in _SETS else "-"
        ends = [_INSIDE_CLASS.get(end) or _escape(end) for end in (first, last) if end]
        members.append(dash.join(ends))
    return f"[{'^' * inside.startswith('^')}{''.join(members)}]"


def _escape(token: str) -> str:
    if token == "\\":  # Before a `c` that starts no control character, it stands for itself.
        return r"\\"
    if token[0] != "\\":
        return token
    if token[1] == "c":
        return f"\\x{ord(token[2]) % 32:02x}"
    if octal := re.match(_OCTAL, token[1:]):
        return f"\\x{int(octal[0], 8):02x}{token[1 + octal.end() :]}"
    if re.fullmatch(_PAIR, token):
        return bytes.fromhex(token.replace(r"\u", "")).decode("utf-16-be")
    if token[1] in "89" or (len(token) == 2 and token[1].isalpha()):
        # To JavaScript, a letter with no meaning as an escape is the letter itself.
        return token if token[1] in "bBdDfnrStvwW" else token[1:]
    return token
