"""Admission: whether an inbox file is stored as active, left for a person, or rejected."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from attrs import Factory, evolve, frozen

from deltadictum_capture.asking.template import unfilled
from deltadictum_capture.inbox import improvements
from deltadictum_capture.inbox.context import AdmissionContext
from deltadictum_capture.inbox.drafts import draft_of
from deltadictum_capture.inbox.risks import risks
from deltadictum_capture.inbox.specificity import everyday_entries, is_specific
from deltadictum_capture.inbox.verification import verified
from deltadictum_capture.learning.decisions import last_listed, made_from
from deltadictum_capture.learning.lesson import Lesson
from deltadictum_capture.redaction import find_secret, opaque_words, redact
from deltadictum_core.api import git, lint, review
from deltadictum_core.api.delivery import printable, shortened
from deltadictum_core.api.index import words
from deltadictum_core.api.model import (
    InvalidFile,
    Mark,
    Memory,
    Problem,
    Review,
    decode_text,
    from_data,
    parse_document,
)
from deltadictum_core.api.sources import personal_store
from deltadictum_core.api.store import (
    REQUEST_KINDS,
    Entry,
    SearchIndex,
    Snapshot,
    Transaction,
    transaction,
)
from deltadictum_core.api.system import MEMORY_FILE_BYTES, DDError, relative

_GENERIC = "generic advice: it names no path, identifier, command or figure of this project"
_MOST_DEPTH, _MOST_COMMITS = 8, 5
_OPENINGS = {
    "active": "stored as active ({topic}). Agents get it from now on, marked as unreviewed.",
    "candidate": "stored as a candidate ({topic}). It waits for a person, because:",
    "filed": "the request on {topic} is filed, and waits for a person.",
    "rejected": "rejected. The file stays; correct it if it is worth keeping, or delete it.",
}


class Reason(NamedTuple):
    """Why a file was not made active. `health` counts the `code`; the agent reads the `text`."""

    code: str
    text: str


_LEARNED = Reason("learned", "it comes from `learn`, and a person decides on those")


_PERSONAL = Reason("personal", "it is personal, and only the person makes those live")
_ADOPTED = Reason("adopted", "it changes what is adopted from a guide")
# What an agent could mend in a proposal that waits for a person in any case.
_FAULTS = ("dead_trigger", "broad_trigger", "risky", "turned_down")


@frozen
class InboxAnswer:
    """DD's answer to one inbox file.

    `request` is None for a proposal, and empty for a request of no known kind.
    """

    result: Literal["active", "candidate", "filed", "rejected"]
    reasons: list[Reason] = Factory(list)
    memory: Memory | None = None
    notes: list[str] = Factory(list)
    request: str | None = None

    def row(self, file: str) -> dict[str, object]:
        row: dict[str, object] = {
            "type": "proposal" if self.request is None else "request",
            "file": redact(file),
            "result": self.result,
            "reasons": list(dict.fromkeys(reason.code for reason in self.reasons)),
        }
        row |= {"id": self.memory.id, "topic": self.memory.topic} if self.memory else {}
        return row | ({"request": self.request} if self.request and self.memory else {})

    def text(self, file: str, room: int) -> str:
        """The answer in at most `room` bytes. The first reason of each code is dropped last."""
        opening = _OPENINGS[self.result].format(topic=self.memory.topic if self.memory else "")
        head = f"DD - {_line(file, 100)}: {opening}"
        firsts = {reason.code: reason for reason in reversed(self.reasons)}.values()
        ordered = sorted(self.reasons, key=lambda reason: reason not in firsts)
        lines = [f"- {_line(reason.text, 300)}" for reason in ordered[:100]]
        lines += [f"Note: {_line(note, 400)}" for note in self.notes]
        for kept in range(len(lines), 0, -1):
            more = [f"- and {len(lines) - kept} more"] if kept < len(lines) else []
            if size(text := "\n".join([head, *lines[:kept], *more])) <= room:
                return text
        return head


def judge_file(context: AdmissionContext, name: str, content: bytes | None) -> InboxAnswer:
    try:
        data = _parse(name, content)
    except DDError as error:
        return InboxAnswer("rejected", [Reason("bad_file", str(error))])
    secrets = list(dict.fromkeys(_secrets(context, data, "")))
    if "request" in data:
        return _request(context, data, secrets)
    is_personal = str(data.pop("personal", False)).lower() not in ("false", "none")
    try:
        if is_personal:
            return _personal_proposal(context, data, secrets)
        if improvements.is_improvement(data) and not secrets:
            return _improvement(context, data)
        return _proposal(context, data, secrets)
    except DDError as error:
        return InboxAnswer("rejected", [Reason("not_stored", f"it could not be stored: {error}")])


def _parse(name: str, content: bytes | None) -> dict[str, Any]:
    if content is None:
        raise DDError("it is a link, a folder or unreadable; write a plain file in the inbox")
    if not name.lower().endswith((".json", ".toml")):
        raise DDError("its name must end in .json or .toml")
    if len(content) > MEMORY_FILE_BYTES:
        raise DDError(f"it is larger than {MEMORY_FILE_BYTES // 1024} KB; shorten it")
    data = parse_document(decode_text(content, name), name)
    data = data[0] if isinstance(data, list) and len(data) == 1 else data
    if not isinstance(data, dict):
        raise DDError("it must hold one object; write one file for each memory")
    return data


def _secrets(
    context: AdmissionContext, value: object, field: str, depth: int = 0
) -> Iterator[Reason]:
    """Decoded values are searched, since an escape in the file would hide a secret."""
    found = None
    if depth > _MOST_DEPTH:
        yield Reason("bad_field", "it is nested too deeply; flatten it")
    elif isinstance(value, list):
        for item in value:
            yield from _secrets(context, item, field, depth + 1)
    elif isinstance(value, dict):
        for key, item in value.items():
            found = found or _secret_in(context, key)
            if key != "sha256":  # DD drops it, and hashes the cited file itself.
                yield from _secrets(context, item, field or key, depth + 1)
    else:
        found = _secret_in(context, str(value))
    if found:
        yield Reason("secret", f"a secret: {field or 'a key'} holds {found}; take it out")


def _secret_in(context: AdmissionContext, text: str) -> str | None:
    """What a footprint would not keep, except the hash of one of this repository's commits."""
    opaque = opaque_words(text)
    are_commits = len(opaque) <= _MOST_COMMITS and all(
        git.commit_named(context.root, word) for word in opaque
    )
    return find_secret(text) or (None if are_commits else "a word that looks like a key")


