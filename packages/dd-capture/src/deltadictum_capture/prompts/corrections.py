"""Whether a prompt corrects the agent.

A false correction costs the user a turn, so a doubtful prompt is not one.
"""

from deltadictum_capture.prompts.correction_phrases import LANGUAGES
from deltadictum_capture.prompts.sentences import Sentence, as_preview, in_languages, own_sentences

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
    return as_preview(_correcting(scrub(prompt)))


def _correcting(prompt: str, answers: bool = False) -> list[str]:
    """The first sentence that corrects, and those right after it that say what is right."""
    texts = own_sentences(prompt)[:_MAX_SENTENCES]
    spoken = in_languages(texts, LANGUAGES)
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
    if opens and not sentence.asks and sentence.starts_with("contrasts"):
        objects = True
    else:
        objects = (opens and sentence.starts_with("refusals")) or sentence.has("faults")
        objects = objects and any(_guides(each) for each in [sentence, *following[:1]])
    return objects and not _is_excused(sentence)


def _is_excused(sentence: Sentence) -> bool:
    return sentence.starts_with("tasks") or sentence.has("excuses")


def _guides(sentence: Sentence) -> bool:
    return not sentence.asks and any(sentence.has(name) for name in ("orders", "rules", "rebukes"))
