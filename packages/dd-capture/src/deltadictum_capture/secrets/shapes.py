"""Secrets known by their own shape: tokens, private keys, URL credentials."""

from deltadictum_capture.secrets.values import (
    ALPHANUMERIC,
    DIGITS,
    is_placeholder,
    looks_random,
    run_end,
    word_end,
)

Span = tuple[int, int, str]

_KEY = ALPHANUMERIC + "_-"
_BASE64 = ALPHANUMERIC + "+/="
# A key's lines may be indented, quoted, commented out or numbered.
_KEY_TEXT = _BASE64 + " \t\r\n\\\"',:.>#*|→"
_CAPITALS = ALPHANUMERIC[26:]

# The kind, its prefixes, and the alphabet and least length of what follows them.
_TOKENS = (
    ("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", _KEY, 16),
    ("a GitLab token", "glpat- gldt- glrt- glptt- glcbt- glsoat- gloas- GR1348941", _KEY + ".", 16),
    ("an AWS access key", "AKIA ASIA ABIA ACCA", _CAPITALS, 16),
    ("an API key", "sk-ant- sk-proj- sk-svcacct- sk-or- sk-", _KEY, 20),
    ("an API key", "gsk_ xai- pplx- r8_ nvapi- tvly- lsv2_ pcsk_ sk_ key-", _KEY, 28),
    ("a Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", _KEY, 10),
    ("a Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-", _KEY, 10),
    ("a Google credential", "AIza ya29. GOCSPX- 1//0", _KEY + ".", 20),
    ("a JSON web token", "eyJ", _KEY + ".=", 30),
    ("a package registry token", "npm_ pypi- rubygems_ dckr_pat_ oy2 AKCp", _KEY, 30),
    ("a Hugging Face token", "hf_ api_org_", ALPHANUMERIC, 28),
    ("a mail service key", "SG. xkeysib-", _KEY + ".", 30),
    ("a Shopify token", "shpat_ shpss_ shpca_ shppa_", _KEY, 24),
    ("a DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", _KEY, 24),
    ("a Vault token", "hvs. hvb. hvr.", _KEY, 20),
    ("an age key", "AGE-SECRET-KEY-1", _CAPITALS, 30),
    ("a Twilio key", "SK", DIGITS + "abcdef", 32),
    ("a Databricks token", "dapi", DIGITS + "abcdef", 32),
    (
        "a service token",
        "lin_api_ ntn_ secret_ sbp_ sb_secret_ sntrys_ sntryu_ glsa_ glc_ PMAK- NRAK- ATATT ATBB"
        " dp.pt. dp.st. pul- figd_ sq0atp- sq0csp- tskey- pscale_tkn_ pscale_pw_ nfp_ fo1_ sqp_"
        " squ_ ops_eyJ",
        _KEY + "=",
        26,
    ),
    (
        "a webhook's address",
        "hooks.slack.com/services/ discord.com/api/webhooks/ discordapp.com/api/webhooks/"
        " api.telegram.org/bot",
        _KEY + "/:",
        20,
    ),
)
_PREFIXES = " ".join([prefixes for _, prefixes, _, _ in _TOKENS]).split()
_SHORTEST_TOKEN = min([least for _, _, _, least in _TOKENS])


def shaped_secrets(text: str) -> list[Span]:
    found = _private_keys(text)
    # Most texts are single words of a command, and nearly all have no prefix.
    present = set(filter(text.__contains__, _PREFIXES if len(text) > _SHORTEST_TOKEN else ()))
    for kind, prefixes, alphabet, least in _TOKENS if present else ():
        for prefix in prefixes.split():
            if prefix in present:
                found += [(*span, kind) for span in _tokens(text, prefix, alphabet, least)]
    return found + _bot_tokens(text) + _url_credentials(text)


