"""Whether one word of a sentence may be a password or a key, and not a name or a description."""

from deltadictum_capture.secrets.values import DIGITS, is_path, is_placeholder, is_prose

_SHORTEST_PASSWORD, _LONGEST_WORD = 6, 20
_SIGNS = "!@#%&*^$~"
# How a word ends that describes a password, as in "the password is hashed", and other such words.
_DESCRIBING_ENDS = (
    *("ed", "ing", "ly", "ble", "al", "ive", "ent", "ant", "ory", "less", "ary", "id", "ion"),
    *("ery", "ity", "ic", "ous", "ful", "ever", "where", "ado", "ada", "ido", "ida", "orio"),
    *("oria", "ario", "aria", "oire", "aire", "ique", "lich", "ig", "iert"),
)
_DESCRIBING = (
    " correct incorrect secure insecure random unique private public different written given"
    " hidden unknown shorter longer strong enough plaintext cleartext changes expires hashes stdin"
    " always either stolen broken chosen forgotten absent unsafe simple complex default prompts"
    " fields resets manager managers checks policy storage strength length change update bcrypt"
    " scrypt correcta incorrecta segura correta incorreta requis falsch korrekt geheim sicher "
)
# How the names of algorithms, standards and versions start, which have digits too.
_TERMS = (
    *("sha", "base", "argon", "pbkdf", "utf", "aes", "rsa", "ed25", "x25", "x509", "rfc", "iso"),
    *("oauth", "http", "tls", "ipv", "int", "uint", "float", "varchar", "python", "node", "java"),
    *("xterm", "blake", "hmac", "es20", "hs", "rs", "win", "log4", "auth0", "1password", "cve"),
)


def could_be_password(value: str) -> bool:
    """Whether a plain word, a number or a passphrase does not describe a password."""
    words = value.lower().replace(" ", "-").split("-")
    if len(value) < _SHORTEST_PASSWORD or not value.isascii() or _is_reference(value):
        return False
    if len(words) == 2 and "-" in value:  # As in "case-sensitive".
        return False
    describes = words[0].endswith(_DESCRIBING_ENDS) or any(map(is_prose, words))
    return "".join(words).isalnum() and not describes


def has_digit_or_sign(value: str) -> bool:
    """Whether `value` is a code, or mixes letters with digits or signs without being a term."""
    if value.isdigit():
        return len(value) >= 4
    if len(value) < _SHORTEST_PASSWORD or _is_reference(value) or " " in value:
        return False
    is_measure = value[0].isdigit() and value.lstrip(DIGITS + "-.") in ("bit", "byte", "ms", "s")
    is_code = "[" in value or (not set(value).isdisjoint("(=/") and set(value).isdisjoint(_SIGNS))
    is_code = is_code or ("-" in value and all(map(_is_word_of_a_name, value.split("-"))))
    is_mixed = any(char in DIGITS + _SIGNS for char in value) and any(map(str.isalpha, value))
    return is_mixed and not (is_measure or is_code)


def looks_like_password(value: str) -> bool:
    """Whether `value` would pass for one on its own: `hunter22`, `Passw0rd`, `Xk29!pq`."""
    if not has_digit_or_sign(value) or not value[0].isalpha() or set(value) & set("._/=(:"):
        return False
    has_sign = any(char in _SIGNS for char in value)
    ends_in_a_number = value[-2:].isdigit() and value.isalnum() and value[:4].isalpha()
    hides_a_letter = any(
        value[at] in "01345" and value[at - 1].isalpha() and value[at + 1].islower()
        for at in range(1, len(value) - 1)
    )
    return has_sign or (ends_in_a_number and value[1:].islower()) or hides_a_letter


def is_key(value: str, shortest: int) -> bool:
    """Whether digits and the two cases alternate in `value` as they do in no name or path."""
    parts = value[:200].translate(str.maketrans("-_+/", "    ")).rstrip("=").split()
    plain = "".join(parts)
    if len(value) < shortest or not (plain.isascii() and plain.isalnum()) or value[0] == "-":
        return False
    if value.count("/") > 3 or is_placeholder(value) or is_path(value):
        return False
    is_grouped = len(parts) > 2 and {len(part) for part in parts} in ({4}, {5})
    if is_grouped and plain == plain.upper() and not plain.isalpha():
        return True  # As licence keys and recovery codes are printed.
    if any(len(part) > _LONGEST_WORD and (part.islower() or part.isupper()) for part in parts):
        return True
    pairs = [(plain[at - 1], plain[at]) for at in range(1, len(plain))]
    digit_changes = sum([a.isdigit() != b.isdigit() for a, b in pairs])
    case_changes = sum([a.isupper() != b.isupper() for a, b in pairs])
    capitals = sum(map(str.isupper, plain))
    mixed = case_changes >= len(plain) * 0.3 and capitals >= len(plain) * 0.3 and len(plain) >= 16
    is_random = digit_changes >= max(min(5, shortest // 3 + 1), len(plain) // 6) or mixed
    return is_random and not _is_reference(value)


def _is_reference(value: str) -> bool:
    lowered = value.lower()
    words = lowered.split("_")
    is_name = len(words) > 1 and (value.isupper() or all(map(_is_word_of_a_name, words)))
    is_file = lowered.rpartition(".")[2].isalpha() and "." in value and "@" not in value
    is_term = any(
        lowered.startswith(term) and not lowered[len(term) : len(term) + 1].isalpha()
        for term in _TERMS
    )
    describes = f" {lowered} " in _DESCRIBING or is_prose(value)
    return is_name or is_file or is_term or describes or is_placeholder(value) or is_path(value)


def _is_word_of_a_name(word: str) -> bool:
    return word.isalpha() or len(word) < 3
