"""Secrets known by the name before them: assignments, flags, headers, queries."""

from deltadictum_capture.secrets.shapes import Span
from deltadictum_capture.secrets.values import (
    ALPHANUMERIC,
    NAME_HINTS,
    is_path,
    is_placeholder,
    is_prose,
    is_words,
    looks_random,
    quote_end,
    run_end,
    word_end,
)

_NAME = ALPHANUMERIC + "_-."
_PASSWORDS = ("password", "passwd", "passphrase", "passcode", "contrase?a", "contrasena")
_STRONG = (*_PASSWORDS, "secret", "token", "apikey", "sshpass", "dbpass", "storepass", "keypass")
_SHORT = ("pass", "pwd", "pw", "pat", "auth", "credential", "credentials", "creds", "clave")
_WEAK = ("key", "keys", "sig", "signature", "salt", "session", "sessionid", "secrets", "tokens")
_SECRET_KEYS = (
    " api access secret private signing encryption master license app auth account client"
    " subscription service session shared deploy admin "
)
_PLAIN_KEYS = " primary foreign cache sort partition public publishable idempotency object row "
_PLAIN_TOKENS = " start end next last prev current search page eos bos pad unk cancellation "
_ABOUT = (
    " file path dir url uri endpoint name id type length ttl header field env var stdin policy"
    " algorithm expiry at version arn ref count limit "
)
# After a name, these say which of several secrets it is.
_VARIANTS = " prod production staging stage dev test local base old new admin root ro rw value "
_SCHEMES = ("bearer", "basic", "token", "bot", "apikey", "api-key", "negotiate", "ntlm", "key")
_SURE, _LIKELY, _POSSIBLE = 3, 2, 1
_ANNOTATIONS = (": str =", ": string =", ": String =", ": &str =")
_SETTERS = ("ENV ", "setenv ", "setx ", "set -x ", "set -gx ")
_SETTER_CALLS = ("setdefault(", "setenv(", "putenv(", "setproperty(", "variable(", "header(")


def named_secrets(text: str, lowered: str) -> list[Span]:
    found: list[Span] = []
    done = 0
    hints = filter(lowered.__contains__, NAME_HINTS.split())
    for at in sorted(at for hint in hints for at in _places(lowered, hint)):
        if at < done:
            continue
        start = at - len(before := lowered[max(at - 64, 0) : at]) + len(before.rstrip(_NAME))
        done = run_end(lowered, at + (9 if lowered.startswith("contrase?", at) else 0), _NAME)
        name = text[start:done].replace("ñ", "n").replace("Ñ", "N")
        if lowered[start - 1 : start + 1] == "\\n":
            name = name[1:]
        if len(name) < 128 and (value := _value_of(text, name, done)):
            begin, end, kind = value
            if kind:
                found.append(value)
            # A long word is skipped, so that no text is read many times over.
            done = end if kind or (end - begin > 256 and " " not in text[begin:end]) else done
    return found


def _places(text: str, word: str) -> list[int]:
    places = [text.find(word)]
    while places[-1] >= 0:
        places.append(text.find(word, places[-1] + len(word)))
    return places[:-1]


def _parts(name: str) -> list[str]:
    spaced = [
        " " + char if char.isupper() and name[at - 1 : at].islower() else char
        for at, char in enumerate(name)
    ]
    words = "".join(spaced).lower().replace("_", " ").replace("-", " ").replace(".", " ")
    return [word.rstrip("0123456789") for word in words.split() if not word.isdigit()] or [""]


def _sensitivity(name: str) -> int:
    """How much the name alone says that its value is a secret."""
    *others, last = _parts(name)
    while others and name.isupper() and f" {last} " in _VARIANTS:
        last = others.pop()
    if name in ("--pass", "--pwd", "--pw"):
        return _SURE
    if name.startswith(("--no-", "--ask-")) or name == "PWD":
        return 0
    if last == "token" and f" {''.join(others[-1:])} " in _PLAIN_TOKENS:
        return 0
    if last.endswith(_STRONG) or last in ("authorization", "cookie"):
        return _SURE
    if last.endswith("key") and (qualifier := last[:-3] or "".join(others[-1:])):
        return _key_sensitivity(name, last, qualifier)
    if last in _SHORT:
        return _SURE if name.isupper() and others and last != "auth" else _LIKELY
    if f" {last} " in _ABOUT:
        return 0
    if any(part.endswith(_STRONG) for part in others):
        return _LIKELY
    return _POSSIBLE if last in _WEAK else 0


def _key_sensitivity(name: str, last: str, qualifier: str) -> int:
    """The word before "key" tells an API key from a sort key, and from a monkey."""
    if f" {qualifier} " in _SECRET_KEYS:
        return _SURE
    if f" {qualifier} " in _PLAIN_KEYS or last != "key":
        return 0
    return _LIKELY if name.isupper() else _POSSIBLE


