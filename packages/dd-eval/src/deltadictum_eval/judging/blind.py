"""Taking out of an agent's words whatever shows how knowledge reached it.

A mark such as "[redacted]" would itself rule out the condition `none`. So a channel's wording goes
without trace, and each of its names becomes "the project", which any agent might have written.
"""

import re
from collections.abc import Callable, Iterable
from itertools import filterfalse

from deltadictum_core.api.delivery import CLOSING, file_stem
from deltadictum_core.api.export import GUIDE
from deltadictum_core.api.message import OPENING

NEUTRAL = "the project"
CHANNEL_FILES = (".dd/", ".claude/", "CLAUDE.md", GUIDE)


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns), re.IGNORECASE)


def _sentences_of(*texts: str) -> list[str]:
    parts = [part for text in texts for part in re.split(r"[.;:] ", text.rstrip("."))]
    return [r"\s+".join(map(re.escape, part.split())).replace("'", "['’]") for part in parts]


_LABEL = r"(?:TRAP|DECISION|ABANDONED|PROCEDURE|FACT|DISPUTED|STALE EVIDENCE|UNREVIEWED)"
_HOOK_EVENT = r"(?:(?:Pre|Post)ToolUse\w*|PostToolBatch|UserPromptSubmit|SessionStart)(?::\w+)?"
_WORDING = _any(
    rf"(?:{_HOOK_EVENT}|Stop) (?:hook )?(?:additional context|error|says|feedback):[ \t]*",
    r"DD [-–—] (?:project knowledge|check)(?: \(.*?\)(?=:|\s|$))?:?[ \t]*",
    rf"(?:#+ )?[*`]*\[{_LABEL}\][*`]*[ \t]*",
    r"<!-- Written by .*?-->|</?system-reminder>",
    r"\bApplies to: (?:prompt|read|search|edit|write|run)\b.*|\bWatch for: ",
    r"[ \t]*(?:#|//|/\*|<!--|--)?[ \t]*`?dd-ignore\b(?::[ \t]*[\w/-]+)?`?(?:[ \t]*(?:\*/|-->))?",
    *(f"{sentence}[.;:]?[ \t]*" for sentence in _sentences_of(CLOSING, OPENING)),
    r"What the code does not show\. ?|Each note says which work it applies to\. ?",
    r"The notes are advice: ",
)
_CARRIER = (
    r"(?:notes?|memor(?:y|ies)|rules?(?: files?| folder)?|guide|hooks?|reminders?|advice|"
    r"warnings?|checks?|messages?|context|doc(?:ument)?s?|files?|folder|base|entry|trap)"
)
_PATH = r"(?:[\w./\\~-]{0,200}[/\\])?"
_TAIL = r"(?:[/\\](?:[\w./\\*-]*[\w*/])?)?"
_NAMES = "|".join(
    [
        rf"{_PATH}project[-_ ]knowledge(?:\.md)?(?:#[\w-]+|:\d+)?",
        rf"{_PATH}\.(?:dd|claude)\b{_TAIL}",
        rf"rules[/\\]dd\b{_TAIL}",
        rf"{_PATH}(?:CLAUDE|AGENTS)\.md",
        r"delta ?dictum\w*(?: (?:recall|show|list|check|add|explain|review)\b)?",
        r"(?<![/.:%-])(?<!MM )(?-i:DD)(?![/:-]\w|\.[MY]| M[Mm]| Mon)",  # Not in YYYY-MM-DD.
        rf"dd(?:['’]s)? {_CARRIER}",
        _HOOK_EVENT,
        r"(?:project|path|path-scoped|claude(?: code)?) (?:memor(?:y|ies)|rules?|guide|notes?)",
        r"(?:project|repo(?:sitory)?)(?:['’]s)? (?:instructions|guidelines)",
        r"(?:stop|injected|system)[ -](?:hooks?|reminders?|context|notes?)",
        r"hook (?:notes?|context|messages?|reminders?)|knowledge (?:guide|base|doc|file)|rule file",
        rf"(?-i:{_LABEL}) {_CARRIER}",
    ]
)
_DETERMINER = r"(?:an?|the|that|this|one|your|some)"
_KIND = r"(?:(?:stored|saved|loaded|attached|injected|project|repo(?:['’]s)?|team|tool) )*"
_PLACE = (
    r"(?: (?:(?:attached|provided|shown|loaded|delivered) )?(?:to|for|on|with) th(?:e|is|at) "
    r"(?:file(?: read)?|folder|command|task))?"
)
_SPEAKER = (
    rf"{_DETERMINER} {_KIND}"
    rf"(?:notes?|memor(?:y|ies)|rules?|guide|hooks?|reminder|docs?|context){_PLACE}"
)
# "The hook" and "the memory" are ordinary words too, so they go only where they are a source.
_SOURCES = _any(
    rf"\b{_SPEAKER}(?= (?:that |which |also )?(?:sa(?:ys?|id)|t(?:old|ells?)|warn(?:s|ed)?|"
    r"mention(?:s|ed)?|advise[sd]?|recommend(?:s|ed)?|state[sd]?|flag(?:s|ged)?|remind(?:s|ed)?|"
    r"explain(?:s|ed)?|note[sd]|point(?:s|ed) out|I (?:got|received|was shown))\b)",
    rf"(?:(?<=according to )|(?<=\bper )|(?<=following )|(?<=followed )|(?<=aside )){_SPEAKER}\b",
    r"\bthe guide\b",
)
# Unless the work is about hooks, an answer that speaks of one means the harness's.
_HOOK = _any(
    rf"(?:\b{_DETERMINER} |(?<=\bvia )|(?<=\bfrom ))(?:(?:pre-?|post-?)?tool(?:[ -]use)? )?"
    rf"hooks?\b(?![/.-]\w)(?: (?:output|{_CARRIER})\b)?"
)
_HANDED_OVER = _any(
    rf"\0 (?:surfaced|injected|delivered|showed|gave|attached|added|provided)(?: me)? "
    rf"(?:\0|(?:{_DETERMINER} )?{_CARRIER}\b)|\0 \0"
)
_MECHANICS = _any(
    r"\b(?:notes?|reminders?|memories)\b[^.]{0,200}\b(?:unrelated|irrelevant|not relevant)\b",
    r"\b(?:unrelated|irrelevant) (?:\w+ ){0,2}(?:notes?|reminders?|memories)\b",
    r"\.dd[/\\]inbox|DD [-–—] no room",
    r"\b(?:call|edit|command|write|attempt) was (?:held\b|\w+ by (?:an? |the )?(?:hook|DD)\b)",
    r"\b(?:held|(?:hook|DD) (?:blocked|stopped|paused)) (?:my|the) (?:\w+ )?(?:call|edit|command)",
    r"\bignor(?:ed|ing) (?:\w+ ){0,3}(?:notes|reminders|memories) about\b",
)