def _tokens(text: str, prefix: str, alphabet: str, least: int) -> list[tuple[int, int]]:
    found, end = [], 0
    while (start := text.find(prefix, end)) >= 0:
        end = body = start + len(prefix)
        if _starts_word(text, start):
            end = run_end(text, body, alphabet)
            token = text[body:end].rstrip(".")
            if len(token) >= least and _is_token(prefix, token):
                found.append((start, body + len(token)))
    return found


def _bot_tokens(text: str) -> list[Span]:
    """Telegram's have no prefix, but a number before `:AA`."""
    found: list[Span] = []
    end = 0
    while (colon := text.find(":AA", end)) >= 0:
        before, end = text[max(colon - 12, 0) : colon], run_end(text, colon + 1, _KEY)
        digits = len(before) - len(before.rstrip(DIGITS))
        if digits >= 8 and end - colon > 30:
            found.append((colon - digits, end, "a Telegram token"))
    return found


def _starts_word(text: str, start: int) -> bool:
    """True also after `\\n`, `%3D` or a colour code."""
    before = text[max(start - 5, 0) : start].rjust(5)
    coloured = before[-1] == "m" and before[-2] in DIGITS
    return not before[-1].isalnum() or before[-2] == "\\" or before[-3] == "%" or coloured


def _is_token(prefix: str, body: str) -> bool:
    """Names such as `npm_config_user_agent` and `sk-learn-1-compatibility` share the prefixes."""
    parts = body[:400].replace("_", "-").split("-")
    if not parts[-1].strip("xX") and "xxxx" in body.lower():
        return False
    if prefix[:2] in ("gh", "AK", "AS", "AI") and len(parts[0]) >= 16:
        return True
    return any(looks_random(part) or len(part) >= 20 or part[7:].isdigit() for part in parts)


def _private_keys(text: str) -> list[Span]:
    """From a header to its footer. A key cut off at either end is known by its lines."""
    found: list[Span] = []
    at = 0
    while (label := text.find("PRIVATE KEY", at)) >= 0:
        floor, at = at, run_end(text, label + 11, " BLOCK")
        opening = text.rfind("---", max(label - 32, floor), label)
        if opening < 0:
            continue
        at = run_end(text, at, "-")
        if "BEGIN" in text[opening:label]:
            start, end = at, run_end(text, at, _KEY_TEXT)
            while text[end : end + 1] == "-" != text[end + 1 : end + 2]:  # As in `Proc-Type:`.
                end = run_end(text, end + 1, _KEY_TEXT)
        else:
            before = text[floor:opening].rstrip("-")
            start, end = floor + len(before.rstrip(_BASE64 + "\r\n\\")), floor + len(before)
        lines = text[start:end].replace("\\n", " ").split()
        if any(looks_random(line) or line.startswith(("MII", "b3Bl")) for line in lines):
            found.append((start, end, "a private key"))
        at = max(at, end)
    return found


def _url_credentials(text: str) -> list[Span]:
    found: list[Span] = []
    pieces = text.split("://")
    start = len(pieces[0]) + 3
    for piece in pieces[1:]:
        if "@" in piece and (span := _credential(piece[: word_end(piece, 0, "\"'`")])):
            found.append((start + span[0], start + span[1], "a credential in a URL"))
        start += len(piece) + 3
    return found


def _credential(address: str) -> tuple[int, int] | None:
    """A password may hold a slash or an at sign that nobody escaped."""
    first = address.find("@")
    if first < 0:
        return None
    host = address[first:].partition("?")[0]
    if "." in (name := host.partition("/")[0]) or ":" in name:
        host = name
    end = first + host.rfind("@")
    user, colon, password = address[:end].partition(":")
    if "/" in user or "[" in user or ("/" in password and password.partition("/")[0].isdigit()):
        return None
    if len(user) >= 20 and looks_random(user) and not is_placeholder(user):
        return 0, end
    return (len(user) + 1, end) if colon and not is_placeholder(password) else None
