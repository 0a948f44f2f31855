"""What joins a name to its value, in the syntaxes that agents meet. On the fast path."""

_ANNOTATIONS = (": str =", ": string =", ": String =", ": &str =")
_SETTERS = ("ENV ", "setenv ", "setx ", "set -x ", "set -gx ")
_SETTER_CALLS = ("setdefault(", "setenv(", "putenv(", "setproperty(", "variable(", "header(")


def separator(text: str, lead: str, name: str, after: int) -> tuple[str, int]:
    """The sign that follows `name`, or nothing, and where the value starts.

    `lead` is the text just before the name, and `after` the place just after it. The signs are
    `=`, ` = ` (any assignment of a programming language), `:`, `>` (XML) and a space (flags).
    """
    ahead = text[after : after + 80]
    sign, rest = _assignment(ahead) or _argument(lead, name, ahead) or _record(lead, ahead)
    return sign, after + len(ahead) - len(rest)


def _assignment(ahead: str) -> tuple[str, str] | None:
    rest = ahead.lstrip("\\\"']").lstrip(" \t")
    if rest.startswith(("==", "::", "://")):
        return None
    if ahead[:1] == "=" and ahead[:2] != "=>":
        return "=", ahead[1:]
    for sign in (*_ANNOTATIONS, ":=", "=>", "?=", "=", ":"):
        if rest.startswith(sign):
            return ":" if sign == ":" else " = ", rest[len(sign) :].lstrip(" \t")
    return None


def _argument(lead: str, name: str, ahead: str) -> tuple[str, str] | None:
    if ahead[:2] in ('",', "',"):
        rest = ahead[2:].lstrip()
        sets = name[0] == "-" or lead[:-1].lower().endswith(_SETTER_CALLS)
        return (" ", rest) if sets and rest[:1] in ("'", '"') and rest[1:2] != "-" else None
    rest = ahead.lstrip(" \t")
    rest = rest[2:].lstrip() if rest.startswith("\\\n") else rest
    sets = lead.endswith(_SETTERS) or (lead.endswith(("set ", ":")) and not name.isalpha())
    return (" ", rest) if (sets or name[0] == "-") and rest != ahead and rest[:1] != "-" else None


def _record(lead: str, ahead: str) -> tuple[str, str]:
    """An XML element, or a name with a `value` beside it, as Kubernetes and .NET write them."""
    if ahead[:1] == ">" and lead[-1:] == "<":
        return ">", ahead[1:]
    rest = ahead.lstrip("\"', \r\n")
    for label in ("value:", 'value":', "value="):
        if rest.startswith(label):
            return ":", rest[len(label) :].lstrip(" ")
    return "", ahead
