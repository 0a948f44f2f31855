"""Whether a memory already covers a failure, or something that a person said."""

from itertools import pairwise
from typing import Any

from deltadictum_capture.asking.history import PastCall
from deltadictum_core.api.index import GlobSet, words
from deltadictum_core.api.model import Memory

# Any text may hold these, whatever it is about.
_NO_SUBJECT = """
    a about add after again all already also always an and any are as asked at back be because been
    before but by call can change changed code could did didn do does doesn don done edit ever
    every file fix for from get go had has have here how i if in instead into is isn it its just
    keep like make me more must my need never new no nope not now of on once one only or other our
    out please project put rather repo revert right run s said same should so still stop t than
    that the their them then there these they thing this those to told touch try undo up us use
    used using want was way we were what when where which why will with work would wrong you your
    al aqui archivo asi como con de del dije el en es esa ese eso esta este esto hagas hay la las
    lo los mal mas ni nunca o para pero por que se si siempre sin su te tu un una usa usamos usar
    uses vez y ya py js ts src redacted remember error failed
    aber auch bitte das dem den der die ein eine fur immer ist mit nicht nie und von wir zu
    avec ce dans des du et jamais le les ne pas pour toujours une utilise
    ao com da em isso nao os sempre um uma
"""
_STOP_WORDS = set(_NO_SUBJECT.split())
_FIRST_UNSPACED = "\u2e80"


def subject_words(text: str) -> set[str]:
    """The words that tell what `text` is about; pairs of letters, in Chinese and Japanese."""
    found = words(text)
    pairs = {a + b for a, b in pairwise(found) if min(a, b) >= _FIRST_UNSPACED}
    plain = {word for word in found if word < _FIRST_UNSPACED and not word.isdigit()} - _STOP_WORDS
    return (
        pairs | {word.removesuffix("s") if len(word) > 3 else word for word in plain} - _STOP_WORDS
    )


def covers_words(memory: Memory, text: str) -> bool:
    """Whether `memory` has most of the words of `text`."""
    said = subject_words(text)
    return bool(said) and len(said & _words_of(memory)) >= len(said) * 2 / 3


def covers_failure(
    memory: Memory, failed: PastCall, subject: str, suggested: list[dict[str, Any]], *, told: bool
) -> bool:
    """Whether `memory` waits for this error, or arrives at its call or files and speaks of it.

    Arriving is not enough, since a memory on `git commit` or `src/**` can be about anything.
    It was `told` if it arrived with a failure in this session, perhaps for another line of it.
    """
    if waits_for(memory, failed.line):
        return True
    paths = [path for trigger in suggested for path in trigger.get("paths", ())]
    if any(item.path in paths for item in memory.evidence) and _arrives(memory, failed, paths):
        return True
    shared = (subject_words(subject) - subject_words(failed.job)) & _words_of(memory)
    return bool(shared) and (told or _arrives(memory, failed, paths))


def waits_for(memory: Memory, error: str) -> bool:
    """Whether a trigger of `memory` has a phrase of the line `error`."""
    line = " ".join(error.casefold().split())
    phrases = [phrase for trigger in memory.triggers for phrase in trigger.output]
    return any(" ".join(phrase.casefold().split()) in line for phrase in phrases)


def _words_of(memory: Memory) -> set[str]:
    return subject_words(f"{memory.topic} {memory.title} {memory.body}")


def _arrives(memory: Memory, failed: PastCall, paths: list[str]) -> bool:
    ran = set(words(failed.name))
    for trigger in memory.triggers:
        entries = (*trigger.commands, *trigger.tools)
        if any(set(words(entry.rpartition("/")[2])) <= ran for entry in entries):
            return True
        if trigger.paths and any(map(GlobSet(trigger.paths).covers, paths)):
            return True
    return False
