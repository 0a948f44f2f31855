"""What people told agents in several sessions, or asked to have remembered."""

import re
from collections import Counter
from collections.abc import Iterator
from math import log2
from posixpath import commonpath, dirname, splitext

from deltadictum_capture.asking.fixes import SETS_UP
from deltadictum_capture.asking.known import subject_words
from deltadictum_capture.learning.calls import (
    as_glob,
    on_commands,
    on_tools,
)
from deltadictum_capture.learning.lesson import (
    MOST_EVIDENCE,
    Lesson,
    TriggerData,
    as_line,
    lesson_id,
    new_draft,
)
from deltadictum_capture.learning.repeats import TASK, copies, occasions, repeats
from deltadictum_capture.learning.statements import QUERY, Statement, Statements
from deltadictum_capture.learning.wording import GUIDE, ORDER, as_rule, from_first_order, kept_title
from deltadictum_capture.outcomes.jobs import only_looks
from deltadictum_core.api.model import BODY_LIMIT

_MOST_IN_COMMON, _FEW_DAYS = 6, 3
_FOR_GOOD = re.compile(
    r"(?i)\bremember (?:th|:|,|we|always|never|to (?:always|never))|^remember[:,]|from now on"
    r"|^(?:going forward|next time|in (?:the )?future)(?!,? we (?:can|could|may|might))"
    r"|\balways\b|\bnever\b|keep in mind.*\b(?:need|must|have to)\b"
    r"|\b(?:should|must|use|please)\b.*going forward"
)
_POINTER = re.compile(r"(?i)\b(?:them|those|these|here|for (?:it|that))\b")
_ENGLISH = re.compile(r"(?i)\b(?:the|this|that|to|is|it|you|we|and|in|note|remember|update)\b")


def instruction_lessons(heard: Statements, guides: str) -> Iterator[Lesson]:
    """`guides` is the text of the project's guides for agents. What they hold is left out."""
    used: set[int] = set()
    spans_days = len({each.day for each in heard.said}) > _FEW_DAYS
    listed: list[set[str]] = []
    for shared, group in repeats(heard.said):
        used.update(map(id, group))
        rules = [each for each in group if each.is_rule]
        lesson = _repeated(heard, shared, rules, group, _repeated_score(rules, group, spans_days))
        listed.append(subject_words(lesson.summary))
        yield lesson
    for words, group in copies([each for each in heard.said if id(each) not in used]):
        # A sentence added to different requests is an instruction. On its own it is a chore.
        is_aside = len({each.message for each in group}) > 0.7 * len(group)
        used.update(map(id, group))
        yield _repeated(heard, words, group, group, 1 if is_aside else 0.5)
    lines = [subject_words(line) for line in guides.split("\n")]
    for each in heard.said:
        wanted = each.to_remember and (from_first_order(each.kept) or _stands_alone(each))
        if wanted and id(each) not in used and not _is_in(each, lines):
            lesson = _remembered(heard, each)
            own = subject_words(lesson.summary)
            if not any(len(own & words) > max(2, 0.6 * len(own)) for words in listed):
                yield lesson


def _repeated(
    heard: Statements,
    shared: frozenset[str],
    rules: list[Statement],
    group: list[Statement],
    score: float,
) -> Lesson:
    best = max(rules, key=lambda each: _fitness_as_title(each, group))
    sessions, rule = len({it.session for it in group}), as_rule(best.text)
    quotes = list(dict.fromkeys(_quote(each) for each in (best, *rules, *group)))
    others = [it for it in dict.fromkeys(as_rule(each.text) for each in rules) if it != rule]
    told = f"People said so in {sessions} sessions" + (", also as:" if others else ".")
    body = "\n".join([rule, told, *(f"- {as_line(it)}" for it in others[:2])])
    why = "It was said in conversation, more than once."
    common = _common_words(group) | shared
    triggers = _on_identifier(shared, group) or _triggers(heard, group)
    return Lesson(
        ids=tuple(dict.fromkeys(lesson_id("instruction", it.text) for it in (*rules, *group))),
        source="instruction",
        sessions=sessions,
        summary=as_line(rule),
        evidence=tuple(quotes[:MOST_EVIDENCE]),
        draft=new_draft("asked", "decision", rule, body, why, triggers),
        subject=" ".join(sorted(common if len(common) > 1 else best.words)),
        score=score,
        edited=_shared_globs(group),
    )


def _remembered(heard: Statements, said: Statement) -> Lesson:
    rule, body = as_rule(said.text), from_first_order(said.kept)
    is_stated = _stands_alone(said) and not GUIDE.search(rule)
    title = kept_title(said.kept) if body and not is_stated else rule
    why = "A person asked to have it remembered."
    triggers = [] if said.kept else _triggers(heard, [said])
    kept = [f"The agent wrote down: {as_line(said.kept, 300)}"] if said.kept else []
    return Lesson(
        ids=(lesson_id("instruction", said.kept or said.text),),
        source="instruction",
        sessions=1,
        summary=as_line(title),
        evidence=(_quote(said), *kept),
        draft=new_draft("asked", "decision", title, body or said.kept or rule, why, triggers),
        subject=said.kept or " ".join(sorted(said.words)),
        score=_remembered_score(said),
        edited=_shared_globs([said]),
    )


