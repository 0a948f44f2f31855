"""Verifying a proposal's evidence. What the agent says about it does not count."""

from typing import Any

from attrs import evolve

from deltadictum_capture.inbox.context import AdmissionContext
from deltadictum_core.api import model
from deltadictum_core.api.delivery import FILE_BYTES, locate
from deltadictum_core.api.index import words
from deltadictum_core.api.model import Evidence, Memory, Trigger
from deltadictum_core.api.store import cited
from deltadictum_core.api.system import DDError, read_inside

_UNVERIFIED = (
    "DD could verify no evidence. It verifies a repository file that this session touched or the "
    "triggers cover, or a correction that it recorded and that names the subject"
)
# Any correction may hold these, whatever it is about.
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
    uses vez y ya py js ts src
"""


def verified(context: AdmissionContext, memory: Memory) -> tuple[Memory, list[str]]:
    """The memory with its evidence as DD found it, and why that is not enough, if it is not."""
    correction = _correction_on(context, memory)
    items, faults, is_verified = [], [], correction is not None
    for item in memory.evidence:
        if item.type == "file":
            try:
                item = _with_hash(context, item)
                is_verified = is_verified or _bears_on(context, memory, item.path or "")
            except DDError as error:
                faults.append(str(error))
                item = Evidence("note", f"Not verified ({item.path}). {item.summary}".strip())
        elif item.type == "correction":
            note = Evidence("note", f"A correction that DD did not record. {item.summary}".strip())
            item = evolve(item, ref=correction) if correction else note
        items.append(item)
    if correction and all(item.type != "correction" for item in items):
        items.append(Evidence("correction", "The user corrected the agent.", ref=correction))
    unmet = [] if is_verified else [_UNVERIFIED, *faults]
    return evolve(memory, evidence=tuple(items)), unmet


def _with_hash(context: AdmissionContext, item: Evidence) -> Evidence:
    if item.path not in context.coverage.files:
        raise DDError(f"the evidence {item.path} is not a file of this repository")
    return cited(context.root, evolve(item, lines=item.lines or _edited_lines(context, item.path)))


def _edited_lines(context: AdmissionContext, path: str) -> tuple[int, int] | None:
    """The lines of the session's latest edit that is still in the file."""
    data = read_inside(context.session.root, path, FILE_BYTES) or b""
    for edit, _ in zip(context.history.edits_of(path), range(20), strict=False):
        try:
            lines, size = model.line_range(edit["lines"]), model.count(edit.get("size"))
        except ValueError:
            continue
        if found := locate(data, lines, str(edit.get("sha256")), size):
            return found
    return None


def _bears_on(context: AdmissionContext, memory: Memory, path: str) -> bool:
    covered = (context.coverage.covered(each.paths, each.not_paths) for each in memory.triggers)
    return path in context.history.touched or any(path in files for files in covered)


def _correction_on(context: AdmissionContext, memory: Memory) -> str | None:
    """The id of the latest correction that shares a word with the title, or two with the rest."""
    rest = [memory.topic, memory.body]
    rest += [entry for each in memory.triggers for entry in _named_by(each)]
    title, whole = _subject(memory.title), _subject(" ".join([memory.title, *rest]))
    for row in reversed(context.history.of_type("correction")):
        said = _subject(row.get("preview"))
        if said & title or len(said & whole) > 1:
            return str(row.get("id"))
    return None


def _named_by(trigger: Trigger) -> tuple[str, ...]:
    return (*trigger.symbols, *trigger.commands, *trigger.tools)


def _subject(text: Any) -> set[str]:
    found = set(words(str(text))) - {*_NO_SUBJECT.split(), "redacted"}
    stems = {word.removesuffix("s") if len(word) > 3 else word for word in found}
    return stems - set(_NO_SUBJECT.split())