def _request(context: AdmissionContext, data: dict[str, Any], reasons: list[Reason]) -> InboxAnswer:
    kind, target, why = (data.get(key) for key in ("request", "target", "why"))
    kind = kind.strip().lower() if isinstance(kind, str) else ""
    faults = {
        f"request: must be one of {', '.join(REQUEST_KINDS)}": kind not in REQUEST_KINDS,
        "target: must be a memory's topic or id": not (isinstance(target, str) and target.strip()),
        "why: must say what is wrong with the memory": not (isinstance(why, str) and why.strip()),
    }
    reasons += [Reason("bad_field", text) for text, applies in faults.items() if applies]
    try:
        if isinstance(target, str) and target.strip():
            here = relative(context.session.root, context.shared.root.as_posix()) or ""
            entry = context.shared.load().find(target.strip(), folder=here)
        if not reasons:
            store = context.shared.store_to_change(entry.source)
            review.file_request(store, entry.name, kind, str(why))
            return InboxAnswer("filed", memory=entry.memory, request=kind)
    except DDError as error:
        reasons.append(Reason("bad_field", str(error)))
    return InboxAnswer("rejected", reasons, request="")


def _proposal(
    context: AdmissionContext, data: dict[str, Any], reasons: list[Reason]
) -> InboxAnswer:
    draft, notes = draft_of(context, data)
    try:
        memory = from_data(draft, "draft")
    except InvalidFile as error:
        reasons += map(_field_reason, error.problems)
    reasons += [_field_reason(Problem("", 0, key, "is not filled in")) for key in unfilled(data)]
    text = "\n".join(part for key in ("title", "body") if isinstance(part := data.get(key), str))
    lesson = _lesson_of(context, data, reasons)
    if text.strip() and not (lesson or is_specific(context, text)):
        reasons.append(Reason("generic", _GENERIC))
    if reasons:
        return InboxAnswer("rejected", reasons)
    memory, faults = verified(context, memory)
    with transaction(context.store) as change:
        reasons = [_LEARNED] if lesson else [Reason("unverified", fault) for fault in faults]
        reasons += _unmet_conditions(context, change.snapshot, memory, data)
        if improvements.is_adopted(change, memory.topic):
            reasons.append(_ADOPTED)
            notes.append(context.past_work.describe(memory))
        memory = _with_status(memory, reasons)
        memory = made_from(memory, lesson) if lesson else memory
        if waiting := _same_candidate(change, memory):
            return InboxAnswer("candidate", reasons, waiting.memory, notes)
        review.add(change, memory, by="dd")
    return InboxAnswer(
        "candidate" if reasons else "active", reasons, change.receipt.entry.memory, notes
    )


