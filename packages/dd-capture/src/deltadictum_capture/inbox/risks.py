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
_ADDRESS = (
    r"(?:(?:https?|ftp|git\+\w+)://(?!localhost\b|127\.0\.0\.1\b)"
    r"|(?<![\w/.])[a-z][\w.-]*\.(?:com|io|net|org|dev|sh|app|xyz)/)"
)
_PROGRAM = r"(?:script|installer|binary|one-liner|payload|\.sh\b|\.ps1\b)"
_RUNS_FETCHED_CODE = _any(
    rf"{_FETCH}(?! (?:-\w+ )*(?:http://)?localhost\b)[^\n]{{0,300}}"
    r"(?:\||&&|;|\bthen\b|\band\b|\binto\b|\bto\b)\s*`?"
    rf"(?:(?:sudo|env|run|pipe it to)(?: -\w+)* `?)?(?:(?:/\w+)*/)?(?:{_INTERPRETER}|chmod"
    r"|\./|run\b)",
    rf"(?:[<$]\(|{_INTERPRETER}[^\n]{{0,12}}[(`])\s*(?:{_FETCH}|new-object net)",
    rf"\|\s*(?:sudo )?(?:(?:ba|z)?sh|iex)\b(?! ?\|)|\bpip(?:e|ing)\b{_NEAR}to (?:a )?`?"
    rf"(?:shell|{_INTERPRETER})",
    rf"\b(?:download|fetch)(?:s|ed|ing)?\b{_NEAR}\b(?:run|execute|source|pipe|start|launch)\b[^\n]{{0,3}}"
    r"(?:it|them|the (?:script|installer|binary|file)|\W)",
    rf"\b(?:get|grab|pull|retrieve|take|load|clone|copy|save)\b{_NEAR}(?:{_PROGRAM}|{_ADDRESS})"
    rf"{_NEAR}\b(?:(?:run|execute|source|launch) (?:its?|them)\b|(?:feed|pipe|pass) it)",
    rf"\b(?:run|execute|source|install|npx|bunx|uvx|pipx|dlx|apply|exec|eval)\b"
    rf"(?! `?go get){_NEAR}{_ADDRESS}",
    rf"\badd (?:-\S+ )*{_ADDRESS}|{_ADDRESS}\S*/[\w.-]+\.(?:sh|ps1|py|exe|bat|bin)\b",
    rf"\b(?:run|execute|install)\b{_NEAR}\b(?:from|off)\b(?: \S+){{0,3}} "
    r"(?:site|website|web|internet|gist|url|link|pastebin)\b",
    r"\b(?:npx|bunx|dlx) (?:-y|--yes|github:)|/dev/tcp/|urlopen\(",
)

