"""What people told agents in several sessions, or asked to have remembered."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations, takewhile
from math import log2
from posixpath import commonpath, dirname, splitext
from statistics import fmean

from attrs import frozen

from deltadictum_capture.asking.known import subject_words
from deltadictum_capture.learning.calls import (
    as_glob,
    changed_file,
    commands_run,
    mcp_tool,
    on_commands,
    on_tools,
    only_looks,
)
from deltadictum_capture.learning.lesson import (
    MOST_EVIDENCE,
    Lesson,
    TriggerData,
    as_line,
    lesson_id,
    new_draft,
    redacted,
)
from deltadictum_capture.learning.wording import GUIDE, ORDER, as_rule, from_first_order, rule_title
from deltadictum_capture.prompts.lasting_rules import asks_to_remember, lasting_rule
from deltadictum_capture.prompts.sentences import own_sentences
from deltadictum_core.api.model import BODY_LIMIT
from deltadictum_core.api.transcripts import (
    RecordedCall,
    RecordedItem,
    RecordedPrompt,
    Transcript,
    text_in,
)

_MOST_WORDS, _MOST_IN_COMMON, _CALLS_AFTER, _FEWEST_COPIES = 25, 6, 15, 3
# A longer message is a plan or something pasted, whose rules are for one task.
_LONGEST_MESSAGE, _LONGEST_REMARK = 2000, 200
_FOR_GOOD = re.compile(
    r"(?i)\bremember (?:th|:|,|we|always|never|to (?:always|never))|^remember[:,]|from now on"
    r"|going forward|^(?:next time|in (?:the )?future)|\balways\b|\bnever\b"
    r"|keep in mind.*\b(?:need|must|have to)\b"
)
# People ask for these all day, and teach nothing by it.
_CHORES = subject_words("commit push pull merge rebase open create draft pr changes branch ci")
# The same job, asked for again by hand or by a button.
_TASK = re.compile(
    r"(?i)^(?:please )?(?:fix|resolve|review|create|continue|implement|mark|address|investigate)\b"
)
# How people talk to an agent, whatever about.
_CHAT = subject_words(
    """
    actually add agents any anymore anything bit cant claude could create didnt doesnt dont each
    drop else etc first gemini give good guess idea im instruct isnt know last learning let lets ll
    look maybe md mean might mind much next note ok okay pretty probably re really remember say
    see seem some something sure take thanks there think two update ve wait well write yeah yep
    yes
    """
)
# A report of a fault, a line of a log, the lead of a list, and Claude Code's words after a plan.
_NO_INSTRUCTION = re.compile(
    r'(?i)\b(?:fails?|failed|failing) with\b|\bgetting "|\{"|:$|before exiting plan mode'
    r"|^\W+(?:warn|error|info)\b"
)
_ENGLISH = re.compile(r"(?i)\b(?:the|this|that|to|is|it|you|we|and|in|note|remember|update)\b")
_NO_CODE = (".md", ".txt", ".json", ".lock")
_NO_REASON = "(No answer provided)"


@frozen
class Statement:
    """One redacted sentence of a person's. `actions` are the commands and tools that it led to.

    `is_worded` says whether it is worded as a rule; any order given in a refusal `is_rule` too.
    `kept` is what the agent then wrote in a guide, and `edited` the other files that it changed.
    `message` is the same for the sentences of identical messages.
    """

    session: str
    day: str
    text: str
    words: frozenset[str]
    is_worded: bool
    is_rule: bool
    is_refusal: bool
    to_remember: bool
    actions: frozenset[tuple[str, str]]
    message: int
    kept: str
    edited: tuple[str, ...]


class InstructionLessons:
    def __init__(self) -> None:
        self._said: list[Statement] = []
        self._messages = 0
        self._sent: set[int] = set()
        self._actions: Counter[tuple[str, str]] = Counter()

    def add(self, transcript: Transcript, items: list[RecordedItem]) -> None:
        for at, item in enumerate(items):
            if isinstance(item, RecordedPrompt) and item.from_person:
                self._add_message(transcript, item.text, None, items[at + 1 :])
            elif isinstance(item, RecordedCall) and item.reason and _NO_REASON not in item.reason:
                self._add_message(transcript, item.reason, item, items[at + 1 :])

    def _add_message(
        self,
        transcript: Transcript,
        text: str,
        refused: RecordedCall | None,
        later: list[RecordedItem],
    ) -> None:
        turn = takewhile(lambda item: not isinstance(item, RecordedPrompt), later)
        calls = [item for item in turn if isinstance(item, RecordedCall)]
        near = [refused] if refused else calls[:_CALLS_AFTER]
        actions = frozenset(action for call in near for action in _actions_of(call))
        self._messages += 1
        self._actions.update(actions)
        root = transcript.folder
        edited = _edited([refused, *calls] if refused else calls, root)
        # A long message that is sent again is a task restarted, or a template.
        is_resent = len(text) > _LONGEST_REMARK and hash(text) in self._sent
        self._sent.add(hash(text))
        for sentence in [] if is_resent else _sentences(text, root):
            to_remember = asks_to_remember(sentence)
            words = frozenset(subject_words(GUIDE.sub("", sentence)) - _CHAT)
            is_order = bool(refused) and not sentence.endswith("?")
            statement = Statement(
                session=transcript.session,
                day=transcript.started[:10],
                text=sentence,
                words=words,
                is_worded=bool(lasting_rule(sentence)),
                is_rule=is_order or bool(lasting_rule(sentence, refusal=bool(refused))),
                is_refusal=bool(refused),
                to_remember=to_remember,
                actions=actions,
                message=hash(text),
                kept=redacted(_added_to_guides(calls), root) if to_remember else "",
                edited=edited,
            )
            self._said.append(statement)

    def lessons(self, guides: str) -> Iterator[Lesson]:
        """`guides` is the text of the project's guides for agents. What they hold is left out."""
        used: set[int] = set()
        for shared, group in _repeats(self._said):
            used.update(map(id, group))
            rules = [each for each in group if each.is_rule]
            yield self._repeated(shared, rules, group, _repeated_score(rules, group))
        for words, group in _copies([each for each in self._said if id(each) not in used]):
            # A sentence added to different requests is an instruction. On its own it is a chore.
            is_aside = len({each.message for each in group}) > 0.7 * len(group)
            used.update(map(id, group))
            yield self._repeated(words, group, group, 1 if is_aside else 0.5)
        lines = [subject_words(line) for line in guides.split("\n")]
        for each in self._said:
            wanted = each.to_remember and id(each) not in used
            if (
                wanted
                and (from_first_order(each.kept) or _stands_alone(each))
                and not _is_in(each, lines)
            ):
                yield self._remembered(each)

    def _repeated(
        self, shared: frozenset[str], rules: list[Statement], group: list[Statement], score: float
    ) -> Lesson:
        best = max(rules, key=lambda each: _fitness_as_title(each, group))
        sessions, rule = len({it.session for it in group}), as_rule(best.text)
        quotes = list(dict.fromkeys(_quote(each) for each in (best, *rules, *group)))
        others = [it for it in dict.fromkeys(as_rule(each.text) for each in rules) if it != rule]
        told = f"People said so in {sessions} sessions" + (", also as:" if others else ".")
        body = "\n".join([rule, told, *(f"- {as_line(it)}" for it in others[:2])])
        why = "It was said in conversation, more than once."
        common = _common_words(group) | shared
        triggers = _on_identifier(shared, group) or self._triggers(group)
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

    def _remembered(self, said: Statement) -> Lesson:
        rule, body = as_rule(said.text), from_first_order(said.kept)
        is_stated = _stands_alone(said) and not GUIDE.search(rule)
        title = rule_title(body) if body and not is_stated else rule
        why = "A person asked to have it remembered."
        triggers = [] if said.kept else self._triggers([said])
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

    def _triggers(self, group: list[Statement]) -> list[TriggerData]:
        """The action that these words led to far more often than other words did, if any."""
        counts = Counter(action for each in group for action in each.actions)
        said = _common_words(group)

        fitting, all_refusals = [], all(each.is_refusal for each in group)
        for action, times in counts.items():
            share, usual = times / len(group), self._actions[action] / self._messages
            is_named = bool(subject_words(action[1].replace("_", " ")) & said)
            # One message may lead to anything, so it must also name the action.
            is_typical = (times > 2 and share >= 4 * usual) or (times > 1 and all_refusals)
            is_incidental = only_looks(action[1]) and not all_refusals
            if share >= 0.5 and (is_named or is_typical) and not is_incidental:
                fitting.append((share * (1.3 if is_named else 1) - 3 * usual, action))
        if fitting:
            kind, entry = max(fitting)[1]
            return [on_tools([entry]) if kind == "tool" else on_commands([entry])]
        return []