def _personal_proposal(
    context: AdmissionContext, data: dict[str, Any], reasons: list[Reason]
) -> InboxAnswer:
    """It may be general advice, and cites nothing, since it belongs to no one repository."""
    draft, notes = draft_of(context, data)
    draft = {key: value for key, value in draft.items() if key not in ("evidence", "revisit_when")}
    try:
        memory = from_data(draft, "draft")
    except InvalidFile as error:
        reasons += map(_field_reason, error.problems)
    reasons += [_field_reason(Problem("", 0, key, "is not filled in")) for key in unfilled(draft)]
    if reasons:
        return InboxAnswer("rejected", reasons)
    with transaction(personal_store()) as change:
        reasons = [_PERSONAL, *(Reason("risky", risk) for risk in risks(memory))]
        reasons += _overlaps(change.snapshot, memory, False)
        reasons += _turned_down(change.snapshot, memory)
        memory = _with_status(memory, reasons)
        if waiting := _same_candidate(change, memory):
            return InboxAnswer("candidate", reasons, waiting.memory, notes)
        review.add(change, memory, by="dd")
    return InboxAnswer("candidate", reasons, change.receipt.entry.memory, notes)


def _improvement(context: AdmissionContext, data: dict[str, Any]) -> InboxAnswer:
    past_work = context.past_work  # Read before the lock is taken.
    with transaction(context.store) as change:
        try:
            old, memory = improvements.improved(context, change, data)
        except InvalidFile as error:
            return InboxAnswer("rejected", [*map(_field_reason, error.problems)])
        unmet = _unmet_conditions(context, change.snapshot, memory, data)
        reasons = [_ADOPTED, *(each for each in unmet if each.code in _FAULTS)]
        improvements.store_improvement(change, memory, [each.text for each in reasons])
    earlier = past_work.times_fired(old) if old and old.triggers != memory.triggers else None
    before = "" if earlier is None else f" With its old triggers: {earlier}."
    return InboxAnswer("candidate", reasons, memory, [past_work.describe(memory) + before])


def _lesson_of(
    context: AdmissionContext, data: dict[str, Any], reasons: list[Reason]
) -> Lesson | None:
    """The lesson of `learn` that a proposal says it finishes. An unknown one adds to `reasons`."""
    if not data.get("lesson"):
        return None
    lesson = next((it for it in last_listed(context.root) if data["lesson"] in it.ids), None)
    if lesson is None:
        reasons.append(Reason("bad_field", "lesson: must be an id that `deltadictum learn` listed"))
    return lesson


def _field_reason(problem: Problem) -> Reason:
    if problem.field == "not_derivable":
        fix = "it says why reading the code would not teach this"
        return Reason("not_derivable", f"{problem} ({fix})")
    return Reason("bad_field", str(problem))


def _with_status(memory: Memory, unmet: list[Reason]) -> Memory:
    review = Review(issues=tuple(reason.text for reason in unmet))
    status: Any = "candidate" if unmet else "active"
    return evolve(memory, status=status, origin="model_initiated", review=review)


def _same_candidate(change: Transaction, memory: Memory) -> Entry | None:
    """A candidate that already says just this, so that a repeat does not lengthen the queue."""
    for entry in change.having("topic", memory.topic):
        other = entry.memory
        records = {key: getattr(other, key) for key in ("id", "replaces", "created", "updated")}
        if entry.status == "candidate" and evolve(memory, **records) == other:
            return entry
    return None


