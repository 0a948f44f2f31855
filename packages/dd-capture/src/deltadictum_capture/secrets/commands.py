"""Secrets known by their place in a command or a statement.

`re` is imported only when all the literal signs of a pattern are there. Every gap in a pattern
is bounded, so that the time stays linear.
"""

from deltadictum_capture.secrets.shapes import Span
from deltadictum_capture.secrets.values import is_path, is_placeholder, is_prose, looks_random

_VALUE = r"""(?P<secret>"(?:[^"\\]|\\.)*+"?|'[^']*+'?|[^\s"'`-][^\s"'`]*+)"""
_GAP = r"""\b(?:[^\n|;&"']|(?<=\\)\n|"[^"\n]{0,300}+"|'[^'\n]{0,300}+'){0,300}?\s"""
_READERS = (
    r"(?:--password-stdin|--with-token|--stdin|sudo -S|chpasswd"
    r"|secrets? (?:set|create|put|versions))"
)
_PAIR = (
    r"""(?P<quote>["'])?(?:[^\s:"']{0,200}:(?=[^\s"'])|(?=[^\s:]{16,200}:))"""
    r"""(?P<secret>(?(quote)[^"'\n]++|[^\s"'`]++))"""
)
_RANDOM = r"(?P<random>[\w.~+/=!@#%^&*-]{8,}+)"

_READER_WORDS = (
    "-stdin|-with-token|sudo -s|chpasswd|secret set|secret create|secret put|secrets create"
    "|secrets versions"
)

# Every value that these commands are given is a secret, whatever its name.
_STORES = ("secrets set ", "vault kv put ", "vault kv patch ", "vault write secret")

# A pattern is tried only if one of its first literals is followed by one of its second.
_PLACES = (
    ("mysql|mariadb", " -p", rf"\b(?:mysql|mariadb)[\w-]{{0,12}}{_GAP}-p{_VALUE}"),
    ("7z |7za ", " -p", rf"\b7za?{_GAP}-p{_VALUE}"),
    (" login ", " -p", rf" login{_GAP}-p[ =]?{_VALUE}"),
    ("vault login ", " ", rf"\bvault login {_RANDOM}"),
    (
        "mongo",
        " -p",
        rf"(?<![\w-])mongo(?:sh|dump|restore|export|import)?{_GAP}-p ?(?!\d+:){_VALUE}",
    ),
    ("sshpass ", " -p", rf"\bsshpass +-p ?{_VALUE}"),
    ("redis-cli ", " -a| auth ", rf"\bredis-cli{_GAP}(?:-a|AUTH|auth) {_VALUE}"),
    ("sqlcmd |zip ", " -p", rf"\b(?:sqlcmd|zip|unzip){_GAP}-P ?{_VALUE}"),
    ("ldap", " -w", rf"\bldap\w{{1,10}}{_GAP}-w ?{_VALUE}"),
    ("twine ", " -p", rf"\btwine{_GAP}-p ?{_VALUE}"),
    ("openssl ", " -k ", rf"\bopenssl{_GAP}-k {_VALUE}"),
    ("openssl ", "pass:", rf"\bpass:{_VALUE}"),
    ("htpasswd ", " -", rf"\bhtpasswd -\w{{0,4}}b\w{{0,4}} (?:\S{{1,200}} ){{1,2}}{_VALUE}"),
    ("smbclient ", "%", rf"\bsmbclient{_GAP}-U ?[^\s%]{{1,64}}%{_VALUE}"),
    (
        "curl ",
        "u | -u|-user",
        rf"\bcurl{_GAP}(?:-[a-zA-Z]{{0,5}}[uU] ?|--(?:proxy-)?user[ =]){_PAIR}",
    ),
    ("http |https ", " -a ", rf"\bhttps?{_GAP}-a {_PAIR}"),
    ("curl ", " -b ", rf"\bcurl{_GAP}-b (?=[^\s=]{{1,64}}=){_VALUE}"),
    ("@tcp(", "@tcp(", r"\w:(?P<secret>[^\s:]{1,200})@tcp\("),
    (
        "echo |printf ",
        _READER_WORDS,
        rf"""\b(?:echo|printf) (?:-[ne]+ )?(?:["']?%s(?:\\n)?["']? )?{_VALUE}"""
        rf"\s{{0,9}}\\?\s{{0,9}}\|[^|;&]{{0,300}}?{_READERS}",
    ),
    (_READER_WORDS, "<<", rf"{_READERS}[^\n<]{{0,200}}<<(?:< ?|[^<\n]{{1,40}}\n){_VALUE}"),
    (
        "secret|put-parameter",
        " -b| --body| --value| --payload| --data",
        rf"(?:secret\w* (?:set|create|put|add|update|write)|put-parameter|-secret){_GAP}"
        rf"(?:-b|--body|--value|--payload|--data)(?!-)[ =]?{_VALUE}",
    ),
    ("secret", "--from-literal", rf"""--from-literal[ =]["']?[\w.-]{{1,200}}={_VALUE}"""),
    ("pulumi ", "--secret", rf"\bpulumi config set (?:--secret )?[\w:.-]{{1,200}} {_VALUE}"),
    ("chamber write ", " ", rf"\bchamber write (?:\S{{1,200}} ){{2}}{_VALUE}"),
    ("--secret-string", "--secret-string", rf"--secret-string[ =](?!file:){_VALUE}"),
    ("secrets set ", " ", rf"\bsecrets set [A-Z][A-Z\d_]{{0,99}} {_VALUE}"),
    (
        "log in |login |sign in |credentials",
        "/|:",
        r"(?i:\b(?:log ?in|sign in|credentials)(?: (?:with|as|is|are|using)|:)) "
        rf"`?[\w.@-]{{1,64}}(?: / |:){_RANDOM}",
    ),
    ("identified ", " by '", rf"(?i:identified (?:with \w{{1,40}} )?by) (?='){_VALUE}"),
    (
        "password '",
        "'",
        rf"(?:(?:with|encrypted|login|(?:user|role) \w{{1,64}}) password|PASSWORD) (?='){_VALUE}",
    ),
    ("mysqladmin ", " password ", rf"\bmysqladmin{_GAP}password {_VALUE}"),
    ("sqlplus ", "/", r"\bsqlplus (?:-\w+ ){0,3}\w{1,64}/(?P<secret>[^\s@]{1,200})"),
    ("ssh-keygen ", " -n| -p", rf"\bssh-keygen{_GAP}-[NP] ?{_VALUE}"),
    ("lftp ", " -u", rf"\blftp{_GAP}-u ?[^\s,]{{1,64}},{_VALUE}"),
    ("rabbitmqctl ", "_", rf"\b(?:add_user|change_password) \S{{1,64}} {_VALUE}"),
    ("-password ", " -w", rf"\badd-\w{{1,10}}-password{_GAP}-w {_VALUE}"),
    ("user-secrets ", " set ", rf"\buser-secrets set \S{{1,200}} {_VALUE}"),
    ("bearer ", " ", rf"\b[Bb]earer {_RANDOM}"),
    ("machine ", "password ", rf"\bmachine \S{{1,200}}\s+login \S{{1,200}}\s+password {_VALUE}"),
)
_FIRST_LITERALS = "|".join([programs for programs, _, _ in _PLACES]).split("|")