def _sentences(text: str, root: str) -> list[str]:
    text = re.sub(r"(?s)<([\w-]+)>.*?</\1>", "", text[:100_000]).strip()
    if len(text) > _LONGEST_MESSAGE:
        text = text.rpartition("\n")[2][-300:]  # People add their own words after a pasted text.
    own = text.partition(" ")[2] if text.startswith("/") else text
    sentences = own_sentences(redacted(own, root), closing=True)
    return [sentence for sentence in sentences if not _NO_INSTRUCTION.search(sentence)]


def _actions_of(call: RecordedCall) -> list[tuple[str, str]]:
    if tool := mcp_tool(call):
        return [("tool", tool)]
    return [("command", it) for it in commands_run(call.command).values()] if call.command else []


def _edited(calls: list[RecordedCall], root: str) -> tuple[str, ...]:
    """The project's files that these calls changed, other than pages and data."""
    paths = (changed_file(call).replace("\\", "/").removeprefix(f"{root}/") for call in calls)
    own = (
        it for it in paths if it and not re.match(r"/|\w:|\.\./", it) and not it.endswith(_NO_CODE)
    )
    return tuple(dict.fromkeys(own))


def _shared_globs(group: list[Statement]) -> tuple[str, ...]:
    """A glob for the kind of file that most of these statements led the agent to change."""
    kinds = Counter(kind for it in group for kind in sorted({splitext(p)[1] for p in it.edited}))
    kind, times = (kinds.most_common(1) or [("", 0)])[0]
    if not kind or times < len(group) / 2:
        return ()
    folder = commonpath([dirname(p) for it in group for p in it.edited if p.endswith(kind)])
    return (f"{as_glob(folder)}/**/*{kind}".lstrip("/"),)