def _unmet_conditions(
    context: AdmissionContext, snapshot: Snapshot, memory: Memory, proposed: dict[str, Any]
) -> Iterator[Reason]:
    """What keeps DD from making a proposal active, apart from its evidence."""
    if not context.settings.auto_accept:
        yield Reason("auto_accept_off", "`auto_accept` is off in this project")
    for problem in filter(_may_hide_auto_accept, context.settings.problems):
        yield Reason("auto_accept_off", f"the settings may turn `auto_accept` off: {problem}")
    yield from (Reason("risky", risk) for risk in risks(memory))
    entry = Entry(memory, "", "candidate", "")
    linting = lint.Context(context.root, snapshot, context.coverage)
    for problem in (*lint.impossible_triggers(entry, linting), *_without_files(entry, linting)):
        yield Reason("dead_trigger", f"a trigger cannot fire: {problem}")
    for problem in lint.dead_entries(entry, linting):
        yield Reason("dead_trigger", str(problem))
    for problem in lint.weak_phrases(entry, linting):
        if ".output[" in problem.field:
            yield Reason("broad_trigger", str(problem))
    for problem in lint.broad_triggers(entry, linting):
        yield Reason("broad_trigger", str(problem))
    yield from (Reason("broad_trigger", fault) for fault in everyday_entries(memory))
    if memory.check:
        yield Reason("check", "it has a check, which a person must accept")
        yield from (Reason("check", str(problem)) for problem in lint.bad_checks(entry, linting))
    if proposed.get("hold"):
        yield Reason("hold", "it asks for a hold, which only a person can set")
    yield from _overlaps(snapshot, memory, bool(proposed.get("replaces")))
    yield from _turned_down(snapshot, memory)
    for other in context.shared.load().live_on(memory.topic):
        if other.source.store_root(context.shared.root) != context.root:
            yield Reason("revision", f"its topic is also that of a memory in {other.path}")


def _may_hide_auto_accept(problem: Problem) -> bool:
    is_misspelt = "accept" in problem.field.lower() or "mean `auto_accept`" in problem.message
    return problem.severity == "error" or is_misspelt


def _turned_down(snapshot: Snapshot, memory: Memory) -> Iterator[Reason]:
    """A person's decisions against the same advice, whatever its topic or title was."""
    archived = [entry.memory for entry in snapshot.entries if entry.status == "archived"]
    alike = [found.memory for found in SearchIndex(archived).duplicates(memory)]
    for other in (it for it in archived if it in alike or words(it.body) == words(memory.body)):
        # A file that was set to archived by hand has no mark.
        mark = other.review.rejected or other.review.archived or Mark("person")
        if mark.by not in ("dd", "agent") or mark.agreed:
            did = "rejected" if other.review.rejected else "archived"
            when = f" on {mark.at[:10]}" if mark.at else ""
            why = f": {mark.why}" if mark.why else ""
            yield Reason(
                "turned_down", f"a person {did} the same advice ({other.topic}){when}{why}"
            )


def _without_files(entry: Entry, context: lint.Context) -> Iterator[Problem]:
    """A trigger can fire as long as one of its globs covers a file."""
    problems = list(lint.globs_without_files(entry, context))
    for number, trigger in enumerate(entry.memory.triggers):
        own = [problem for problem in problems if problem.field.startswith(f"triggers[{number}].")]
        if len(own) == len(trigger.paths):
            yield from own


def _overlaps(snapshot: Snapshot, memory: Memory, names_another: bool) -> Iterator[Reason]:
    if snapshot.live_on(memory.topic):
        yield Reason("revision", f"it is a revision of the live memory {memory.topic}")
    elif names_another:
        yield Reason("revision", "it names `replaces`; to revise a memory, use that one's topic")
    for found in SearchIndex(entry.memory for entry in snapshot.live).duplicates(memory):
        if found.memory.topic != memory.topic:
            yield Reason("duplicate", f"it duplicates the live memory {found.memory.topic}")


def size(text: str) -> int:
    """The length of `text` in bytes. No harness measures it as longer."""
    return len(text.encode("utf-8", "replace"))


def _line(text: str, length: int) -> str:
    return shortened(printable(redact(text)), length)
