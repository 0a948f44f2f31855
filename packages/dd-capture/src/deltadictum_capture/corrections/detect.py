"""Whether a prompt corrects the agent. On the fast path.

A false correction costs the user a turn, so a doubtful prompt is not one.
"""

from deltadictum_capture.corrections.languages import LANGUAGES
from deltadictum_capture.corrections.phrases import Sentence
from deltadictum_capture.corrections.speech import own_sentences

MAX_PREVIEW = 200
# A correction comes early. Further on, such phrases belong to a brief or a pasted text.
_MAX_SENTENCES = 6


def is_correction(prompt: str, *, answers: bool = False) -> bool:
    """Whether the words of `prompt` say that the agent did something wrong.

    Where it `answers` the agent's question, a "no" or a choice of its own finds no fault.
    """
    return bool(_correcting(prompt, answers))


def preview(prompt: str) -> str:
    """The correcting sentences, redacted and at most 200 characters; empty if there are none."""
    from deltadictum_capture.redaction import scrub

    # Redacted first: a secret that is split or cut can no longer be recognised.
    text = " ".join(_correcting(scrub(prompt)))
    return text if len(text) <= MAX_PREVIEW else text[: MAX_PREVIEW - 1].rstrip() + "…"


def _correcting(prompt: str, answers: bool = False) -> list[str]:
    """The first sentence that corrects, and those right after it that say what is right."""
    texts = own_sentences(prompt)[:_MAX_SENTENCES]
    spoken = [[Sentence(text, language) for text in texts] for language in LANGUAGES]
    if any(sentence.has("retractions") for sentences in spoken for sentence in sentences):
        return []
    consents = any(sentence.has("consents") for sentences in spoken for sentence in sentences)
    for sentences in spoken:
        for at in range(len(sentences)):
            rest = sentences[at + 1 : at + 3]
            opens = at == 0 and not answers
            if _rebukes(sentences[at]) or (not consents and _objects(sentences[at], rest, opens)):
                return [texts[at], *[each.text for each in rest if _guides(each)]]
    return []


def _rebukes(sentence: Sentence) -> bool:
    if sentence.has("reproaches"):
        return True
    return not sentence.asks and sentence.has("rebukes") and not _is_excused(sentence)


def _objects(sentence: Sentence, following: list[Sentence], opens: bool) -> bool:
    """Whether the sentence objects more mildly, and the prompt says what is right."""
    if opens and not sentence.asks and sentence.opens("contrasts"):
        objects = True
    else:
        objects = (opens and sentence.opens("refusals")) or sentence.has("faults")
        objects = objects and any(_guides(each) for each in [sentence, *following[:1]])
    return objects and not _is_excused(sentence)


def _is_excused(sentence: Sentence) -> bool:
    return sentence.opens("tasks") or sentence.has("excuses")


def _guides(sentence: Sentence) -> bool:
    return not sentence.asks and any(sentence.has(name) for name in ("orders", "rules", "rebukes"))