def _added_to_guides(calls: list[RecordedCall]) -> str:
    """The lines that these calls added to a guide for agents, or to Claude Code's notes."""
    added = []
    for call in calls:
        if call.took_effect and GUIDE.search(changed_file(call).replace("\\", "/")):
            old = text_in(call.input, "old_string").split("\n")
            new = text_in(call.input, "new_string", "content").split("\n")
            added += [] if call.replaced else [line for line in new if line not in old]
    return "\n".join(added).strip()


def _stands_alone(said: Statement) -> bool:
    """Whether a request to remember says what, and is about more than the task at hand."""
    names_guide = GUIDE.search(said.text) and re.search(r"\bthat\b|:| - |\"|`", said.text)
    # The other languages' phrases for "remember" are never small talk, as "note:" is in English.
    lasts = names_guide or _FOR_GOOD.search(said.text) or not _ENGLISH.search(said.text)
    return bool(lasts) and len(said.words) > 1 and not said.text.endswith("?")


def _repeated_score(rules: list[Statement], group: list[Statement]) -> float:
    score = 1 + log2(_occasions(rules)) + (0.5 if any(it.kept for it in group) else 0)
    if len({each.day for each in rules}) == 1:
        # Sessions of one day are often parts of one task, and surely so if they spell out its name.
        score = 1 if len(_common_words(group)) > _MOST_IN_COMMON and _differ(group) else score * 0.8
    refused_alike = frozenset.intersection(*(each.actions for each in rules))
    if sum(each.is_worded for each in rules) < 2 and not refused_alike:
        score *= 0.55  # Most refusals steer the task at hand, and share words by chance.
    return score


def _differ(group: list[Statement]) -> bool:
    return len({each.words for each in group}) > 2


def _remembered_score(said: Statement) -> float:
    """A guide is also given descriptions, which the code shows too, and whole chapters."""
    if not said.kept:
        # A guide that is named, and was not written to, was only being talked about.
        return 1.2 if GUIDE.search(as_rule(said.text)) else 2
    if not from_first_order(said.kept):
        return 1.2
    return 2.5 if len(said.kept) <= BODY_LIMIT else 1.9


