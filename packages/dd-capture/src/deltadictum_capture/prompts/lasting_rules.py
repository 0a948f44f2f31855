"""Whether a person's words may state a rule that outlasts the task.

The agent makes the judgement, and a false alarm costs one line of context. So this accepts far
more than the test for a correction does.
"""

from deltadictum_capture.prompts.rule_phrases import SPACED, UNSPACED
from deltadictum_capture.prompts.sentences import Sentence, as_preview, in_languages, own_sentences

# In the middle of a longer text, "never" and "do not" belong to a plan or to something pasted.
_FIRST, _LAST = 4, 2


def lasting_rule(text: str, *, refusal: bool = False) -> str:
    """The sentences of `text` that may state a lasting rule, redacted and at most 200 characters.

    `text` is a prompt or, with `refusal`, the reason that a person gave for refusing a call.
    """
    if not _rule_sentences(text, refusal):
        return ""
    from deltadictum_capture.redaction import scrub

    # A secret that has been split or cut can no longer be recognised, so redact first.
    return as_preview(_rule_sentences(scrub(text), refusal))


def asks_to_remember(text: str) -> bool:
    """Whether `text` says something like "remember this" or "add that to CLAUDE.md"."""
    return bool(_places(_sentences_of(text), "remember"))


def _rule_sentences(text: str, refusal: bool) -> list[str]:
    texts = _sentences_of(text)
    # In "Use the shared client. Remember that.", the rule stands beside the request.
    found = {at + step for at in _places(texts, "remember") for step in (-1, 0, 1)}
    outer = [at for at in range(len(texts)) if at < _FIRST or at >= len(texts) - _LAST]
    if not _is_document(text):
        for table in ("rules", "orders") if refusal else ("rules",):
            found |= {outer[at] for at in _places([texts[at] for at in outer], table)}
    return [sentence for at, sentence in enumerate(texts) if at in found]


def _sentences_of(text: str) -> list[str]:
    """What follows a slash command is the person's own words too."""
    text = text.lstrip()
    return own_sentences(text.partition(" ")[2] if text.startswith("/") else text, closing=True)


def _is_document(text: str) -> bool:
    """A text with several headings is a plan or a report, whose rules are for one task."""
    return text.count("\n## ") + text.count("\n### ") > 1


def _places(texts: list[str], table: str) -> set[int]:
    """The places among `texts` of the sentences that hold a phrase of `table`."""
    found = {
        at
        for sentences in in_languages(texts, SPACED)
        for at, sentence in enumerate(sentences)
        if sentence.has(table) and _instructs(sentence, table)
    }
    for at, text in enumerate(texts):
        if not text.isascii() and any(_unspaced_has(text, each, table) for each in UNSPACED):
            found.add(at)
    return found


def _instructs(sentence: Sentence, table: str) -> bool:
    """People often put an order as a question, and above all when they refuse a call."""
    if table == "remember":
        return True
    is_request = table == "orders" or sentence.words[1] in sentence.language["requests"].split()
    return (is_request or not sentence.asks) and not sentence.has("exceptions")


def _unspaced_has(text: str, language: dict[str, str], table: str) -> bool:
    if not _contains(text.lower(), language[table]):
        return False
    return table == "remember" or not (text[-1] in "?？" or _contains(text, language["exceptions"]))


def _contains(text: str, phrases: str) -> bool:
    for phrase in phrases.split("|"):
        before, _, after = phrase.partition("~")
        if before in text and after in text.partition(before)[2]:
            return True
    return False
