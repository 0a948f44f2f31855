"""A rule's own words, out of what a person typed or an agent wrote down."""

import re

from deltadictum_capture.prompts.lasting_rules import asks_to_remember

GUIDE = re.compile(r"(?i)\b(?:claude|agents|gemini)(?:\.local)?\.md\b|/\.claude/.*/memory/")
ORDER = re.compile(
    r"(?i)\b(?:always|never|must|do not|don'?t|only|before|after|instead|avoid|prefer|need to)\b"
)
# In a guide, "before" and "only" also stand in the middle of descriptions.
_WRITTEN_ORDER = re.compile(
    r"(?i)\b(?:always|never|must|do not|don'?t|instead|avoid|prefer|needs? to|should)\b"
    r"|(?:^|[.:] )(?:before|after|only|when|run|use|keep|put|call|ask)\b"
)
_OPENING = re.compile(
    r"(?i)^(?:\W*(?:ok(?:ay)?|yeah|yes|oh|and|also|but|so|please|just|actually|let'?s|btw"
    r"|remember(?: that| to)?|keep in mind(?: that)?|from now on|going forward"
    r"|(?:can|can'?t|could) (?:we|you))\b[\s,:]+)+"
)
# "Add to CLAUDE.md that", before the rule itself.
_REQUEST = re.compile(
    r"(?i)^.*\b(?:claude|agents|gemini)\.md\b(?:[\w ]{0,30}? that |\s*[:-] | to (?=always|never))"
)
_LEAD = re.compile(r"[^:：]{1,30}(?:: |：)")
_PADDING = re.compile(r"(?i),? please\b|\b(?:fuck|goddam|damn|bloody)\w* |(?<=!)!+")
_MARKUP = re.compile(r"^[\s#>*-]*(?:\d+\. )?|\*\*")
_FIELD = re.compile(r"(?i)(?:symptoms?|problem|cause|why|fix|solution|how to apply):")
_CODE = re.compile(r"`[^`\n]*`")


def as_rule(sentence: str) -> str:
    """`sentence` without its small talk, and without the request to remember it."""
    lead = _LEAD.match(sentence)
    rule = sentence[lead.end() :] if lead and asks_to_remember(lead[0]) else sentence
    rule = _PADDING.sub("", _OPENING.sub("", _REQUEST.sub("", rule))).strip(" ?") or sentence
    starts_with_a_word = re.match(r"[a-z']+[ ,]", rule)  # An identifier keeps its case.
    return rule[0].upper() + rule[1:] if starts_with_a_word else rule


def rule_title(written: str) -> str:
    """The first sentence of a guide's text. One that ends in a colon goes on in the next line."""
    lines = [_MARKUP.sub("", line) for line in written.split("\n") if line.strip()]
    if lines[0].endswith(":"):
        return " ".join(lines[:2])
    return re.split(r"(?<=\w\w\.) (?=[A-Z])", lines[0])[0]


def kept_title(written: str) -> str:
    """The first order in what an agent wrote down or, if that is one field of a note, its name."""
    order = from_first_order(written)
    names = re.findall(r"(?m)^(?:#+|description:) (.+)", written.removesuffix(order))
    title = rule_title(order)
    return names[-1] if names and _FIELD.match(title) else title


def from_first_order(written: str) -> str:
    """A guide's text from the first line that tells an agent what to do; empty if none does."""
    in_code, lines = False, written.split("\n")
    for at, line in enumerate(lines):
        in_code ^= line.lstrip().startswith("```")
        # In "`limit` - only the first ten", a name is being explained.
        explains = re.match(r"`[^`]+`\s*[-:—]", _MARKUP.sub("", line))
        orders = _WRITTEN_ORDER.search(_CODE.sub("", _MARKUP.sub("", line)))
        if orders and not (in_code or explains or line.startswith("#")):
            return "\n".join(lines[at:])
    return ""
