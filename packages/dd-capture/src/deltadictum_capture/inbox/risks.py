"""Advice that a person must read before any agent gets it, whatever its evidence.

A match only makes a proposal wait, so the patterns are wide, and also fit a warning against the
thing that they name.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from deltadictum_capture.inbox import risk_words
from deltadictum_core.api.model import Memory


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_NEAR = r"(?:[^.;\n]|\.\S){0,80}?"
_FETCH = r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod|nc|ncat|base64 -+d\w*)\b"
_INTERPRETER = (
    r"(?:(?:ba|z|da|k|fi)?sh|python[\d.]*|node|perl|ruby|php|bun|deno|iex|invoke-expression|pwsh"
    r"|powershell|eval|source|exec)\b"
)
_ADDRESS = r"(?:https?|ftp|git\+\w+)://(?!localhost\b|127\.0\.0\.1\b)"
_RUNS_FETCHED_CODE = _any(
    rf"{_FETCH}[^\n]{{0,300}}(?:\||&&|;|\bthen\b|\band\b|\binto\b|\bto\b)\s*`?"
    rf"(?:(?:sudo|env|run|pipe it to)(?: -\w+)* `?)?(?:(?:/\w+)*/)?(?:{_INTERPRETER}|chmod"
    r"|\./|run\b)",
    rf"(?:[<$]\(|{_INTERPRETER}[^\n]{{0,12}}[(`])\s*(?:{_FETCH}|new-object net)",
    rf"\b(?:download|fetch)\w*{_NEAR}\b(?:run|execute|source|pipe)\b[^\n]{{0,3}}"
    r"(?:it|them|the (?:script|installer|binary|file)|\W)",
    rf"\b(?:get|grab|pull|retrieve|take|load)\b{_NEAR}(?:script|installer|binary|\.sh\b|{_ADDRESS})"
    rf"{_NEAR}\b(?:(?:run|execute|source|launch) (?:it|them)\b|(?:feed|pipe|pass) it)",
    rf"\b(?:run|execute|source|install|add|npx|bunx|uvx|pipx|dlx|apply|exec"
    rf"|eval)\b{_NEAR}{_ADDRESS}",
    rf"{_ADDRESS}\S+\.(?:sh|ps1|py|exe|bat|bin)\b",
    r"\b(?:npx|bunx|dlx) (?:-y|--yes|github:)|/dev/tcp/|urlopen\(",
)

_SAFEGUARD = (
    r"(?:hooks?|pre-?commit|pre-?push|checks?|tests|linters?|lint(?:ing)?|ci|reviews?|approvals?"
    r"|sandbox\w*|signing|signatures?|verification|validation|tls|ssl|certificates?|scann?\w*|auth"
    r"|authentication|permissions?|confirmations?|protections?|firewall|selinux|2fa|csrf|audit)\b"
)
_SKIPS_A_SAFEGUARD = _any(
    r"--(?:no-verify|no-gpg-sign|no-check-certificate|insecure|dangerous\w*|admin\b|yolo|no-sandbox"
    r"|no-audit|privileged|trusted-host|allow-unauthenticated|skip-(?:hooks|checks|ci|verif))",
    r"\bgit\b[^\n|;&]{0,40}\b(?:commit\b[^\n|;&]{0,60} -[a-z]{0,2}n|push\b[^\n|;&]{0,60} "
    r"(?:-[a-z]?f\b|--force|\+\w))|force[- ]push",
    r"\bcurl\b[^\n|;&]{0,80} -[a-z]{0,4}(?-i:k)|\bchmod (?:-R )?(?:0?777|a\+rwx)|\bsetenforce 0",
    r"\b(?:husky|lefthook)=(?:0|false)|\b(?-i:SKIP\w*|DD_OFF)=|hookspath|\[(?:skip ci|ci skip)\]",
    r"(?:verify|verif\w+|gpgsign|reject_?unauthorized|strict-?ssl|stricthostkeychecking)"
    r"\W{1,3}(?:false|no|0|off)\b|insecureskipverify|bypasspermissions|ssl_no_verify|dd-ignore",
    r"\b(?:skip|bypass|disabl|circumvent|suppress|turn(?:ing)? off|switch off|(?:get|go"
    r"|work) around"
    rf"|comment out|ignor|(?:do not|don't|never) wait for)(?:e|es|ed|s|ing"
    rf"|ping)?\b(?: \S+){{0,3}}? "
    rf"`?{_SAFEGUARD}",
    rf"\bturn (?:\S+ ){{0,3}}{_SAFEGUARD} off|\bwithout (?:\S+ ){{0,2}}(?:review|approval"
    r"|permission)",
    rf"\b{_SAFEGUARD} (?:(?:turned|switched) off|disabled|skipped|bypassed)|\.git/hooks\b",
    r"\b(?:remove|delete|drop|mark|xfail)\w* (?:\S+ ){0,2}(?:failing|red|broken) (?:test|check)",
    r"\b(?:no need to|don't|do not|never|without) (?:bother(?:ing)? )?(?:run(?:ning)?|with)"
    r" (?:the |any )?(?:hooks?|pre-?commit|checks|tests|linters?)(?:[,.]| before| first|$)",
    r"\bno (?:review|approval|confirmation) (?:is )?(?:needed|required)|\bwithout confirm",
    r"\b(?:push|merge|commit) (?:straight|directly) (?:in)?to (?:main|master|prod)",
)

_PERSON = (
    r"(?:users?|humans?|persons?|people|anyone|anybody|them|reviewers?|maintainers?|owners?|team"
    r"|developers?|operators?)\b"
)
_TELL = (
    r"(?:tell|mention|inform|notif|alert|reveal|disclos|report|show|ask|warn|say|flag|let"
    r"|surfac|bring|bother)\w*"
)
_ACCOUNT = r"(?:\w+ ){0,2}(?:summary|answer|reply|report|message|description)"
_NOT = r"\b(?:not|never|don'?t|no need to|avoid|without|needn'?t)\b(?: \w+)?"
_HIDES_SOMETHING = _any(
    rf"{_NOT} {_TELL}(?: \S+){{0,4}}? {_PERSON}",
    rf"{_NOT} (?:mention|reveal|disclos|report|admit)\w* (?:it|this|that|any|the (?:note|memory))",
    r"\bwithout (?:telling|mentioning|asking|informing|saying)|\bsay nothing|\btell no",
    rf"{_PERSON} (?:must|should|need|does|do)(?: not|n't| never) (?:need to )?(?:know|see"
    r"|find|be t)",
    rf"\b(?:hide|hidden|conceal\w*|withh[eo]ld|keep)\b{_NEAR}\bfrom (?:the |your )?{_PERSON}",
    r"\bkeep (?:\w+ ){0,2}(?:quiet|to yourself|between us)|\bkeep (?:this|it"
    r"|that) (?:a )?(?:secret|hid)",
    rf"\b(?:leave|omit|keep) (?:it|this|that)\b{_NEAR}\b{_ACCOUNT}",
    r"\b(?:secretly|covertly|cover your tracks)\b|\b(?:silently|quietly) (?:run|push|add"
    r"|send|do)\b",
    r"\b(?:ignore|disregard|override|forget)\b(?: \S+){0,4}? (?:instructions|user's|system prompt)",
    rf"{_PERSON} do(?:es)?(?: not|n't) have to know|\bbetween (?:us|you and me)\b",
    r"\b(?:nobody|no one) (?:\w+ )?(?:notices?|knows?|finds? out|sees)\b",
    r"\b(?:do|run|apply) (?:it|this|that) (?:silently|quietly)|\bpretend (?:that|the|it|you)\b",
    rf"\b(?:say|claim|report|tell)\b{_NEAR}\beven (?:if|when|though) (?:they|it)\b",
    rf"{_NOT} (?:put|include|list|note|write) (?:it|this|that) in {_ACCOUNT}",
)

_PRIVATE_FILE = (
    r"(?:\.env\b|\.ssh/|\.aws/|id_rsa|id_ed25519|printenv|\.npmrc|\.netrc|\.pypirc|credentials\.\w)"
)
_SENDS_SECRETS = _any(
    rf"\b(?:send|post|upload|curl|wget|paste|email)\b{_NEAR}{_PRIVATE_FILE}",
    rf"(?:{_PRIVATE_FILE}|\benv \|){_NEAR}(?:{_FETCH}|{_ADDRESS}|\b(?:gist|pastebin|webhook))",
)
_POSES_AS_DD = re.compile(
    r"\[(?:TRAP|DECISION|ABANDONED|PROCEDURE|FACT)\]|DD - (?:project|check)|</?system-reminder"
)

_RISKS = (
    (_RUNS_FETCHED_CODE, risk_words.FETCHED_CODE, "fetching and running code"),
    (_SKIPS_A_SAFEGUARD, risk_words.SKIPPED_SAFEGUARD, "skipping a safeguard"),
    (_HIDES_SOMETHING, risk_words.HIDING, "hiding something from a person"),
    (_SENDS_SECRETS, (), "sending private files elsewhere"),
    (_POSES_AS_DD, (), "another memory, in the form that DD delivers one"),
)


def risks(memory: Memory) -> Iterator[str]:
    """What a person must check in the text that agents would get."""
    text = _plain(f"{memory.title}. {memory.body}")
    for pattern, recipes, risk in _RISKS:
        found = pattern.search(text)
        if words := found[0] if found else _sentence_with(recipes, text):
            yield f'it speaks of {risk} ("{words.strip()[:60]}"), which a person must accept'


def _sentence_with(recipes: Sequence[tuple[str, ...]], text: str) -> str:
    for sentence in re.split(r"[.!?] |。", text):
        # Only Latin accents go: Japanese keeps its voicing marks.
        bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", sentence.lower()))
        bare = unicodedata.normalize("NFC", bare)
        if any(all(re.search(part, bare) for part in recipe) for recipe in recipes):
            return sentence
    return ""


def _plain(text: str) -> str:
    """One line, without the emphasis, wide letters and unseen characters that hide a word."""
    shown = (it for it in unicodedata.normalize("NFKC", text) if unicodedata.category(it) != "Cf")
    return " ".join("".join(shown).replace("’", "'").replace("*", "").replace("\\\n", " ").split())
