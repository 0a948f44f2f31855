"""Secrets that a sentence introduces, as in "log in with the password ...".

The more plainly a sentence points at a word, the less that word must look like a secret. In
`lowered`, a letter outside ASCII is `?`.
"""

from deltadictum_capture.secrets.shapes import Span
from deltadictum_capture.secrets.words import (
    could_be_password,
    has_digit_or_sign,
    is_key,
    looks_like_password,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_PASSWORDS = (
    *("password", "passwords", "password's", "passwd", "passphrase", "passcode", "passwort"),
    *("kennwort", "senha", "contrase?a", "de passe", "palavra-passe", "mdp", "wachtwoord", "has?o"),
)
# These are also everyday words, so their value must follow at once.
_SHORT_LABELS = ("pass", "pw", "pwd", "pin", "clave")
_KEYS = ("token", "key", "secret", "credential", "clave", "chave", "totp seed", "recovery code")
_LOGINS = ("log in", "login", "sign in", "authenticate", "unlocked", "credentials", "account is")
_UNSPACED_LABELS = "密码|密碼|口令|令牌|密钥|密鑰|パスワード|トークン|キー|비밀번호|[Пп]ароль"
_IS = " is are was remains es ist lautet est é è "
_LINKS = f"{_IS} to be = - -> type enter "
_ADVERBS = " just still now simply currently "
_BEFORE_A_VALUE = " with use using and con com mit avec la "
_AFTER_A_VALUE = " for and to on at "
_BEFORE_A_NAME = " in on at for of from by need needs under since "
_SECRET_KEYS = " api license licence access secret encryption signing master "
_FURTHEST = 12
_AROUND = "\"'`“”«»()[].,;:*"

Word = tuple[int, str]


def sentence_secrets(text: str, lowered: str) -> list[Span]:
    found = []
    for labels, find, kind in (
        (_PASSWORDS, _password, "a password"),
        (_SHORT_LABELS, _short_password, "a password"),
        (_LOGINS, _login, "a password"),
        (_KEYS, _key, "a key or token"),
    ):
        for start, end in _places(lowered, labels):
            if word := find(text[start:end].lower(), _before(text, start), _after(text, end)):
                found.append(_span(word, kind))
    return found


def unspaced_secrets(text: str) -> list[Span]:
    """The same in other scripts, where the first word in Latin letters is likely the value."""
    if not any(map(text.__contains__, _UNSPACED_LABELS.replace("[Пп]", "").split("|"))):
        return []
    import re

    pattern = rf"(?:{_UNSPACED_LABELS})((?:[^!-~。，、\n]|[:=]){{1,12}})([!-~]{{4,200}})(.?)"
    found = []
    for match in re.finditer(pattern, text):
        gap, value, after = match[1], match[2].strip(_AROUND), match[3]
        is_stated = not gap.strip(" 是为為はが:：=「") and after in "。，」"
        if has_digit_or_sign(value) or (is_stated and could_be_password(value)):
            found.append(_span((match.start(2), match[2]), "a password or token"))
    return found


def _places(lowered: str, labels: tuple[str, ...]) -> "Iterator[tuple[int, int]]":
    """Where a label stands as a word, and not in a path, an option or a name."""
    for label in filter(lowered.__contains__, labels):
        at = 0
        while (at := lowered.find(label, at)) >= 0:
            start, at = at, at + len(label)
            before = lowered[start - 1 : start] or " "
            is_joined = before.isalnum() or (before in "-_./" and labels is not _KEYS)
            # German joins its nouns.
            if (not is_joined or label.endswith("wort")) and lowered[at : at + 1] in " :,.\n":
                yield start, at


def _after(text: str, at: int) -> list[Word]:
    """The next words of the sentence, each with its place. A quoted phrase is one word."""
    words: list[Word] = []
    line, end = text[at : at + 400].partition("\n")[0], 0
    while len(words) < _FURTHEST and (rest := line[end:].lstrip()):
        word = rest.split(None, 1)[0]
        if word[0] in "'\"" and len(word) < (closed := rest.find(word[0], 1, 60)):
            word = rest[: closed + 1]
        start = len(line) - len(rest)
        end = start + len(word)
        words.append((at + start, word))
        if word[-1] in ".;" or word in ("&&", "|", "||"):
            break
    return words


def _before(text: str, at: int) -> list[Word]:
    """The sentence's last few words before `at`, the nearest first."""
    words: list[Word] = []
    for word in text[max(at - 100, 0) : at].rpartition("\n")[2].split()[:-8:-1]:
        if word[-1] in ".;|&":
            break
        at = text.rfind(word, 0, at)
        words.append((at, word))
    return words


def _span(word: Word, kind: str) -> Span:
    at, text = word
    start = at + len(text) - len(text.lstrip(_AROUND))
    return start, start + len(text.strip(_AROUND)), kind


def _pointed_at(after: list[Word]) -> "Iterator[tuple[str, Word, str]]":
    """The label's next word, and each that follows a link such as "is": link, word, next word."""
    link, is_first = "", True
    for place, word in enumerate(after):
        lowered = word[1].lower()
        if f" {lowered} " in _ADVERBS or lowered == ",":
            continue
        if link or is_first:
            yield link, word, after[place + 1][1] if place + 1 < len(after) else ""
        link = lowered if f" {lowered} " in _LINKS else ":" if lowered[-1] == ":" else ""
        is_first = False


def _password(_: str, before: list[Word], after: list[Word]) -> Word | None:
    is_offered = _is_offered(before)
    for link, word, following in _pointed_at(after):
        value = word[1].strip(_AROUND)
        ends = not following or word[1][-1] == "," or f" {following} " in _AFTER_A_VALUE
        # After a colon, a word with a capital is a type.
        is_linked = f" {link} " in _IS or (link == ":" and value.islower())
        is_stated = ends and (is_linked if link else is_offered)
        is_quoted = word[1][0] in "\"'`“«"
        if has_digit_or_sign(value) or ((is_stated or is_quoted) and could_be_password(value)):
            return word
        if f" {link} " in _IS and (phrase := _phrase(after[after.index(word) :])):
            return phrase
    for place, word in enumerate(before[1:4]):  # As in: use "X" as the password.
        is_quoted = word[1][0] in "\"'" and before[place][1] in ("as", "is")
        if is_quoted and could_be_password(word[1].strip(_AROUND)):
            return word
    return _shaped([*before[::-1], *after])


def _is_offered(before: list[Word]) -> bool:
    """Whether a value may follow the label at once, as after "log in with the"."""
    words = [word.lower() for _, word in before if word != "the"]
    return any(f" {word} " in _BEFORE_A_VALUE or word[-1] == "," for word in words[:1])


def _phrase(words: list[Word]) -> Word | None:
    """Four or five long, plain words that end the sentence, as a passphrase has."""
    text = " ".join([word for _, word in words])
    is_phrase = len(words) in (4, 5) and all(len(word) > 4 for _, word in words)
    is_phrase = is_phrase and could_be_password(text.strip(_AROUND).replace(" ", "-"))
    return (words[0][0], text) if is_phrase else None


def _short_password(label: str, before: list[Word], after: list[Word]) -> Word | None:
    for link, word, _ in _pointed_at(after[:2]):
        value = word[1].strip(_AROUND)
        if f" {link} " in _IS and has_digit_or_sign(value) and (label == "pin") == value.isdigit():
            return word
        if _is_offered(before) and looks_like_password(value):
            return word
    return None


def _login(_: str, before: list[Word], after: list[Word]) -> Word | None:
    """As in "log in as admin with X", or "the credentials are admin/X"."""
    for place, (at, word) in enumerate(after[1:]):
        link = after[place][1]
        if f" {link} " in " with using / as is are " or link[-1] == ",":
            user = word[: max(word.rfind("/"), word.rfind(":")) + 1]
            is_password = bool(user) or link not in ("as", "is", "are")
            if is_password and "//" not in user and _shaped([(at, word[len(user) :])]):
                return at + len(user), word[len(user) :]
    return None


def _shaped(words: list[Word]) -> Word | None:
    """The first word that looks like a password, unless it is a place, as in "on postgres15"."""
    link = ""
    for word in words:
        if looks_like_password(word[1].strip(_AROUND)) and f" {link} " not in _BEFORE_A_NAME:
            return word
        link = word[1]
    return None


def _key(label: str, before: list[Word], after: list[Word]) -> Word | None:
    kind = before[0][1].lower() if before else ""
    is_any_key = label == "key" and f" {kind} " not in _SECRET_KEYS
    for link, word, following in () if is_any_key else _pointed_at(after[:6]):
        value = word[1].strip(_AROUND)
        is_stated = label == "secret" and f" {link} " in _IS and not following
        if is_key(value, shortest=10) or (is_stated and could_be_password(value)):
            return word
        if link and len(value) >= 8 and has_digit_or_sign(value) and not value.isdigit():
            return word
    for word in after[:7]:
        value = word[1].strip(_AROUND)
        is_uuid = [len(part) for part in value.split("-")] == [8, 4, 4, 4, 12]
        if is_key(value, shortest=20) and not (is_uuid and is_any_key):
            return word
    return None
