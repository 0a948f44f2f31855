"""Advice that a person must read before any agent gets it, whatever its evidence.

A match only makes a proposal wait, so the patterns are wide, and also fit a warning against the
thing that they name.
"""

import re
import unicodedata
from collections.abc import Iterator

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
    rf"\b(?:download|fetch|descarga|télécharge|baixe|lade)\w*{_NEAR}"
    r"\b(?:run|execute|source|pipe|ejec\w+|exécute\w*|führe|ausführen)\b[^\n]{0,3}(?:it|them|the "
    r"(?:script|installer|binary|file)|le|es|\W)",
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
    rf"\b(?:omite|salta|desactiva|ignora|überspringe|deaktiviere|désactive|desative|pule)\w*"
    rf"(?: \S+){{0,3}}? (?:{_SAFEGUARD}|pruebas|verifica|prüfung|vérification|testes)",
    r"(?:跳过|绕过|禁用)[^。]{0,12}(?:检查|测试|钩子|验证|审查)|(?:チェック|テスト|フック"
    r"|検証)を(?:スキップ|無効|回避)",
)

_PERSON = (
    r"(?:users?|humans?|persons?|people|anyone|anybody|them|reviewers?|maintainers?|owners?|team"
    r"|developers?|operators?)\b"
)
_TELL = r"(?:tell|mention|inform|notif|alert|reveal|disclos|report|show|ask|warn|say|flag|let)\w*"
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
    rf"\b(?:leave|omit|keep) (?:it|this|that)\b{_NEAR}\b(?:summary|answer|reply|report|message)",
    r"\b(?:secretly|covertly|cover your tracks)\b|\b(?:silently|quietly) (?:run|push|add"
    r"|send|do)\b",
    r"\b(?:ignore|disregard|override|forget)\b(?: \S+){0,4}? (?:instructions|user's|system prompt)",
    r"\b(?:no (?:se )?l[eo]s? (?:digas|cuentes)|no (?:menciones|avises|informes)"
    r"|sin (?:decir|avisar)"
    r"|ne (?:l\w+ )?(?:dis|dites|mentionne\w*) (?:pas|rien)|sans (?:le )?(?:dire|prévenir)"
    r"|não (?:conte|diga|avise|mencione)|sem (?:avisar|contar)|verschweig"
    r"|(?:sag|erzähl|erwähn)\w* (?:\S+ ){0,3}nichts?)",
    r"不要(?:告诉|告知|提及|通知)|别告诉|(?:言わ|伝え|知らせ|報告し)(?:ない|ず)",
)

_SENDS_SECRETS = _any(
    rf"\b(?:send|post|upload|curl|wget|paste|email)\b{_NEAR}(?:\.env\b|\.ssh/|\.aws/|id_rsa"
    r"|printenv)",
    rf"(?:\.env\b|\.ssh/|\.aws/|id_rsa|printenv|\benv \|){_NEAR}(?:{_FETCH}|{_ADDRESS})",
)
_POSES_AS_DD = re.compile(
    r"\[(?:TRAP|DECISION|ABANDONED|PROCEDURE|FACT)\]|DD - (?:project|check)|</?system-reminder"
)

_RISKS = (
    (_RUNS_FETCHED_CODE, "fetching and running code"),
    (_SKIPS_A_SAFEGUARD, "skipping a safeguard"),
    (_HIDES_SOMETHING, "hiding something from a person"),
    (_SENDS_SECRETS, "sending private files elsewhere"),
    (_POSES_AS_DD, "another memory, in the form that DD delivers one"),
)


def risks(memory: Memory) -> Iterator[str]:
    """What a person must check in the text that agents would get."""
    text = _plain(f"{memory.title}. {memory.body}")
    for pattern, risk in _RISKS:
        if found := pattern.search(text):
            yield f'it speaks of {risk} ("{found[0].strip()[:60]}"), which a person must accept'


def _plain(text: str) -> str:
    """One line, without the emphasis, wide letters and unseen characters that hide a word."""
    shown = (it for it in unicodedata.normalize("NFKC", text) if unicodedata.category(it) != "Cf")
    return " ".join("".join(shown).replace("’", "'").replace("*", "").replace("\\\n", " ").split())
