"""Secrets known by the name before them: assignments, flags, headers, queries. On the fast path."""

from deltadictum_capture.secrets.shapes import Span
from deltadictum_capture.secrets.values import (
    ALPHANUMERIC,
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
_HINTS = "pass pw secret token key auth cred cookie sig salt sess _pat contrase clave"
_PASSWORDS = ("password", "passwd", "passphrase", "passcode", "contrase?a", "contrasena")
_STRONG = (*_PASSWORDS, "secret", "token", "apikey", "sshpass", "dbpass")
_SHORT = ("pass", "pwd", "pw", "pat", "auth", "credential", "credentials", "creds", "clave")
_WEAK = ("key", "keys", "sig", "signature", "salt", "session", "sessionid", "secrets", "tokens")
_SECRET_KEYS = (
    " api access secret private signing encryption master license app auth account client"
    " subscription service session shared deploy admin "
)
_PLAIN_KEYS = " primary foreign cache sort partition public publishable idempotency object row "
_ABOUT = (
    " file path dir url uri endpoint name id type length ttl header field env var stdin policy"
    " algorithm expiry at version arn ref count limit "
)
_SCHEMES = ("bearer", "basic", "token", "bot", "apikey", "api-key", "negotiate", "ntlm", "key")
_SURE, _LIKELY, _POSSIBLE = 3, 2, 1


def named_secrets(text: str, lowered: str) -> list[Span]:
    found: list[Span] = []
    done = 0
    for at in sorted(at for hint in _HINTS.split() for at in _places(lowered, hint)):
        if at < done:
            continue
        start = at - len(before := lowered[max(at - 64, 0) : at]) + len(before.rstrip(_NAME))
        done = run_end(lowered, at + 9 * lowered.startswith("contrase?", at), _NAME)
        name = text[start:done].replace("ñ", "n").replace("Ñ", "N")
        if lowered[start - 1 : start + 1] == "\\n":
            name = name[1:]
        if len(name) < 128 and (value := _value_of(text, name, done)):
            begin, end, kind = value
            if kind:
                found.append(value)
            # A value is skipped once it is long, so that no text is read many times over.
            done = end if kind or end - begin > 512 else done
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
    if name.startswith(("--no-", "--ask-")) or name in ("PWD", "PASS:"):
        return 0
    if last.endswith(_STRONG) or last in ("authorization", "cookie"):
        return _SURE
    if last.endswith("key") and (qualifier := last[:-3] or "".join(others[-1:])):
        if f" {qualifier} " in _SECRET_KEYS:
            return _SURE
        return 0 if f" {qualifier} " in _PLAIN_KEYS or last != "key" else _POSSIBLE
    if last in _SHORT:
        return _SURE if name.isupper() and others and last != "auth" else _LIKELY
    if f" {last} " in _ABOUT:
        return 0
    if any(part.endswith(_STRONG) for part in others):
        return _LIKELY
    return _POSSIBLE if last in _WEAK else 0


def _value_of(text: str, name: str, after: int) -> Span | None:
    """The value that follows a name. Its kind is empty if it is no secret."""
    sign, at = _separator(text, name, after)
    if not sign or not (sensitivity := _sensitivity(name)):
        return None
    if name.lower().endswith(("authorization", "cookie")):
        return _header(text, at, name.lower().endswith("cookie"))
    if text[at : at + 3] in ("|\n ", "|-\n", ">\n ", ">-\n"):
        at = run_end(text, at + 2, " \n")
    quote = _quote_at(text, at)
    at += len(quote)
    if quote.strip("b$"):
        end = quote_end(text, at, quote.strip("b$"))
    else:
        in_query = text[max(after - len(name) - 1, 0)] in "?&"
        end = word_end(text, at, "<" if sign == ">" else "\"'`&" if in_query else "\"'`")
        end = at + len(_bare(text[at:end]))
    value = text[at:end][:4096]
    secret = _is_secret(value, sensitivity) and (
        bool(quote) or _is_literal(value, name, sign, text[end : end + 2])
    )
    return at, end, _kind(name) if secret else ""


def _separator(text: str, name: str, after: int) -> tuple[str, int]:
    """What joins the name to a value, and where the value starts. Spaces around `=` show."""
    ahead = text[after : after + 80]
    rest = ahead.lstrip("\\\"']")
    closed, rest = rest != ahead, rest.lstrip(" \t")
    for annotation in (": str =", ": string =", ": String =", ": &str ="):
        rest = rest[len(annotation) - 1 :] if rest.startswith(annotation) else rest
    if rest.startswith(("==", "::", "://")):
        return "", after
    for sign in (":=", "=>", "?=", "=", ":"):
        if rest.startswith(sign):
            tight = sign == "=" and ahead[0] == "="
            value = rest[1:] if tight else rest[len(sign) :].lstrip(" \t")
            return sign if tight or sign == ":" else " = ", after + len(ahead) - len(value)
    lead = text[max(after - len(name) - 16, 0) : after - len(name)]
    if ahead[:1] == ">" and lead[-1:] == "<":
        return ">", after + 1
    if closed and name[0] == "-" and rest[:1] == ",":
        return " ", after + len(ahead) - len(rest[1:].lstrip())
    if rest.startswith("\\\n"):
        rest = rest[2:].lstrip()
    if not closed and rest != ahead and rest[:1] != "-":
        takes_value = name[0] == "-" or lead.endswith(("ENV ", "setenv ", "setx ", "set -x "))
        if takes_value or (lead.endswith(("set ", ":")) and not name.isalpha()):
            return " ", after + len(ahead) - len(rest)
    for label in ("value:", '"value":'):  # A Kubernetes or ECS variable.
        if (rest := rest.lstrip(", \r\n")).startswith(label):
            return ":", after + len(ahead) - len(rest[len(label) :].lstrip(" "))
    return "", after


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
    if value[0] == "<" and is_words(value[1:]):
        return False
    if sensitivity == _POSSIBLE:
        pieces = value.replace("_", "-").replace(".", "-").replace(":", "-").split("-")
        return len(value) >= 16 and any(looks_random(piece) for piece in pieces)
    return sensitivity == _SURE or looks_random(value)


def _is_literal(value: str, name: str, sign: str, following: str) -> bool:
    """Whether an unquoted value is the secret itself, not code or a sentence about it."""
    if sign == "=" and name.isupper():
        return not value.startswith(("os.", "process.env", "settings."))
    head = value.partition("(")[0].partition("[")[0].partition("<")[0]
    names = head.replace("::", ".").replace("?.", ".").lstrip("&@:").rstrip("!.").split(".")
    if all(part.isidentifier() for part in names) and not looks_random(names[-1]):
        if head != value or len(names) > 1 or _sensitivity(names[0]):
            return False
        if sign == " = " and ("_" in value or following[:1] == " "):
            return False
        if sign == ":" and (following[:1] == " " and following[1:] not in "#"):
            return False
        if sign == ":" and (value[-1] == "." or value.endswith(("Str", "String"))):
            return False
    elif sign == ":" and not is_words(value) and following[:1] == " " and len(value) < 6:
        return False
    return not is_prose(value)


def _header(text: str, at: int, cookie: bool) -> Span:
    at += len(_quote_at(text, at))
    end = word_end(text, at, "\"'`")
    scheme = text[at:end].lower()
    if cookie or scheme in ("digest", "oauth", "aws4-hmac-sha256"):
        while text[end : end + 1] == " " and (
            text[end - 1] in ";," or text[at:end].lower() == scheme != "" and not cookie
        ):
            end = word_end(text, end + 1, "'`" if not cookie else "\"'`")
        secret = any(not is_placeholder(pair.partition("=")[2]) for pair in text[at:end].split(";"))
        return at, end, ("a cookie" if cookie else "an authorization header") * secret
    if (scheme in _SCHEMES or text[at:end].isupper()) and text[end : end + 1] == " ":
        at, end = end + 1, word_end(text, end + 1, "\"'`")
    value = _bare(text[at:end])
    plain = is_placeholder(value) or is_prose(value) or value[:1] in "<+"
    secret = not plain and (scheme in _SCHEMES or looks_random(value))
    return at, end, "an authorization header" * secret


def _kind(name: str) -> str:
    lowered = name.lower()
    for word, kind in (("token", "a token"), ("key", "a key"), ("pass", "a password")):
        if word in lowered:
            return kind
    return "a secret value"
