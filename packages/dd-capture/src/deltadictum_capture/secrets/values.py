"""Telling a secret value from a reference to one, a placeholder or prose."""

DIGITS = "0123456789"
ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" + DIGITS
# Every name that marks a secret has one of these in it, and so has every label in a sentence.
NAME_HINTS = "pass pw secret token key auth cred cookie sig salt sess _pat contrase clave"
LABEL_HINTS = (
    *NAME_HINTS.split(),
    *("senha", "chave", "kennwort", "mdp ", "wachtwoord", "has?o", "pin is", "totp", "recovery"),
    *("log in", "login ", "login:", "sign in", "unlocked", "account is"),
)

_PLACEHOLDERS = (
    " true false null none nil undefined yes no on off required optional string str bytes int"
    " bool boolean number any text value password passwd pass pwd pw secret token key apikey"
    " redacted hidden masked placeholder example dummy todo tbd unset empty include"
    " omit same-origin"
    " inherit read write bearer basic env stdin prompt "
)
_PROSE = (
    " a an the and or to is are was in of for from with without by as at if it its not must should"
    " can will when that this which then instead flag flags option options argument parameter"
    " header so but only use see tokens expired invalid missing y o de el la en para con "
)
_PLACEHOLDER_STARTS = ("your_", "your-", "insert_", "replace_")
_REFERENCE_STARTS = ("${", "$(", "{{", "%(", "#{", "[redacted", "op://", "arn:", "...", "…")


def run_end(text: str, start: int, alphabet: str) -> int:
    """Where the run of `alphabet` that begins at `start` ends."""
    while True:
        piece = text[start : start + 256]
        size = len(piece) - len(piece.lstrip(alphabet))
        start += size
        if size < 256:
            return start


def word_end(text: str, start: int, stops: str) -> int:
    """The place of the first white space or character of `stops`, outside an escape."""
    at, size = start, len(text)
    while at < size and text[at] not in stops and not text[at].isspace():
        if text[at] == "\\" and text[at + 1 : at + 2] in ('"', "'", "\n"):
            break
        at += 2 if text[at] == "\\" else 1
    return min(at, size)


def quote_end(text: str, start: int, quote: str) -> int:
    """Where the text that `quote` opened ends: at its partner, or at the end if it was cut off."""
    end = text.find(quote, start)
    while end > 0 and quote == '"' and text[end - 1] == "\\" and text[end - 2] != "\\":
        end = text.find(quote, end + 1)
    return len(text) if end < 0 else end


def is_placeholder(value: str) -> bool:
    """Whether `value` only stands for a secret: `$TOKEN`, `<key>`, `****`, `YOUR_KEY`."""
    lowered = value.lower().strip().rstrip(".,:")
    if value.endswith(("...", "…", "***")) and not looks_random(value):
        return True
    if not lowered.strip("x*.-_•#?=") or f" {lowered} " in _PLACEHOLDERS:
        return True
    if value.startswith("${") and ":-" in value:  # The default is a value like any other.
        return is_placeholder(value.partition(":-")[2].removesuffix("}"))
    if lowered.startswith(_REFERENCE_STARTS) or lowered in ("%s", "%v"):
        return True
    if value[0] + value[-1] in ("<>", "{}", "[]", "%%", "()"):
        return '"' not in value
    if value[0] == "$":
        name = value[1:].rstrip(".,").removeprefix("env:")
        return len(name) == 1 or (name.isidentifier() and (name.isupper() or is_words(name)))
    return is_words(value) and (lowered.startswith(_PLACEHOLDER_STARTS) or _is_constant(value))


def is_prose(value: str) -> bool:
    return f" {value.lower().rstrip('.,:')} " in _PROSE


def is_words(value: str) -> bool:
    """Whether `value` holds only letters and what joins them in a name."""
    return not value.strip(ALPHANUMERIC[:52] + "_-.")


def is_path(value: str) -> bool:
    if value.startswith(("./", "../", "~/")):
        return True
    return value[:1] == "/" and value.islower() and "/" in value[1:] and "+" not in value


def looks_random(value: str) -> bool:
    """Whether `value` mixes letters with digits, or the two cases, as no word does."""
    sample = value[:200]
    if len(sample) < 8 or " " in sample:
        return False
    if any(char.isdigit() for char in sample):
        return any(char.isalpha() for char in sample)
    capitals = sum(char.isupper() for char in sample)
    return len(sample) >= 16 and len(sample) / 4 < capitals and not sample.isupper()


def _is_constant(value: str) -> bool:
    return value.isupper() and value.endswith(("_TOKEN", "_KEY", "_PASSWORD", "_SECRET", "_HERE"))