def _is_in(said: Statement, guide_lines: list[set[str]]) -> bool:
    own = [words for line in said.kept.split("\n") if len(words := subject_words(line)) > 2]
    own = own or [set(said.words)]
    found = sum(any(len(it & line) >= 0.7 * len(it) for line in guide_lines) for it in own)
    return found >= len(own) / 2


def _repeats(said: list[Statement]) -> Iterator[tuple[frozenset[str], list[Statement]]]:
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
            -_occasions([it for it in repeated[shared] if it.is_rule]),
            -len(shared),
            sorted(shared),
        )

    for shared in sorted(repeated, key=order):
        group = [each for each in repeated[shared] if id(each) not in taken]
        if len(group) > len(repeated[shared]) / 2 and _is_repeat(shared, group):
            taken.update(map(id, group))
            yield shared, group


def _copies(said: list[Statement]) -> Iterator[tuple[frozenset[str], list[Statement]]]:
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


def _is_no_chore(said: Statement) -> bool:
    return bool(said.words - _CHORES) or bool(said.words and ORDER.search(said.text))


def _is_plain_sentence(text: str) -> bool:
    """Whether `text` is a person's sentence, and no question, task, name or line of output."""
    is_other = re.search(r"(?i)^(does|is|what|how|why) |\?$|(?<![\w-])\d", text)
    is_task = _TASK.match(text)
    return len(re.findall(r"\w\s", text)) > 2 and not (is_other or is_task or text.istitle())


def _is_repeat(shared: frozenset[str], group: list[Statement]) -> bool:
    """Whether these say one thing. Among thousands of sentences, many share words by chance."""
    rules = [each for each in group if each.is_rule]
    stated = _occasions(rules) if len(rules) > 1 else 0
    if stated < 2 or stated < _occasions(group) / 2:
        return False
    if len(shared) == 1:
        return stated > 2 and sum(_is_name(min(shared), it.text) for it in rules) > len(rules) / 2
    alike = [
        2 * len(a.words & b.words) / (len(a.words) + len(b.words))
        for a, b in combinations(rules[:30], 2)
        if a.session != b.session
    ]
    return bool(alike) and (fmean(alike) >= 0.35 if stated > 2 else max(alike) >= 0.5)


def _on_identifier(shared: frozenset[str], group: list[Statement]) -> list[TriggerData]:
    """A trigger on the identifier that is all that the statements share, if that is so."""
    written = [word for each in group for word in re.findall(r"\w+", each.text)]
    names = Counter(
        it for it in written if {it.lower()} == shared and re.search(r"[a-z][A-Z_]", it)
    )
    return (
        [{"on": ["edit", "write"], "symbols": [max(names, key=names.__getitem__)]}] if names else []
    )


def _is_name(word: str, text: str) -> bool:
    """Whether `text` writes `word` as an identifier, or with a capital inside a sentence."""
    written = re.finditer(rf"(?i)\b{re.escape(word)}\b", text)
    return any(re.search(r"[A-Z_]", it[0][0 if it.start() else 1 :]) for it in written)


def _occasions(group: list[Statement]) -> int:
    return len({each.session for each in group})


def _common_words(group: list[Statement]) -> set[str]:
    counts = Counter(word for each in group for word in each.words)
    return {word for word, times in counts.items() if times > len(group) / 2}


def _fitness_as_title(one: Statement, group: list[Statement]) -> float:
    """How typical a statement is of its group, and how well it reads as a rule on its own."""
    shared = sum(len(one.words & it.words) / len(one.words | it.words) for it in group) - 0.9
    rule = as_rule(one.text)
    leans_on_context = re.search(
        r"(?i)^(?:wh|how|did|does|is )|\b(?:them|those|these|here|for (?:it|that))\b", rule
    )
    return shared * (1.5 if ORDER.search(rule) else 1) * (0.4 if leans_on_context else 1)


def _quote(said: Statement) -> str:
    how = "Refusing a call" if said.is_refusal else "Said"
    return f'{how}{f" on {said.day}" if said.day else ""}: "{as_line(said.text)}"'
