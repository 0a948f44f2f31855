"""Which of the statements of several sessions say the same thing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from statistics import fmean

from deltadictum_capture.asking.known import subject_words
from deltadictum_capture.learning.statements import Statement
from deltadictum_capture.learning.wording import ORDER

_MOST_WORDS, _FEWEST_COPIES = 25, 3
# People ask for these all day, and teach nothing by it.
_CHORES = subject_words("commit push pull merge rebase open create draft pr changes branch ci")
# The same job, asked for again by hand or by a button.
TASK = re.compile(
    r"(?i)^(?:please )?(?:fix|resolve|review|continue|implement|address|investigate)\b"
)


def repeats(said: list[Statement]) -> Iterator[tuple[frozenset[str], list[Statement]]]:
    """Groups of statements around a word or two that people seldom use but to state a rule."""
    holding: dict[frozenset[str], list[Statement]] = defaultdict(list)
    usable = [each for each in said if len(each.words) <= _MOST_WORDS and _is_no_chore(each)]
    for rules_only in (True, False):
        for each in (it for it in usable if it.is_rule == rules_only):
            for shared in map(frozenset, (*combinations(each.words, 2), *zip(each.words))):
                if rules_only or shared in holding:
                    holding[shared].append(each)
    repeated = {shared: group for shared, group in holding.items() if _is_repeat(shared, group)}
    taken: set[int] = set()

    def order(shared: frozenset[str]) -> tuple[int, int, list[str]]:
        return (
            -occasions([it for it in repeated[shared] if it.is_rule]),
            -len(shared),
            sorted(shared),
        )

    for shared in sorted(repeated, key=order):
        group = [each for each in repeated[shared] if id(each) not in taken]
        if len(group) > len(repeated[shared]) / 2 and _is_repeat(shared, group):
            taken.update(map(id, group))
            yield shared, group


def copies(said: list[Statement]) -> Iterator[tuple[frozenset[str], list[Statement]]]:
    """Sentences that came in several sessions with the same words, though not worded as rules."""
    by_words: dict[frozenset[str], list[Statement]] = defaultdict(list)
    for each in said:
        if len(each.words) > 1 and _is_no_chore(each) and _is_plain_sentence(each.text):
            by_words[each.words].append(each)
    told: set[frozenset[int]] = set()
    for words, group in by_words.items():
        messages = frozenset(each.message for each in group)
        if len({each.session for each in group}) >= _FEWEST_COPIES and messages not in told:
            told.add(messages)  # The sentences of one template make one lesson.
            yield words, group


def occasions(group: list[Statement]) -> int:
    return len({each.session for each in group})


def _is_no_chore(said: Statement) -> bool:
    return bool(said.words - _CHORES) or bool(said.words and ORDER.search(said.text))


def _is_plain_sentence(text: str) -> bool:
    """Whether `text` is a person's sentence, and no question, report, task, name or output."""
    is_other = re.search(
        r"(?i)^(does|is|what|how|why|i've|i have|here is|here's|this is) |\?$|(?<![\w-])\d", text
    )
    is_task = TASK.match(text) or re.match(r"(?i)(?:create|mark)\b", text)
    return len(re.findall(r"\w\s", text)) > 2 and not (is_other or is_task or text.istitle())


def _is_repeat(shared: frozenset[str], group: list[Statement]) -> bool:
    """Whether these say one thing. Among thousands of sentences, many share words by chance."""
    rules = [each for each in group if each.is_rule]
    stated = occasions(rules) if len(rules) > 1 else 0
    if stated < 2 or stated < occasions(group) / 2:
        return False
    if len(shared) == 1:
        return stated > 2 and sum(_is_name(min(shared), it.text) for it in rules) > len(rules) / 2
    alike = [
        2 * len(a.words & b.words) / (len(a.words) + len(b.words))
        for a, b in combinations(rules[:30], 2)
        if a.session != b.session
    ]
    return bool(alike) and (fmean(alike) >= 0.35 if stated > 2 else max(alike) >= 0.5)


def _is_name(word: str, text: str) -> bool:
    """Whether `text` writes `word` as an identifier, or with a capital inside a sentence."""
    written = re.finditer(rf"(?i)\b{re.escape(word)}\b", text)
    return any(re.search(r"[A-Z_]", it[0][0 if it.start() else 1 :]) for it in written)
