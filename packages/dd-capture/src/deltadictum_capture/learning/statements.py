"""The sentences that people said to agents, each with what the agent then did."""

import re
from collections import Counter
from itertools import takewhile

from attrs import frozen

from deltadictum_capture.asking.known import subject_words
from deltadictum_capture.learning.calls import (
    changed_file,
    commands_run,
    mcp_tool,
)
from deltadictum_capture.learning.lesson import (
    redacted,
)
from deltadictum_capture.learning.wording import GUIDE
from deltadictum_capture.prompts.lasting_rules import asks_to_remember, lasting_rule
from deltadictum_capture.prompts.sentences import own_sentences
from deltadictum_core.api.transcripts import (
    RecordedCall,
    RecordedItem,
    RecordedPrompt,
    Transcript,
    text_in,
)

_CALLS_AFTER = 15
# A longer message is a plan or something pasted, whose rules are for one task.
_LONGEST_MESSAGE, _LONGEST_REMARK = 2000, 200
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
_NO_CODE = (".md", ".txt", ".json", ".lock")
# A question that asks for nothing to be done.
QUERY = re.compile(r"(?i)^(?!.*\b(?:can|could|can'?t|let'?s|please)\b).*\?$")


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
    is_in_long_message: bool
    kept: str
    edited: tuple[str, ...]


class Statements:
    """What people said. `actions` counts how many of the `messages` led to each action."""

    def __init__(self) -> None:
        self.said: list[Statement] = []
        self.messages = 0
        self._sent: set[int] = set()
        self.actions: Counter[tuple[str, str]] = Counter()

    def add(self, transcript: Transcript, items: list[RecordedItem]) -> None:
        for at, item in enumerate(items):
            if isinstance(item, RecordedPrompt) and item.from_person:
                self._add_message(transcript, item.text, None, items[at + 1 :])
            elif isinstance(item, RecordedCall) and item.reason:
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
        self.messages += 1
        self.actions.update(actions)
        root = transcript.folder
        edited = _edited([refused, *calls] if refused else calls, root)
        # A long message that is sent again is a task restarted, or a template.
        is_resent = len(text) > _LONGEST_REMARK and hash(text) in self._sent
        self._sent.add(hash(text))
        for sentence in [] if is_resent else _sentences(text, root):
            to_remember = asks_to_remember(sentence)
            words = frozenset(subject_words(GUIDE.sub("", sentence)) - _CHAT)
            is_order = bool(refused) and not sentence.endswith("?")
            is_query = bool(QUERY.search(sentence))
            statement = Statement(
                session=transcript.session,
                day=transcript.started[:10],
                text=sentence,
                words=words,
                is_worded=not is_query and bool(lasting_rule(sentence)),
                is_rule=is_order or bool(lasting_rule(sentence, refusal=bool(refused))),
                is_refusal=bool(refused),
                to_remember=to_remember,
                actions=actions,
                message=hash(text),
                is_in_long_message=len(text) > _LONGEST_REMARK,
                kept=redacted(_added_to_guides(calls), root) if to_remember else "",
                edited=edited,
            )
            self.said.append(statement)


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


def _added_to_guides(calls: list[RecordedCall]) -> str:
    """The lines that these calls added to a guide for agents, or to Claude Code's notes."""
    added = []
    for call in calls:
        if call.took_effect and GUIDE.search(changed_file(call).replace("\\", "/")):
            old = text_in(call.input, "old_string").split("\n")
            new = text_in(call.input, "new_string", "content").split("\n")
            added += [] if call.replaced else [line for line in new if line not in old]
    return "\n".join(added).strip()