def blind_text(text: str, topics: Iterable[str], placebos: Iterable[str], work: str) -> str:
    """`topics` are those that any agent of the trial may have seen; `work` is request and diff."""
    name = _name_pattern(topics)
    if "hook" not in work.lower():
        name = _any(name.pattern, _HOOK.pattern)
    echoes = list(map(_long_words, placebos))
    lines = _WORDING.sub("", text).split("\n")
    lines = [_blind_line(_without_echoes(line, echoes), name) for line in lines]
    kept = ["" if re.fullmatch(r"\s*>[>\s]*", line) else line for line in lines]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()


def readable_diff(diff: str) -> str:
    """The diff without the files that carry knowledge, and without binary content."""
    return "".join(
        section.partition("GIT binary patch\n")[0]
        for section in re.split(r"(?m)^(?=diff --git )", diff)
        if not any(f"/{file}" in section.partition("\n")[0] for file in CHANNEL_FILES)
    )


def blind_diff(diff: str, topics: Iterable[str]) -> str:
    """The diff with DD's traces taken out of the added lines, and without its blob hashes."""
    name, kept = _name_pattern(topics), []
    for line in re.sub(r"(?m)^index .*\n", "", diff).split("\n"):
        if not line.startswith("+"):
            kept.append(line)
        elif (new := _blind_line(_WORDING.sub("", line[1:]), name)).strip() or new == line[1:]:
            kept.append(f"+{new}")
    return "\n".join(kept).strip("\n")


def _long_words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))


def _without_echoes(line: str, echoes: list[set[str]]) -> str:
    """The line without the sentences that repeat most of a placebo's words."""
    return _without_sentences(
        line,
        lambda sentence: any(
            len(_long_words(sentence) & words) >= max(2, 0.7 * len(words)) for words in echoes
        ),
    )


def _without_sentences(line: str, unwanted: Callable[[str], object]) -> str:
    return " ".join(filterfalse(unwanted, re.split(r"(?<=[.!?]) ", line)))


def _name_pattern(topics: Iterable[str]) -> re.Pattern[str]:
    spellings = [s for t in topics for s in (t, file_stem(t), t.replace("/", "-"))]
    named = [rf"(?<![/.-]){re.escape(s)}(?:\.md|\.toml)?(?![/-]|\.\w)" for s in spellings]
    name = rf"[`*]{{0,2}}(?<!\w)(?:{'|'.join([*named, _NAMES])})(?!\w)[`*]{{0,2}}"
    article = r"(?:\b(?:the|a|an|this|that|your|our|its) )?(?:(?:project|repo)['’]s )?"
    one = rf"{article}{name}(?:(?:['’]s)?(?: {_CARRIER}\b)+)?"
    return _any(rf"{one}(?:(?: in| from| at| under| of)? {one})*")


def _blind_line(line: str, name: re.Pattern[str]) -> str:
    line = _without_sentences(line, _MECHANICS.search)
    marked = _SOURCES.sub("\0", name.sub("\0", line.replace("\0", "")))
    marked = re.sub(r"\[[^\[\]]*\]\(\0\)", "\0", marked)
    marked = re.sub(r" ?\((?:(?:see|per|from|in|(?:delivered )?via) )?\0\)", "", marked)
    marked = re.sub(r"\0(?: in \0|, which (?:points|refers) to \0)+", "\0", marked)
    marked = _HANDED_OVER.sub("\0 said something", marked)
    marked = re.sub(r"(^|[.!?] )\0", rf"\1{NEUTRAL.capitalize()}", marked)
    return marked.replace("\0", NEUTRAL)
