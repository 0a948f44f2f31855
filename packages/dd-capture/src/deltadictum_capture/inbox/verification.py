"""Verifying a proposal's evidence. What the agent says about it does not count."""

from attrs import evolve

from deltadictum_capture.asking.known import subject_words
from deltadictum_capture.inbox.context import AdmissionContext
from deltadictum_capture.inbox.specificity import speaks_of
from deltadictum_core.api import model
from deltadictum_core.api.delivery import FILE_BYTES, locate
from deltadictum_core.api.model import Evidence, Memory
from deltadictum_core.api.store import cited
from deltadictum_core.api.system import DDError, read_inside

_UNVERIFIED = (
    "DD could verify no evidence. It verifies a repository file that this session read or "
    "changed, or words of the user that it recorded and that name the subject"
)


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
        items.append(Evidence("correction", "The user said so in a session.", ref=correction))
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
    """A file that the session never opened must fire the memory, and hold a name that it uses."""
    if path in context.history.touched:
        return True
    covered = (context.coverage.covered(each.paths, each.not_paths) for each in memory.triggers)
    content = (read_inside(context.session.root, path, FILE_BYTES) or b"").decode(
        "utf-8", "replace"
    )
    is_covered = any(path in files for files in covered)
    return is_covered and speaks_of(f"{memory.title}\n{memory.body}", content)


def _correction_on(context: AdmissionContext, memory: Memory) -> str | None:
    """The id of the latest statement that shares a word with the title, or two with the rest."""
    rest = [memory.topic, memory.body]
    rest += [e for each in memory.triggers for e in (*each.symbols, *each.commands, *each.tools)]
    title, whole = subject_words(memory.title), subject_words(" ".join([memory.title, *rest]))
    for row in reversed(context.history.statements):
        said = subject_words(str(row.get("preview")))
        if said & title or len(said & whole) > 1:
            return str(row.get("id"))
    return None