def _triggers(heard: Statements, group: list[Statement]) -> list[TriggerData]:
    """The action that these words led to far more often than other words did, if any."""
    counts = Counter(action for each in group for action in each.actions)
    said = _common_words(group)

    fitting, all_refusals = [], all(each.is_refusal for each in group)
    for action, times in counts.items():
        share, usual = times / len(group), heard.actions[action] / heard.messages
        is_named = bool(subject_words(action[1].replace("_", " ")) & said)
        # One message may lead to anything, so it must also name the action.
        is_typical = (times > 2 and share >= 4 * usual) or (times > 1 and all_refusals)
        is_incidental = only_looks(action[1]) or (SETS_UP.search(action[1]) and not is_named)
        if share >= 0.5 and (is_named or is_typical) and (all_refusals or not is_incidental):
            fitting.append((share * (1.3 if is_named else 1) - 3 * usual, action))
    if fitting:
        kind, entry = max(fitting)[1]
        return [on_tools([entry]) if kind == "tool" else on_commands([entry])]
    return []


def _shared_globs(group: list[Statement]) -> tuple[str, ...]:
    """A glob for the kind of file that most of these statements led the agent to change."""
    kinds = Counter(kind for it in group for kind in sorted({splitext(p)[1] for p in it.edited}))
    kind, times = (kinds.most_common(1) or [("", 0)])[0]
    if not kind or times < len(group) / 2:
        return ()
    folder = commonpath([dirname(p) for it in group for p in it.edited if p.endswith(kind)])
    return (f"{as_glob(folder)}/**/*{kind}".lstrip("/"),)


def _stands_alone(said: Statement) -> bool:
    """Whether a request to remember says what, and is about more than the task at hand."""
    names_guide = GUIDE.search(said.text) and re.search(
        r"(?i)\bthat\b|(?<!^note):| - |\"|`", said.text
    )
    # The other languages' phrases for "remember" are never small talk, as "note:" is in English.
    lasts = names_guide or _FOR_GOOD.search(said.text) or not _ENGLISH.search(said.text)
    return bool(lasts) and len(said.words) > 1 and not said.text.endswith("?")


def _repeated_score(rules: list[Statement], group: list[Statement], spans_days: bool) -> float:
    """`spans_days` says whether the sessions give a rule the chance to come on another day."""
    score = 1 + log2(occasions(rules)) + (0.5 if any(it.kept for it in group) else 0)
    if len({each.day for each in rules}) == 1:
        # They are often parts of one task.
        score = 1 if _is_one_task(group) else score * (0.55 if spans_days else 0.8)
    if sum(bool(TASK.match(each.text)) for each in rules) > len(rules) / 2:
        return 1  # A saved prompt for a chore, whose rules are for that chore.
    refused_alike = frozenset.intersection(*(each.actions for each in rules))
    if sum(each.is_worded for each in rules) < 2 and not refused_alike:
        score *= 0.55  # Most refusals steer the task at hand, and share words by chance.
    return score


def _is_one_task(group: list[Statement]) -> bool:
    """Whether one day's statements come from a program's long prompt, or name one task."""
    wordings = {each.words for each in group}
    if len(wordings) == 1:
        return all(each.is_in_long_message for each in group)
    return len(wordings) > 2 and len(_common_words(group)) > _MOST_IN_COMMON


def _remembered_score(said: Statement) -> float:
    """A guide is also given descriptions, which the code shows too, and whole chapters."""
    if not said.kept:
        # A guide that is named, and was not written to, was only being talked about.
        return 1.2 if GUIDE.search(as_rule(said.text)) else 2
    if not from_first_order(said.kept) or re.search(r"(?m)^\s*type: (project|user)", said.kept):
        return 1.2
    return 2.5 if len(said.kept) <= BODY_LIMIT else 1.9


def _is_in(said: Statement, guide_lines: list[set[str]]) -> bool:
    own = [words for line in said.kept.split("\n") if len(words := subject_words(line)) > 2]
    own = own or [set(said.words)]
    found = sum(any(len(it & line) >= 0.7 * len(it) for line in guide_lines) for it in own)
    return found >= len(own) / 2


def _on_identifier(shared: frozenset[str], group: list[Statement]) -> list[TriggerData]:
    """A trigger on the identifier that is all that the statements share, if that is so."""
    written = [word for each in group for word in re.findall(r"\w+", each.text)]
    names = Counter(
        it for it in written if {it.lower()} == shared and re.search(r"[a-z][A-Z_]", it)
    )
    return (
        [{"on": ["edit", "write"], "symbols": [max(names, key=names.__getitem__)]}] if names else []
    )


def _common_words(group: list[Statement]) -> set[str]:
    counts = Counter(word for each in group for word in each.words)
    return {word for word, times in counts.items() if times > len(group) / 2}


def _fitness_as_title(one: Statement, group: list[Statement]) -> float:
    """How typical a statement is of its group, and how well it reads as a rule on its own."""
    others = [it.words for it in group if it is not one]
    shared = 0.1 + sum(len(one.words & words) / len(one.words | words) for words in others)
    rule = as_rule(one.text)
    leans_on_context = QUERY.search(one.text) or _POINTER.search(rule)
    return shared * (1.5 if ORDER.search(rule) else 1) * (0.4 if leans_on_context else 1)


def _quote(said: Statement) -> str:
    how = "Refusing a call" if said.is_refusal else "Said"
    return f'{how}{f" on {said.day}" if said.day else ""}: "{as_line(said.text)}"'