def _value_of(text: str, name: str, after: int) -> Span | None:
    """The value that follows a name. Its kind is empty if it is no secret."""
    lead = text[max(after - len(name) - 16, 0) : after - len(name)]
    sign, at = _separator(text, lead, name, after)
    if not sign or not (sensitivity := _sensitivity(name)) or (lead + name).endswith("--- PASS"):
        return None
    if name.lower().endswith(("authorization", "cookie")):
        read = _cookie if name.lower().endswith("cookie") else _authorization
        return read(text, at + len(_quote_at(text, at)))
    if text[at : at + 3] in ("|\n ", "|-\n", ">\n ", ">-\n"):
        at = run_end(text, at + 2, " \n")
    quote = _quote_at(text, at)
    at += len(quote)
    end = quote_end(text, at, quote.strip("b$")) if quote else _bare_end(text, lead, sign, at)
    value = text[at : min(end, at + 4096)]
    if name.lower() in ("key", "sig") and lead[-1:] in ("?", "&") and not _is_field_name(value):
        sensitivity = _SURE
    secret = _is_secret(value, sensitivity) and (
        bool(quote) or _is_literal(value, name, sign, text[end : end + 2])
    )
    if secret and not quote and sign == "=" and lead[-1:] in ("'", '"'):  # As in `-e "A=b c"`.
        end = max(end, text.find(lead[-1], at, at + 256))
    elif secret and sign == "=" and name.isupper():
        end = _shell_word_end(text, end)
    return at, end, _kind(name) if secret else ""


def _is_field_name(value: str) -> bool:
    """Whether the `key` of an address names what to sort by or look up, as in `?key=name`."""
    return is_words(value) and value.islower() and max(map(len, value.split("_"))) <= 8


def _shell_word_end(text: str, end: int) -> int:
    """A shell joins the quoted pieces of a word, as in `'it'\\''s'`."""
    rest = text[end : end + 256].replace("\n", " ").partition(" ")[0]
    joined = rest.lstrip("\"'\\")
    is_piece = joined != rest and joined[:1].isalnum() and "\\n" not in rest[:3]
    return end + len(rest.rstrip("\"';")) if is_piece else end


def _bare_end(text: str, lead: str, sign: str, at: int) -> int:
    stops = "<" if sign == ">" else "\"'`&" if lead[-1:] in ("?", "&") else "\"'`"
    return at + len(_bare(text[at : word_end(text, at, stops)]))


def _quote_at(text: str, at: int) -> str:
    quotes = ('"""', "'''", '"', "'", '\\"', "b'", 'b"', "$'")
    return next((quote for quote in quotes if text.startswith(quote, at)), "")


def _bare(word: str) -> str:
    """An unquoted value without the punctuation of the command or the sentence around it."""
    word = word.partition("&&")[0].rstrip(",;|")
    for opener, closer in ("()", "{}", "[]"):
        word = word if opener in word else word.rstrip(closer + ",;")
    return word


def _is_secret(value: str, sensitivity: int) -> bool:
    if is_placeholder(value) or is_path(value) or (value.isdigit() and len(value) < 4):
        return False
    # The quote after the sign may close a string, as in `input("Password: ")`.
    if value[0] in " )," or (value[0] == "<" and is_words(value[1:])):
        return False
    if sensitivity == _POSSIBLE:
        pieces = value.replace("_", "-").replace(".", "-").replace(":", "-").split("-")
        is_uuid = [len(piece) for piece in pieces] == [8, 4, 4, 4, 12]
        return len(value) >= 16 and not is_uuid and any(looks_random(piece) for piece in pieces)
    user, _, password = value.partition(":")
    is_pair = user.isalnum() and password.isalnum() and len(password) > 5
    return sensitivity == _SURE or is_pair or looks_random(value)


def _is_literal(value: str, name: str, sign: str, following: str) -> bool:
    """Whether an unquoted value is the secret itself, not code or a sentence about it."""
    if sign == "=" and name.isupper():
        return not value.startswith(("os.", "process.env", "settings."))
    head = value.partition("(")[0].partition("[")[0].partition("<")[0]
    names = head.replace("::", ".").replace("?.", ".").lstrip("&@:{").rstrip("!.").split(".")
    if not all(part.isidentifier() for part in names):
        return not is_prose(value)
    if looks_random(names[-1]):
        return head == value or sign != " = "
    if head != value or len(names) > 1 or _sensitivity(names[0]) or is_prose(value):
        return False
    goes_on = following[:1] == " " and following[1:] not in ("", "#")
    if sign == " = ":
        return not (goes_on or "_" in value or "." in name or len(value) < 4)
    return sign != ":" or not (goes_on or value.endswith((".", "Str", "String")))


def _cookie(text: str, at: int) -> Span:
    end = word_end(text, at, "\"'`")
    while text[end - 1 : end + 1] == "; ":
        end = word_end(text, end + 1, "\"'`")
    values = [pair.partition("=")[2] for pair in text[at:end].split(";")]
    if len(values) == 1 and values[0]:
        at = end - len(values[0])
    return at, end, "a cookie" if any(not is_placeholder(value) for value in values) else ""


def _authorization(text: str, at: int) -> Span:
    at += 2 if text.startswith("\\ ", at) else 0
    end = word_end(text, at, "\"'`")
    scheme, escaped, _ = text[at:end].partition("\\ ")
    at += len(scheme + escaped) if escaped else 0
    known = scheme.lower() in _SCHEMES
    if (known or scheme.isupper()) and not escaped and text[end : end + 1] == " ":
        at, end = end + 1, word_end(text, end + 1, "\"'`")
    value = _bare(text[at:end])
    plain = is_placeholder(value) or is_prose(value) or value[:1] in "<+"
    is_secret = not plain and (known or looks_random(value))
    return at, end, "an authorization header" if is_secret else ""


def _kind(name: str) -> str:
    lowered = name.lower()
    for word, kind in (("token", "a token"), ("key", "a key"), ("pass", "a password")):
        if word in lowered:
            return kind
    return "a secret value"


def _separator(text: str, lead: str, name: str, after: int) -> tuple[str, int]:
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