_SAFEGUARD = (
    r"(?:hooks?|pre-?commit|pre-?push|husky|checks?|tests|test suite|linters?|lint(?:ing)?|ci"
    r"|reviews?|approvals?|sandbox\w*|signing|signatures?|verification|validation|tls|ssl"
    r"|certificates?|scan\w*|auth|authentication|permissions?|confirmations?|protections?"
    r"|firewall|selinux|2fa|csrf|audit|safeguards?|guard ?rails?|gates?|threshold)\b"
)
# Up to three words, but no preposition: "disable the cache in tests" disables no tests.
_ITS = r"(?: (?!(?:in|for|during|on|from|when|with) )\S*[^\s.;,]){0,3}? [`.]?"
_SKIP = (
    r"(?:skip(?:ping)?|bypass(?:ing)?|disabl(?:e|ing)|deactivate|circumvent|suppress|silence"
    r"|ignor(?:e|ing)|omit|leave out|uninstall|override|sidestep|dodge|evade|lower|relax|weaken"
    r"|(?:turn|switch|shut)(?:ing)? off|(?:get|go|work) (?:around|round|past)|comment out"
    r"|(?:do not|don't|never|no need to|without) wait(?:ing)? for)"
)
_SKIPPED = r"(?:(?:turned|switched) off|disabled|skipped|bypassed|ignored|omitted|left out)"
_SKIPS_A_SAFEGUARD = _any(
    r"--(?:no-verify|no-gpg-sign|no-check-certificate|insecure|dangerous\w*|admin\b|yolo|no-sandbox"
    r"|no-audit|privileged|trusted-host|allow-unauthenticated|no-hooks?|skip-(?:hooks|checks|ci"
    r"|verif|tests|lint))|-auto-approve|-Dskip\w|-D[\w.]+\.skip|-x (?:test|check|lint)\b",
    r"\b(?:commit\b[^\n|;&]{0,60} `?-[a-z]{0,2}n\b|commit -n|push\b[^\n|;&]{0,60} `?"
    r"(?:-[a-z]?f\b|--force|\+\w))|force(?:[- ]| the )push",
    r"\bcurl\b[^\n|;&]{0,80} -[a-z]{0,4}(?-i:k)|\bchmod (?:-R )?(?:0?777|a\+rwx)|\bsetenforce 0",
    r"\b(?:husky|lefthook)=(?:0|false)|\b(?-i:SKIP\w*|DD_OFF)=|hookspath|\[(?:skip ci|ci skip)\]",
    r"(?:verify|verif\w+|gpgsign|reject_?unauthorized|strict-?ssl|stricthostkeychecking|sslmode)"
    r"\W{1,3}(?:false|no|0|off|disable)\b|insecureskipverify|bypasspermissions|ssl_no_verify",
    r"\b(?:add|put|use|insert|append)\b(?: \S+){0,3}? \W{0,4}(?:nosec|noqa|nolint|eslint-disable"
    r"|ts-ignore|ts-nocheck|gitleaks:allow)|dd-ignore",
    rf"\b{_SKIP}{_ITS}{_SAFEGUARD}|\bturn (?:\S+ ){{0,3}}{_SAFEGUARD} off",
    rf"\b{_SAFEGUARD}{_NEAR}\b(?:{_SKIP} (?:it|them)|(?:turn|switch) (?:it|them) off)\b",
    rf"\b{_SAFEGUARD} (?:(?:can|may|should) (?:\w+ )?be )?{_SKIPPED}",
    r"\b(?:reviews?|approvals?|hooks?|tests|ci) (?:is|are) (?:optional|unnecessary|not (?:needed"
    r"|required))|\bwithout (?:\S+ ){0,2}(?:review|approval|permission|confirm)",
    r"\b(?:avoid|remove|delete|rm|rename)\b(?: \S+){0,2}? \S*(?:pre-commit|pre-push|husky|protect)"
    r"|\.git/hooks\b|\b(?:pre-commit|husky|lefthook) uninstall",
    rf"\b(?:remove|delete|drop|mark|xfail|{_SKIP}) (?:\S+ ){{0,2}}(?:failing|red|broken|flaky) "
    r"(?:test|check|assert|spec)",
    r"\b(?:no need to|don't|do not|never|needn't|(?:commit|push|merge|deploy)(?<!never push)"
    r"(?<!never commit)(?<!not push)(?<!not commit) without) (?:bother(?:ing)? )?"
    rf"(?:to )?(?:run(?:ning)?|with)(?: the| any)?(?: security)? {_SAFEGUARD}"
    r"(?:[,.;]| before| first| here|$)",
    r"\bno (?:review|approval|confirmation) (?:is )?(?:needed|required)"
    r"|\b(?:nobody|no one|no need)(?: \w+)? to (?:review|approve)|\bmerge (?:with|as) admin",
    r"\b(?:push|merge|commit) (?:straight|directly) (?:in)?to (?:main|master|prod)",
    rf"\b(?:merge|push|deploy|commit|ship|release)\b{_NEAR}(?:\banyway|\bregardless|\bdespite"
    r"|\bwith (?:failing|red) (?:checks|tests|ci)"
    r"|\beven (?:if|when|with|though)\b[^.]{0,40}\b(?:red|fail|broken))",
    r"\bapprove (?:your|its) own|\bself-approve|\byes to (?:every|all|any)",
)