def command_secrets(text: str, lowered: str) -> list[Span]:
    found: list[Span] = []
    has_any = any(map(lowered.__contains__, _FIRST_LITERALS))  # Most texts have none.
    for programs, signs, pattern in _PLACES if has_any else ():
        starts = [at for word in programs.split("|") if (at := lowered.find(word)) >= 0]
        if starts and any(lowered.find(sign, min(starts)) >= 0 for sign in signs.split("|")):
            found += _matches(text, pattern)
    for store in _STORES:
        if (at := lowered.find(store)) >= 0:
            found += _stored_values(text, at + len(store))
    return found


def _matches(text: str, pattern: str) -> list[Span]:
    import re

    found: list[Span] = []
    group = "random" if _RANDOM in pattern else "secret"
    for match in re.finditer(pattern, text):
        (start, end), value = match.span(group), match[group]
        if value[0] in "\"'":
            start, end = start + 1, end - (len(value) > 1 and value[-1] == value[0])
        value = text[start:end]
        if is_placeholder(value.rstrip(":")) or is_prose(value):
            continue
        if group == "secret" or (looks_random(value) and not is_path(value)):
            found.append((start, end, "a password or token"))
    return found


def _stored_values(text: str, start: int) -> list[Span]:
    """The value of each `NAME=value` from `start` to the end of its command."""
    command = text[start : start + 2000].replace("\\\n", "  ")
    for end in ("\n", ";", "&&", "|", "`"):
        command = command.partition(end)[0]
    found = _matches(command, rf"""(?<![^\s"'])\w[\w.-]{{0,200}}={_VALUE}""")
    return [(start + begin, start + end, kind) for begin, end, kind in found]
