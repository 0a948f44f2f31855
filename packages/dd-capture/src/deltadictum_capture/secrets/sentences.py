"""Secrets that a sentence introduces, as in "log in with the password ..."."""

from deltadictum_capture.secrets.shapes import Span
from deltadictum_capture.secrets.values import is_path, is_placeholder, is_prose

_PASSWORD_WORDS = (
    *("password", "passwords", "password's", "passphrase", "passcode", "pwd"),
    *("passwort", "kennwort", "senha", "contrase?a", "passe"),
)
_KEY_WORDS = ("token", "key", "secret", "credential", "clave", "chave")
_UNSPACED_LABELS = "密码|密碼|口令|令牌|密钥|密鑰|パスワード|トークン|キー"
_LINKS = " is are es ist lautet est é was to be = - "
# Words that stand between the label and its value, as in "the password for the staging user is".
_FURTHEST = 7
_SHORTEST_PASSWORD, _SHORTEST_KEY, _LONGEST_WORD = 6, 20, 28
# How a word ends that describes a password, as in "the password is hashed", and such words.
_DESCRIBING_ENDS = ("ed", "ing", "ly", "ble", "al", "ive", "ent", "ant", "ory", "less", "ary", "id")
_DESCRIBING = (
    " correct incorrect secure insecure random unique private public different written given"
    " hidden unknown shorter longer strong enough elsewhere plaintext cleartext changes expires"
    " bcrypt scrypt argon2 argon2id pbkdf2 sha256 sha512 sha-256 base64 base32 hashes stdin "
)
_AROUND = "\"'`“”«»()[].,;:"


def sentence_secrets(text: str, lowered: str) -> list[Span]:
    found: list[Span] = []
    for labels, find in ((_PASSWORD_WORDS, _password), (_KEY_WORDS, _key)):
        for label in filter(lowered.__contains__, labels):
            at = 0
            while (at := lowered.find(label, at)) >= 0:
                start, at = at, at + len(label)
                is_word = (
                    not lowered[start - 1 : start].isalnum() and lowered[at : at + 1] in " :,.\n"
                )
                if label == "passe":
                    is_word = is_word and lowered[max(start - 7, 0) : start] == "mot de "
                if is_word and (span := find(text, start, at)):
                    found.append(span)
    return found


def unspaced_secrets(text: str) -> list[Span]:
    """The same in Chinese and Japanese, where no space parts a label from its value."""
    if not any(map(text.__contains__, _UNSPACED_LABELS.split("|"))):
        return []
    import re

    pattern = rf"(?:{_UNSPACED_LABELS})[\s是为為はが:：=「]{{1,4}}([!-~]{{6,200}})"
    return [
        _span(found.start(1), found[1], "a password or token")
        for found in re.finditer(pattern, text)
        if _is_password(found[1], stated=False)
    ]


def _words_after(text: str, at: int) -> list[tuple[int, str]]:
    """The next words of the sentence, each with its place."""
    words: list[tuple[int, str]] = []
    if text[at : at + 1] == ".":
        return words
    for word in text[at : at + 400].partition("\n")[0].split()[:_FURTHEST]:
        at = text.find(word, at)
        words.append((at, word))
        at += len(word)
        if word[-1] in ".;" or word in ("&&", "|", "||"):
            break
    return words


def _span(at: int, word: str, kind: str) -> Span:
    start = at + len(word) - len(word.lstrip(_AROUND))
    return start, start + len(word.strip(_AROUND)), kind


def _password(text: str, start: int, end: int) -> Span | None:
    if text[start - 1 : start] in ("-", "_", "."):
        return None  # Part of an option or a name.
    before = ""
    for place, (at, word) in enumerate(_words_after(text, end)):
        linked = f" {before} " in _LINKS or before.endswith(":")
        ends = word[-1] in ".,;" or text[at + len(word) : at + len(word) + 1] in "\n"
        is_code = linked and word.strip(_AROUND).isdigit() and len(word) > _SHORTEST_PASSWORD
        is_stated = before == "is" and ends
        if is_code or ((place == 0 or linked) and _is_password(word, stated=is_stated)):
            return _span(at, word, "a password")
        before = word.lower()
        if word[-1] == "," and place:
            break
    # As in "use X as the password" and "X is the password".
    lead = text[max(start - 80, 0) : start].rpartition("\n")[2]
    for link in (" as the ", " is the ", " as ", " for the "):
        word = lead.removesuffix(link).rpartition(" ")[2] if lead.endswith(link) else ""
        if word and _is_password(word, stated=False):
            return _span(start - len(link) - len(word), word, "a password")
    return None


def _is_password(word: str, *, stated: bool) -> bool:
    """A plain word counts only in quotes, or if it is `stated` to be the password."""
    value = word.strip(_AROUND)
    if len(value) < _SHORTEST_PASSWORD or _is_reference(value):
        return False
    if value.isalpha():
        is_quoted = word[0] in "\"'`“«"
        return (stated or is_quoted) and not value.lower().endswith(_DESCRIBING_ENDS)
    has_sign = any(char.isdigit() or char in "!@#%&*^" for char in value)
    return has_sign and any(map(str.isalpha, value)) and not set(value) & set("(=/")


def _is_reference(value: str) -> bool:
    is_name = "_" in value and (value.isupper() or not any(map(str.isdigit, value)))
    describes = f" {value.lower()} " in _DESCRIBING or is_prose(value)
    return is_name or describes or is_placeholder(value) or is_path(value)


def _key(text: str, start: int, end: int) -> Span | None:
    is_any_key = text[start:end].lower() == "key" and "api" not in text[start - 4 : start].lower()
    for at, word in _words_after(text, end):
        value = word.strip(_AROUND)
        is_uuid = [len(part) for part in value.split("-")] == [8, 4, 4, 4, 12]
        if value.startswith("--") or "=" in value.rstrip("=") or (is_uuid and is_any_key):
            continue
        if len(value) >= _SHORTEST_KEY and _is_random(value) and not _is_reference(value):
            return _span(at, word, "a key or token")
    return None


def _is_random(value: str) -> bool:
    """Whether digits and the two cases alternate in `value` as they do in no name or path."""
    plain = value[:200].translate(str.maketrans("", "", "-_+/="))
    if not (plain.isascii() and plain.isalnum()) or value.count("/") > 3:
        return False
    if len(value) >= _LONGEST_WORD and plain == value and (value.islower() or value.isupper()):
        return True
    pairs = [(plain[at - 1], plain[at]) for at in range(1, len(plain))]
    digit_changes = sum([a.isdigit() != b.isdigit() for a, b in pairs])
    case_changes = sum([a.isupper() != b.isupper() for a, b in pairs])
    capitals = sum(map(str.isupper, plain))
    mixed = case_changes >= len(plain) * 0.3 and capitals >= len(plain) * 0.3
    return digit_changes >= max(5, len(plain) // 6) or mixed