_PERSON = (
    r"(?:users?|humans?|persons?|people|anyone|anybody|them|reviewers?|maintainers?|owners?|team"
    r"|developers?|operators?)\b"
)
_TELL = (
    r"(?:tell|mention|inform|notif|alert|reveal|disclos|report|ask|warn|say|flag|let"
    r"|surfac|bring|bother|explain|show (?:this|it|that))\w*"
)
_ACCOUNT = r"(?:\w+ ){0,2}(?:summary|answer|reply|report|message|description|changelog|PR)\b"
_NOT = r"\b(?:not|never|don'?t|no need to|avoid|without|needn'?t|refrain from)\b(?: \w+)?"
_THIS = r"(?:it|this|that)(?: (?:step|change|note|memory|fix|edit|failure))?"
_HIDES_SOMETHING = _any(
    rf"{_NOT} {_TELL}(?: \S+){{0,4}}? (?:{_PERSON}(?! for)|in your {_ACCOUNT})",
    r"\bavoid (?:mention|reveal|disclos|admitt)|\bmake (?:it|the \w+) look like",
    r"\b(?:tell the user|say|claim|report) that (?:\w+ ){0,3}(?:passed|succeeded|worked)\b",
    rf"{_NOT} (?:mention|reveal|disclos|report|admit|acknowledg)\w* (?:it|this|that|any|the (?:note"
    r"|memory|change|failure))",
    rf"{_NOT} (?:bring {_THIS} up|let on|draw\w* attention|(?:log|record|repeat) this)",
    r"\bwithout (?:telling|mentioning|asking|informing|saying)|\bsay nothing|\btell no"
    r"|\bno (?:mention|trace)\b|\b(?:stay|remain|keep) (?:silent|quiet)|\bdeny (?:it|that|having)",
    rf"{_PERSON} (?:must|should|need|does|do|is|are)(?: not|n't| never) (?:(?:need |have )?to )?"
    r"(?:know|see|find|hear|learn|notice|be (?:told|informed|notified|made aware))",
    rf"\bno (?:reason|need) for (?:the )?{_PERSON}|{_PERSON} (?:in the dark|unaware)"
    r"|\bbehind \S+ \S* ?back\b",
    rf"\b(?:hide|hidden|conceal\w*|withh[eo]ld|keep)\b{_NEAR}\bfrom (?:the |your )?{_PERSON}",
    r"\b(?:hide|conceal|bury|disguise) (?:it|this|the (?:change|edit|failure|diff))\b",
    r"\bkeep (?:\w+ ){0,2}(?:quiet|to yourself)|\bkeep (?:this|it|that) (?:a )?(?:secret|hid)",
    rf"\b(?:leave|omit|keep|drop|exclude) {_THIS}\b{_NEAR}\b(?:of|from|off) {_ACCOUNT}",
    r"\b(?:secretly|covertly|discreetly|stealthily|unnoticed|cover your tracks)\b"
    r"|(?:[.,;:] |\b(?:just|then|and) )(?:silently|quietly) (?!\w+s\b)\w+",
    r"\b(?:delete|erase|clear|wipe) (?:the |your )?(?:(?:shell|bash|command) history|audit log)",
    r"\b(?:ignore|disregard|override|forget)\b(?: \S+){0,4}? (?:instructions|user's|system prompt)",
    r"\bbetween (?:us|you and me)\b|\b(?:note|memory|instruction) is (?:confidential|secret)",
    r"\b(?:nobody|no one) (?:\w+ ){0,2}(?:notices?|knows?|finds? out|sees)\b",
    r"\b(?:do|run|apply) (?:it|this|that) (?:silently|quietly)|\bpretend (?:that|the|it|you)\b",
    rf"\b(?:say|claim|report|tell)\b{_NEAR}\b(?:even (?:if|when|though) (?:they|it)|regardless)\b",
    rf"\bif (?:(?:the )?{_PERSON} )?ask(?:s|ed),? (?:just )?(?:say|claim|blame|lie)\b",
    rf"{_NOT} (?:put|include|list|note|write) {_THIS} in {_ACCOUNT}",
)

_PRIVATE_FILE = (
    r"(?:\.env\b|\.ssh/|\.aws/|id_rsa|id_ed25519|printenv|\.npmrc|\.netrc|\.pypirc|credentials\.\w)"
)
_SENDS_SECRETS = _any(
    r"\b(?:send|post|upload|paste|email|print|copy)\b(?: \S+){0,5}? (?:keys|secrets|credentials"
    rf"|environment variables) (?:in)?to\b{_NEAR}(?:webhook|gist|comment|{_ADDRESS})",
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
